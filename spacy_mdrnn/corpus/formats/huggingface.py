"""Hugging Face's token classification: a sentence a record, with a tag for each token."""

from collections.abc import Iterator
from itertools import groupby

from ...errors import InputError
from ..document import Document, TokenText
from ..source import Source
from .common.fields import Fields, label_name, objects, sampled
from .common.tagged import Tagged, TagReader, is_tag

_WORDS = ("tokens", "words")
_TAGS = ("ner_tags", "ner", "ner_labels", "labels", "label", "tags")
# A hidden test set has these tags, and so has a masked token.
_UNKNOWN_TAGS = (
    -1,
    -100,
    "-1",
    "-100",
)
_INNER_TAGS = "nested_ner_tags"


def recognise(source: Source) -> bool:
    return any(
        isinstance(record.first(*_word_keys(source)), str)
        and isinstance(record.first(*_tag_keys(source)), str | int)
        for record in sampled(source)
    )


def read(source: Source) -> Iterator[Document]:
    firsts = (record.get(*_tag_keys(source)) for record in sampled(source))
    sample = [
        t for tags in firsts if isinstance(tags, list) for t in tags if isinstance(t, str)
    ]
    is_named = source.options.spans_key or source.options.label_names
    if sample and not is_named and not any(map(is_tag, sample)):
        raise InputError(
            f"{source}: its tags, such as {sample[0]!r}, have no O and no prefix, so they "
            "may be parts of speech. Name the key of the entities' tags with --spans-key."
        )
    tags = TagReader(source, sample)
    for record in objects(source):
        words = record.strings(*_word_keys(source))
        layers = [
            _layer(source, record, keys, len(words))
            for keys in (_tag_keys(source), (_INNER_TAGS,))
            if record.get(*keys) is not None
        ]
        text = TokenText()
        rows = zip(words, *layers, strict=True)
        tags.add_sentence(text, [Tagged(word, row, record.place) for word, *row in rows])
        given = record.get(*_tag_keys(source)) or []
        unknown = [n for n, tag in enumerate(given) if tag in _UNKNOWN_TAGS]
        document = text.document(
            record.name("id"),
            domain=record.name("domain"),
            group=record.group,
            annotated=bool(layers) and (not unknown or len(unknown) < len(words)),
        )
        for _, run in groupby(enumerate(unknown), lambda pair: pair[1] - pair[0]):
            tokens = [text.tokens[index] for _, index in run]
            document.unknown.append((tokens[0][0], tokens[-1][1]))
        source.log.note(
            "tokens have the tag -1 or -100, and are unknown", count=len(unknown)
        )
        yield document


def _word_keys(source: Source) -> tuple[str, ...]:
    return (source.options.text_key,) if source.options.text_key else _WORDS


def _tag_keys(source: Source) -> tuple[str, ...]:
    return (source.options.spans_key,) if source.options.spans_key else _TAGS


def _layer(source: Source, record: Fields, keys: tuple[str, ...], length: int) -> list[str]:
    tags = record.need(list, *keys)
    if len(tags) != length:
        raise record.error(f"has {length} tokens but {len(tags)} tags")
    return [
        "O" if tag in _UNKNOWN_TAGS else label_name(tag, source, record.place)
        for tag in tags
    ]
