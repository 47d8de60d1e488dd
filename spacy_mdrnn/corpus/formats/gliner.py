"""GLiNER's JSON: a list of tokens, and `ner` by token with inclusive ends."""

from collections.abc import Iterator

from ..counting import INCLUSIVE
from ..document import Document
from ..source import Source
from .common.fields import sampled
from .token_spans import read_token_spans

_WORDS = ("tokenized_text", "tokens")


def recognise(source: Source) -> bool:
    return any(
        record.get("tokenized_text") is not None
        or (record.get("tokens") is not None and isinstance(record.first("ner"), list))
        for record in sampled(source)
    )


def read(source: Source) -> Iterator[Document]:
    return read_token_spans(source, _WORDS, ("ner",), INCLUSIVE)
