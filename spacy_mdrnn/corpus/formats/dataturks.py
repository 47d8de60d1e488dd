"""DataTurks' JSON: the text under `content`, and inclusive offsets under `points`."""

from collections.abc import Iterator

from ..counting import INCLUSIVE
from ..document import Document, Mention
from ..offsets import locate
from ..source import Source
from .common.fields import Fields, label_name, objects, sampled


def recognise(source: Source) -> bool:
    return any(
        isinstance(record.get("content"), str)
        and isinstance(note := record.first("annotation"), dict)
        and "points" in note
        for record in sampled(source)
    )


def read(source: Source) -> Iterator[Document]:
    for record in objects(source):
        text = record.need(str, source.options.text_key or "content")
        document = Document(id=record.name("id"), text=text, group=record.group)
        verdict = Fields(record.maybe(dict, "metadata") or {}, record.place)
        if verdict.get("evaluation") == "INCORRECT" or verdict.get("status") == "skipped":
            source.log.note("records were rejected or ignored", record.place)
        elif record.get("annotation") is not None:
            notes = record.objects("annotation", "annotation")
            claims = [claim for note in notes for claim in _claims(source, note)]
            locate(source, document, claims, INCLUSIVE)
        yield document


def _claims(source: Source, note: Fields) -> Iterator[Mention]:
    """A span that has lost its label has an empty one, and so becomes unknown."""
    given = note.get("label") or []
    labels = given if isinstance(given, list) else [given]
    names = [label_name(label, source, note.place) for label in labels] or [""]
    for point in note.objects("point", "points"):
        start, end = point.need(int, "start"), point.need(int, "end")
        for name in names:
            yield Mention(
                start, end, name, place=point.place, text=point.maybe(str, "text")
            )
