"""The JSON of nested-NER papers: `tokens`, and entities by token with exclusive ends."""

from collections.abc import Iterator

from ..counting import EXCLUSIVE, Counting
from ..document import Document, Mention, TokenText
from ..offsets import locate_tokens, same_words
from ..source import Source
from .ace import ACE_KINDS
from .common.fields import Fields, objects, sampled

_WORDS = ("tokens", "words")
_SPANS = ("entities", "entity_mentions", "golden-entity-mentions", "spans")


def recognise(source: Source) -> bool:
    chosen = source.options.spans_key
    records = [
        (record, spans)
        for record in sampled(source)
        if isinstance(record.first(source.options.text_key or "", *_WORDS), str)
        and isinstance(spans := record.get(*([chosen] if chosen else _SPANS)), list)
    ]
    return bool(records) and not any(_counts_characters(*record) for record in records)


def read(source: Source) -> Iterator[Document]:
    return read_token_spans(source, _WORDS, _SPANS, EXCLUSIVE)


def read_token_spans(
    source: Source,
    word_keys: tuple[str, ...],
    span_keys: tuple[str, ...],
    counting: Counting,
) -> Iterator[Document]:
    options = source.options
    word_keys = (options.text_key,) if options.text_key else word_keys
    span_keys = (options.spans_key,) if options.spans_key else span_keys
    for record in objects(source):
        text, words = TokenText(), record.strings(*word_keys)
        text.add_sentence(words)
        for span in record.spans(*span_keys):
            locate_tokens(source, text, words, token_claim(source, span), counting)
        yield text.document(
            record.name("id", "sent_id", "doc_id", "org_id"),
            domain=record.name("domain"),
            group=record.group,
            annotated=record.get(*span_keys) is not None,
        )


def token_claim(source: Source, span: Fields) -> Mention:
    return Mention(
        span.need(int, "start"),
        span.need(int, "end"),
        span.label(source, "type", "entity_type", "entity-type", "label"),
        ACE_KINDS.get(str(span.get("mention_type")).upper()),
        place=span.place,
        text=span.maybe(str, "text"),
    )


def _counts_characters(record: Fields, spans: list[object]) -> bool:
    """A record that has a text beside its tokens may count either."""
    text, words = record.get("text"), record.get(*_WORDS) or ()
    if not isinstance(text, str):
        return False
    for span in spans:
        if isinstance(span, list):
            span = dict(zip(("start", "end"), span, strict=False))
        if (
            isinstance(span, dict)
            and type(span.get("start")) is type(span.get("end")) is int
        ):
            extent, stated = slice(span["start"], span["end"]), str(span.get("text") or "")
            by_token = same_words(" ".join(map(str, words[extent])), stated)
            if span["end"] > len(words) or not by_token:
                return True
    return False
