"""What a component reads of an Example in training: a Doc, and its segments."""

import random

from spacy.attrs import ORTH
from spacy.tokens import Doc
from spacy.training import Example

from ..spans.gold import Annotation
from ..spans.offsets import TokenMap
from ..spans.tokens import bare_copy
from .breaks import LINE_CUES, Break, Crossings, Joins
from .layout import SHORT_LINE, Layout
from .segments import Segment, Segmenter
from .varied_layout import has_layout, is_joined_from_tokens, vary


class JoinLearner:
    """Learns from gold which breaks to read across, beside those that are `known`."""

    def __init__(self, segmenter: Segmenter, known: Joins = frozenset()) -> None:
        assert segmenter.least_share is not None
        self._segmenter, self._known = segmenter, known
        self._crossings = Crossings(segmenter.least_share)
        self._seen: set[int] = set()  # so that a later epoch is no new evidence

    def add(self, example: Example, gold: Annotation) -> None:
        key = hash(example.predicted.to_array(ORTH).tobytes())
        if gold.spans and key not in self._seen:
            self._seen.add(key)
            layout, breaks = self._segmenter.read(example.predicted)
            token_map = TokenMap(example.reference, example.predicted)
            self._crossings.add(layout, breaks, _in_words(layout, token_map, gold))

    def joins(self) -> Joins:
        return self._known | self._crossings.joins()


def choose_tokens(segmenter: Segmenter, example: Example) -> Doc:
    """Now and then the corpus's tokens, so that the model can read another tokenizer's."""
    share = segmenter.corpus_tokens
    if share and len(example.reference) != len(example) and random.random() < share:
        return bare_copy(example.reference, example.predicted.vocab)
    return example.predicted


def varied_segments(
    segmenter: Segmenter,
    joins: Joins,
    doc: Doc,
    reference: Doc,
    gold: Annotation,
    token_map: TokenMap,
) -> list[Segment]:
    """The segments of `doc`, in a random layout if its `reference` has none of its own."""
    layout, breaks = segmenter.read(doc)
    if not segmenter.vary_layout or not len(layout.tokens) or has_layout(reference):
        return segmenter.cut(layout, breaks, joins)
    marked = (reference.to_array("SENT_START") == 1).nonzero()[0].tolist()
    words = layout.tokens.searchsorted([token_map(at, at + 1)[0] for at in marked])
    mentions = _in_words(layout, token_map, gold) if len(marked) > 1 else []
    starts = [
        word
        for word in words.tolist()
        if 0 < word < len(layout.tokens) and not any(a < word < b for a, b in mentions)
    ]
    layout, lines = vary(layout, starts, punctuate=is_joined_from_tokens(reference))
    by_word = {break_.word: break_ for break_ in breaks}
    for word in lines:
        stop = by_word[word].stop if word in by_word else None
        by_word[word] = Break(word, stop, LINE_CUES[SHORT_LINE])
    return segmenter.cut(layout, [by_word[word] for word in sorted(by_word)], joins)


def _in_words(
    layout: Layout, token_map: TokenMap, gold: Annotation
) -> list[tuple[int, int]]:
    extents = [token_map(span.start, span.end) for span in gold.spans]
    return list(map(tuple, layout.tokens.searchsorted(extents).tolist()))
