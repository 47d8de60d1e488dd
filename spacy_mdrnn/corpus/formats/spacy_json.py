"""spaCy's JSON: version 2's pairs of a text and its entities, and `Doc.to_json`."""

from collections.abc import Iterator
from typing import Any

from ...errors import InputError
from ...files.records import records, sample
from ..document import Document
from ..offsets import locate
from ..source import Source
from .common.fields import Fields, as_spans
from .jsonl import character_claim
from .spacy_docbin import choose_layers


def recognise(source: Source) -> bool:
    return any(
        _is_pair(value) or _pairs(value) or _is_doc(value) for value in sample(source)
    )


def read(source: Source) -> Iterator[Document]:
    for value, place, *_ in records(source):
        if pairs := _pairs(value):
            for number, pair in enumerate(pairs, 1):
                yield _pair(source, pair, f"{place}, pair {number}")
        elif isinstance(value, dict):
            yield _doc(source, Fields(value, place))
        else:
            yield _pair(source, value, place)


def _is_pair(value: Any) -> bool:
    return isinstance(value, list) and list(map(type, value)) == [str, dict]


def _pairs(value: Any) -> list[Any]:
    """Some annotation tools wrap the pairs in an object, with a null for a skipped text."""
    items = value.get("annotations") if isinstance(value, dict) else None
    wrapped = isinstance(items, list) and any(map(_is_pair, items))
    return [item for item in items or () if item is not None] if wrapped else []


def _is_doc(value: Any) -> bool:
    if not isinstance(value, dict) or "text" not in value:
        return False
    spans = value.get("spans")
    return isinstance(spans, dict) or (spans is None and "ents" in value)


def _pair(source: Source, value: Any, place: str) -> Document:
    if not _is_pair(value):
        raise InputError(
            f'{place}: expected a text and an object such as {{"entities": []}}.'
        )
    return _annotated(source, Document(text=value[0]), Fields(value[1], place), "entities")


def _doc(source: Source, record: Fields) -> Document:
    document = Document(
        id=record.name("id"), group=record.group, text=record.need(str, "text")
    )
    if tokens := record.objects("token", "tokens"):
        document.tokens = [(t.need(int, "start"), t.need(int, "end")) for t in tokens]
    if sentences := record.objects("sentence", "sents"):
        document.sentence_starts = {sentence.need(int, "start") for sentence in sentences}
    return _annotated(source, document, record, "ents")


def _annotated(source: Source, document: Document, record: Fields, key: str) -> Document:
    layers = dict(record.maybe(dict, "spans") or {})
    if record.get(key) is not None:
        layers["ents"] = record.get(key)
    claims = {
        name: [character_claim(source, span) for span in as_spans(spans, record.place)]
        for name, spans in layers.items()
    }
    chosen = choose_layers(source, claims, record.place)
    return document if chosen is None else locate(source, document, chosen)
