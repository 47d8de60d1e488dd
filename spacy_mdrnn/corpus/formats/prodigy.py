"""Prodigy's JSONL. Only an accepted record is gold, and it keeps its tokens."""

from collections.abc import Iterator
from itertools import pairwise

from ..document import Document, Mention
from ..offsets import locate, same_words
from ..source import Source
from .common.fields import Fields, objects, sampled

REPEATS = "in passes"

_SUGGESTED = (
    "records accept only suggested spans, so the rest of their text is unknown. If it has "
    "no other mention, pass --fully-labelled"
)
_ANSWERS = ("accept", "reject", "ignore")


def recognise(source: Source) -> bool:
    return any(
        str(record.get("answer")).lower() in _ANSWERS
        or record.get("_input_hash") is not None
        or (isinstance(span := record.first("spans"), dict) and "token_start" in span)
        for record in sampled(source)
    )


def read(source: Source) -> Iterator[Document]:
    key = source.options.spans_key or "spans"
    for record in objects(source):
        answer = (record.maybe(str, "answer") or "").lower()
        if answer not in ("", *_ANSWERS):
            raise record.error(f'"answer" must be {", ".join(_ANSWERS)}, not {answer!r}')
        if answer in ("reject", "ignore"):
            source.log.note("records were rejected or ignored", record.place)
            continue
        text = record.need(str, source.options.text_key or "text")
        document = Document(
            id=record.name("id"),
            text=text,
            group=record.group,
            domain=record.name("domain"),
            is_random=record.is_random,
            annotator=record.name("_annotator_id", "_session_id"),
        )
        tokens = record.objects("token", "tokens")
        if tokens and not (extents := _extents(tokens, text)):
            source.log.note("records have tokens that are not their text's", record.place)
        elif tokens:
            document.tokens = extents
        if answer or record.get(key) is not None:
            claims = []
            for span in record.objects("span", key):
                if span.get("answer") in ("reject", "ignore"):
                    source.log.note("spans were rejected or ignored", span.place)
                else:
                    claims.append(_claim(source, span, tokens))
            locate(source, document, claims)
            if _is_yes_or_no(record, key) and not source.options.fully_labelled:
                source.log.note(_SUGGESTED, record.place)
                document.unknown.append((0, len(text)))
        yield document


def _is_yes_or_no(record: Fields, key: str) -> bool:
    """Whether the annotator could only judge the spans that were shown."""
    if view := record.get("_view_id"):
        return view in ("ner", "spans")
    return any(
        span.get("answer", "rank") is not None for span in record.objects("span", key)
    )


def _extents(tokens: list[Fields], text: str) -> list[tuple[int, int]] | None:
    extents = [(token.need(int, "start"), token.need(int, "end")) for token in tokens]
    edges = [0, *(edge for extent in extents for edge in extent), len(text)]
    fits = all(before <= after for before, after in pairwise(edges)) and all(
        same_words(text[start:end], token.maybe(str, "text"))
        for token, (start, end) in zip(tokens, extents, strict=True)
    )
    return [(start, end) for start, end in extents if start < end] if fits else None


def _claim(source: Source, span: Fields, tokens: list[Fields]) -> Mention:
    first, last, text = span, span, span.maybe(str, "text")
    if span.get("token_start") is not None:
        start, end = span.need(int, "token_start"), span.need(int, "token_end")
        if 0 <= start <= end < len(tokens):
            if span.get("start") is None:
                first, last = tokens[start], tokens[end]
        elif span.get("start") is None:
            raise span.error(f"{start} to {end} is no stretch of {len(tokens)} tokens")
    label = span.label(source, "label")
    return Mention(
        first.need(int, "start"), last.need(int, "end"), label, place=span.place, text=text
    )
