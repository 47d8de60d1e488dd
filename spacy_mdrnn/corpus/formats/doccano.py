"""doccano's JSONL, whose offsets count UTF-16 units and come without a text to check."""

from collections.abc import Iterator

from ..counting import UTF16
from ..document import Document, Mention, Role
from ..offsets import locate
from ..source import Source
from .common.fields import Fields, objects, sampled

REPEATS = "in files"  # an export has a file for each member, with all the texts

_TEXT = ("text", "data")
_SPANS = ("entities", "label", "labels", "annotations")


def recognise(source: Source) -> bool:
    records = [r for r in sampled(source) if isinstance(r.get(*_text_keys(source)), str)]
    if not source.options.spans_key and any(r.get("spans") is not None for r in records):
        return False
    spans = [record.first(key) for record in records for key in _span_keys(source, record)]
    if records and all(record.get("label", "labels") == [] for record in records):
        return True
    return any(
        isinstance(s, list) or isinstance(s, dict) and "start_offset" in s for s in spans
    )


def read(source: Source) -> Iterator[Document]:
    for record in objects(source):
        text = record.need(str, *_text_keys(source))
        document = Document(
            id=record.name("id"),
            text=text,
            group=record.group,
            domain=record.name("domain"),
            is_random=record.is_random,
        )
        if keys := _span_keys(source, record):
            claims = [_claim(source, span) for key in keys for span in record.spans(key)]
            locate(source, document, claims, UTF16)
            if _is_as_suggested(source, record, claims):
                document.role = Role.UNCHANGED
        yield document


def _is_as_suggested(source: Source, record: Fields, claims: list[Mention]) -> bool:
    """doccano stores imported labels as those of the member who has imported them."""
    if record.get("passage") is None:
        return False
    if record.get("suggested") is None:
        # A file from `select` that does not repeat its suggestions.
        return source.stem == "admin"
    suggested = [_claim(source, span) for span in record.spans("suggested")]
    return {claim[:3] for claim in claims} == {claim[:3] for claim in suggested}


def _text_keys(source: Source) -> tuple[str, ...]:
    return (source.options.text_key,) if source.options.text_key else _TEXT


def _span_keys(source: Source, record: Fields) -> list[str]:
    """Beside "entities", a "label" of strings is the class of the whole text."""
    chosen = source.options.spans_key
    keys = [key for key in ([chosen] if chosen else _SPANS) if record.get(key) is not None]
    lists = [k for k in keys if isinstance(record.get(k), list)]
    return [key for key in lists if not isinstance(record.first(key), str)] or keys


def _claim(source: Source, span: Fields) -> Mention:
    start, end = (
        span.need(int, "start_offset", "start"),
        span.need(int, "end_offset", "end"),
    )
    return Mention(start, end, span.label(source, "label"), place=span.place)
