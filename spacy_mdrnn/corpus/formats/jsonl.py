"""Our own JSONL, which `predict` also writes: `text`, and `spans` by character."""

from collections.abc import Iterator
from typing import Any

from ...spans.records import KINDS
from ..counting import INCLUSIVE
from ..document import Document, Mention
from ..offsets import locate
from ..source import Source
from .common.fields import Fields, as_spans, objects, sampled

_SPANS = ("spans", "entities", "mentions", "annotations", "labels", "label")
_EDGES = ("", "_char", "_offset", "_position", "_pos", "_idx", "_index", "offset", "char")
_STARTS = [name + ending for name in ("start", "begin") for ending in _EDGES] + [
    "char_start"
]
_ENDS = [f"end{ending}" for ending in _EDGES] + ["char_end"]
_PAIRS = ("span", "offsets", "offset", "position")
_LABELS = (
    "label",
    "type",
    "entity_type",
    "entity_group",
    "entity",
    "tag",
    "category",
    "class",
)
# These may hold a mention's own words, or else a name that it stands for.
_WORDS = ("entity_value", "value", "name", "mention", "word", "surface", "entity")


def recognise(source: Source) -> bool:
    key = source.options.text_key or "text"
    return any(record.get(key) is not None for record in sampled(source))


def read(source: Source) -> Iterator[Document]:
    options = source.options
    for record in objects(source):
        document = Document(
            id=record.name("id"),
            text=record.need(str, options.text_key or "text"),
            group=record.group,
            domain=record.name("domain"),
            is_random=record.is_random,
            covers=None if record.get("covers") is None else record.strings("covers"),
        )
        key = options.spans_key or _spans_key(record)
        if key and isinstance(record.get(key), dict):
            locate(source, document, list(_listed_by_label(source, record, key)), INCLUSIVE)
        elif key and record.get(key) is not None:
            claims = [character_claim(source, span) for span in record.spans(key)]
            locate(source, document, claims)
        yield document


def _spans_key(record: Fields) -> str | None:
    if record.get("spans") is not None:
        return "spans"
    for key in _SPANS:
        value = record.get(key)
        if value == [] or isinstance(record.first(key), dict | list):
            return key
        if isinstance(value, dict) and all(isinstance(v, dict) for v in value.values()):
            return key
    for key in record.value:
        if _looks_like_a_span(record.first(key)) and key not in ("tokens", "sents"):
            raise record.error(
                f'"{key}" seems to hold spans. If so, pass --spans-key {key}'
            )
    return None


def _looks_like_a_span(item: Any) -> bool:
    if isinstance(item, dict):
        return any(
            key.lower().startswith(("start", "begin", "span", "offset")) for key in item
        )
    return isinstance(item, list) and list(map(type, item[:3])) == [int, int, str]


def _listed_by_label(source: Source, record: Fields, key: str) -> Iterator[Mention]:
    """CLUENER's shape: {label: {words: [[first, last], ...]}}."""
    for label, by_words in record.need(dict, key).items():
        place = f"{record.place}, {label}"
        for words, extents in Fields(by_words, place).value.items():
            for span in as_spans(extents, place):
                start, end = span.need(int, "start"), span.need(int, "end")
                yield Mention(start, end, label, place=span.place, text=words)


def _extent(span: Fields) -> tuple[int, int]:
    pair = span.get(*_PAIRS) if span.get(*_STARTS) is None else None
    if isinstance(pair, list) and len(pair) == 1 and isinstance(pair[0], list):
        [pair] = pair
    if isinstance(pair, list) and len(pair) == 2:
        [span] = as_spans([pair], span.place)
    return span.need(int, *_STARTS), span.need(int, *_ENDS)


def _stated_words(span: Fields, label: str, length: int) -> str | None:
    if (text := span.get("text")) is not None:
        return " ".join(map(str, text)) if isinstance(text, list) else str(text)
    values = (span.get(key) for key in _WORDS)
    fitting = (v for v in values if isinstance(v, str) and 0 <= len(v) - length <= 1)
    return next((words for words in fitting if words != label), None)


def character_claim(source: Source, span: Fields) -> Mention:
    start, end = _extent(span)
    label = span.label(source, *_LABELS)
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
        start,
        end,
        label,
        kind,
        head,
        span.place,
        _stated_words(span, label, end - start),
        score=score,
        chain=span.name("chain"),
    )
