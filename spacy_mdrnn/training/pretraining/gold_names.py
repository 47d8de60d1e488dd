"""Making a teacher's entities agree with gold that has bare names."""

from collections.abc import Iterable

from spacy.tokens import Doc

from ...annotations.gold import GOLD_KEY, gold_attrs
from ...lang import en
from ...teachers.readings import TeacherSpan


def bare_names(text: str, entities: Iterable[TeacherSpan], lang: str) -> list[TeacherSpan]:
    """Gives the entities without their articles and possessive endings, if they are English."""
    if lang != "en":
        return list(entities)
    extents = ((entity, en.bare_extent(text, *entity[:3])) for entity in entities)
    return [entity._replace(start=a, end=b) for entity, (a, b) in extents if a < b]


def overruled(
    entities: list[TeacherSpan], gold: Doc, rename: dict[str, str]
) -> list[TeacherSpan]:
    """Gives the gold's names, and the teacher's entities of which the gold says nothing.

    rename: This maps the teacher's labels to the gold's. The names get the teacher's.
    """
    covers = gold_attrs(gold).get("covers")
    others = [
        entity
        for entity in entities
        if covers is not None
        and {entity.label, rename.get(entity.label)}.isdisjoint(covers)
    ]
    names = [TeacherSpan(s.start_char, s.end_char, s.label_) for s in gold.spans[GOLD_KEY]]
    # Gold that knows no events, laws or works marks the names inside their titles.
    titles = [entity for entity in others if entity.label not in rename]
    names = [name for name in names if not any(_is_inside(name, title) for title in titles)]
    kept = [
        entity for entity in others if not any(_overlap(entity, name) for name in names)
    ]
    return sorted(
        [
            *kept,
            *(
                name._replace(label=_teachers_label(name, entities, rename))
                for name in names
            ),
        ],
        key=lambda span: span.start,
    )


def _teachers_label(
    name: TeacherSpan, entities: list[TeacherSpan], rename: dict[str, str]
) -> str:
    """Gives the label that the teacher has chosen there if it fits, or else the first that does."""
    fitting = [own for own, new in rename.items() if new == name.label] or [name.label]
    chosen = (e.label for e in entities if e.label in fitting and _overlap(e, name))
    return next(chosen, fitting[0])


def _overlap(one: TeacherSpan, other: TeacherSpan) -> bool:
    return one.start < other.end and other.start < one.end


def _is_inside(one: TeacherSpan, other: TeacherSpan) -> bool:
    return other.start <= one.start and one.end <= other.end and one[:2] != other[:2]
