"""Our own JSONL, which `predict` also writes: `text`, and `spans` by character."""

from collections.abc import Iterator
from typing import Any

from ...spans.records import KINDS
from ..document import Document, Mention
from ..fields import Fields, objects, sampled
from ..offsets import locate
from ..source import Source

_SPANS = ("spans", "entities", "mentions", "annotations", "labels", "label")


def recognise(source: Source) -> bool:
    key = source.options.text_key or "text"
    return any(record.get(key) is not None for record in sampled(source))


def read(source: Source) -> Iterator[Document]:
    options = source.options
    for record in objects(source):
        document = Document(
            id=record.name("id"),
            text=record.need(str, options.text_key or "text"),
            domain=record.name("domain"),
            covers=None if record.get("covers") is None else record.strings("covers"),
        )
        key = options.spans_key or _spans_key(record)
        if key and record.get(key) is not None:
            claims = [character_claim(source, span) for span in record.spans(key)]
            locate(source, document, claims)
        yield document


def _spans_key(record: Fields) -> str | None:
    if record.get("spans") is not None:
        return "spans"
    for key in _SPANS:
        if record.get(key) == [] or isinstance(record.first(key), dict | list):
            return key
    for key in record.value:
        if _looks_like_a_span(record.first(key)) and key not in ("tokens", "sents"):
            raise record.error(
                f'"{key}" seems to hold spans. If so, pass --spans-key {key}'
            )
    return None


def _looks_like_a_span(item: Any) -> bool:
    if isinstance(item, dict):
        return any(key.lower().startswith(("start", "begin")) for key in item)
    return isinstance(item, list) and list(map(type, item[:3])) == [int, int, str]


def character_claim(source: Source, span: Fields) -> Mention:
    start = span.need(int, "start", "start_char", "start_offset", "begin")
    end = span.need(int, "end", "end_char", "end_offset")
    label = span.label(
        source, "label", "type", "entity_type", "entity_group", "entity", "tag"
    )
    kind, head = span.get("kind"), span.get("head")
    if kind is not None and kind not in KINDS:
        raise span.error(f'"kind" must be {", ".join(KINDS)} or null, not {kind!r}')
    if head is not None:
        edges: Any = (
            (head.get("start"), head.get("end")) if isinstance(head, dict) else (0, 0)
        )
        if {*map(type, edges)} != {int} or not start <= edges[0] < edges[1] <= end:
            raise span.error(
                f'"head" must be an object with a "start" and an "end" from {start} to '
                f"{end}, counted in the whole text, not {head!r}"
            )
        head = edges
    score = span.get("score") if type(span.get("score")) in (int, float) else None
    return Mention(
        start, end, label, kind, head, span.place, span.name("text"), score=score
    )
