"""Copies of flat gold in which mentions have changed places.

A model soon knows the few names of a small corpus by heart, and then learns nothing more
from their sentences. In the copies, each name is met in many sentences.
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from spacy.tokens import Doc, Span, SpanGroup

from ..annotations.gold import GOLD_KEY, PER_SPAN_ATTRS, gold_attrs, read_layer

_SWAPPED_SHARE = 0.7  # of a copy's mentions


class _Mention(NamedTuple):
    span: Span
    kind: str | None
    head: int | None

    @property
    def sort(self) -> tuple[str, str | None]:
        """Mentions of one sort can stand in for each other."""
        return self.span.label_, self.kind


def with_swapped_copies(docs: list[Doc], copies: int) -> Iterator[Doc]:
    """Gives the Docs, and so many copies of each. A copy's only gold is its flat layer.

    A Doc with no mention, or with unknown regions, is repeated as it is, to keep its weight.
    """
    mentions = [_flat_mentions(doc) for doc in docs]
    by_sort = defaultdict(list)
    for in_doc in mentions:
        for mention in in_doc:
            by_sort[mention.sort].append(mention)
    yield from docs
    for _ in range(copies):
        for doc, old in zip(docs, mentions, strict=True):
            new = [
                random.choice(by_sort[m.sort]) if random.random() < _SWAPPED_SHARE else m
                for m in old
            ]
            yield _replaced(doc, old, new) if old else doc


def _flat_mentions(doc: Doc) -> list[_Mention]:
    layer = read_layer(doc, None)
    if layer is None or layer.unknown:
        return []
    return list(map(_Mention, layer.spans, layer.kinds, layer.heads))


def _replaced(doc: Doc, old: list[_Mention], new: list[_Mention]) -> Doc:
    words: list[str] = []
    spaces: list[bool] = []
    sentence_starts: list[bool | int | None] = []

    def keep(start: int, end: int) -> None:
        for token in doc[start:end]:
            words.append(token.text)
            spaces.append(bool(token.whitespace_))
            sentence_starts.append(token.is_sent_start)

    position, extents = 0, []
    for (gone, _, _), (span, _, _) in zip(old, new, strict=True):
        keep(position, gone.start)
        extents.append((len(words), len(words) + len(span), span.label_))
        words += [token.text for token in span]
        spaces += [bool(token.whitespace_) for token in (*span[:-1], gone[-1])]
        sentence_starts += [gone[0].is_sent_start, *[False] * (len(span) - 1)]
        position = gone.end
    keep(position, len(doc))

    copy = Doc(doc.vocab, words, spaces, sent_starts=sentence_starts)
    copy.user_data.update(doc.user_data)
    copy.set_ents([Span(copy, *extent) for extent in extents], default="outside")
    attrs = {k: v for k, v in gold_attrs(doc).items() if k not in PER_SPAN_ATTRS}
    attrs |= {"kinds": [m.kind for m in new], "heads": [m.head for m in new]}
    copy.spans[GOLD_KEY] = SpanGroup(copy, name=GOLD_KEY, attrs=attrs, spans=copy.ents)
    return copy
