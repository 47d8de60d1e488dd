"""The entities that the student learns: the reader's, made bare, and corrected."""

import re
from collections.abc import Iterable

from .table import read_row

Entity = tuple[int, int, str]  # by character

LABELS = [
    *("CARDINAL", "DATE", "EVENT", "FAC", "GPE", "LANGUAGE", "LAW", "LOC", "MONEY", "NORP"),
    *("ORDINAL", "ORG", "PERCENT", "PERSON", "PRODUCT", "QUANTITY", "TIME", "WORK_OF_ART"),
]
# From spaCy's labels to the gold's, which are those of whole mentions too.
NAME_TYPES = read_row("en_mg_web").settings["name_types"]
_BARE = re.compile(
    r"""(?:the\s+)?(?:["“‘](?=[^"“”‘’]*["”’]?$))?(?P<name>.+?)(?:\s?['’]s|(?<=s)['’])?""",
    re.IGNORECASE | re.DOTALL,
)


def bare(text: str, entities: Iterable[Entity]) -> list[Entity]:
    """Without a leading "the" and a closing "'s". The title of a work keeps its "The"."""
    found = []
    for start, end, label in entities:
        match = _BARE.fullmatch(text, start, end)
        assert match
        is_title = label == "WORK_OF_ART" and text.startswith("The ", start)
        first, last = start if is_title else match.start("name"), match.end("name")
        if text[last - 1] in '"”' and not re.search('["“]', text[first : last - 1]):
            last -= 1
        if first < last:
            found.append((first, last, label))
    return found


def corrected(
    entities: list[Entity], names: list[Entity], *, are_all: bool
) -> list[Entity]:
    """The entities, overruled by names with the gold's labels.

    are_all: Whether a person, an organisation or a place that `names` lack is none.
    """
    others = [entity for entity in entities if entity[2] not in NAME_TYPES]
    # The gold knows no events, laws or works, so it marks the names inside their titles.
    names = [name for name in names if not any(_is_inside(name, other) for other in others)]
    return _overruled(
        others if are_all else entities,
        [(*name[:2], _finer_label(name, entities)) for name in names],
    )


def with_made_up(entities: list[Entity], names: list[Entity]) -> list[Entity]:
    """Several names are an address, in which no number is a date, whatever the reader says."""
    return _overruled(entities if len(names) <= 1 else [], names)


def _overruled(entities: list[Entity], names: list[Entity]) -> list[Entity]:
    kept = (e for e in entities if not any(_overlap(e, name) for name in names))
    return sorted([*kept, *names])


def _finer_label(name: Entity, entities: list[Entity]) -> str:
    if name[2] != "LOC":
        return "PERSON" if name[2] == "PER" else name[2]
    labels = [entity[2] for entity in entities if _overlap(entity, name)]
    places = [label for label in labels if NAME_TYPES.get(label) == "LOC"]
    # A place that the reader takes for an organisation is a hotel, a shop or a school.
    return places[0] if places else "FAC" if "ORG" in labels else "GPE"


def _overlap(one: Entity, other: Entity) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _is_inside(one: Entity, other: Entity) -> bool:
    return other[0] <= one[0] and one[1] <= other[1] and one[:2] != other[:2]
