"""The segmenters, which cut a Doc in the same way for training and for prediction."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import ORTH
from spacy.tokens import Doc

from ..errors import InputError
from .breaks import LINES_AS_CONTEXT, Break, Joins, find_breaks, is_joined
from .invisible import visible
from .layout import Layout, read_layout, skipped_keys
from .records import Scored
from .sentences import find_sentences

Boundaries = Literal["input", "doc", "rules"]


class Segment(NamedTuple):
    """Words that the network reads at once: a sentence, or a window on a long one."""

    tokens: NDArray[np.int64]  # (words,) each word's index in the Doc
    # Windows overlap. A span belongs to the one whose core holds its middle, so that it
    # is judged once, where it has the most context. Offsets count this segment's words.
    core_start: float
    core_end: float
    gaps: NDArray[np.int64] | None = None  # (words,) what stands before each, if known

    def words(self, doc: Doc) -> list[str]:
        return [doc[index].text for index in self.tokens.tolist()]

    def owns(self, start: int, end: int) -> bool:
        return self.core_start <= (start + end) / 2 < self.core_end

    def in_doc(self, spans: list[Scored]) -> list[Scored]:
        """Those that it owns, with the Doc's token offsets in place of its own."""
        if self.core_start or self.core_end < len(self.tokens):
            spans = [span for span in spans if self.owns(span.start, span.end)]
        tokens = self.tokens.tolist()
        return [
            Scored(
                tokens[start],
                tokens[end - 1] + 1,
                label,
                score,
                kind,
                None if head is None else tokens[head],
            )
            for start, end, label, score, kind, head in spans
        ]


@dataclass(frozen=True, kw_only=True)
class Segmenter:
    """Cuts at every sentence end, and into at most `max_length` words. It learns nothing."""

    max_length: int
    overlap: int
    boundaries: Boundaries
    skip: tuple[str, ...] = ()  # tokens that are left out too, such as markup

    def __post_init__(self) -> None:
        if not 0 <= self.overlap < self.max_length:
            raise InputError(
                f"The segmenter's overlap ({self.overlap}) must be at least 0 and less "
                f"than its max_length ({self.max_length})."
            )

    def clean(self, word: str) -> str:
        """A word as the network reads it."""
        return word

    def uses_marks(self, doc: Doc) -> bool:
        """Whether the sentence boundaries that the Doc came with count."""
        return self.boundaries == "doc" or (
            self.boundaries == "input" and not doc.has_annotation("DEP")
        )

    def sentence_starts(self, doc: Doc) -> list[int]:
        """The tokens that open a sentence, after the first."""
        words, bounds = find_sentences(doc, use_doc=self.uses_marks(doc))
        return words[bounds[1:-1]].tolist()

    def __call__(self, doc: Doc, joins: Joins = frozenset()) -> list[Segment]:
        words, bounds = find_sentences(doc, use_doc=self.uses_marks(doc))
        if self.skip:
            keys = skipped_keys(self.skip)
            kept = (doc.to_array(ORTH)[words, None] != keys).all(axis=1).nonzero()[0]
            words, bounds = words[kept], np.unique(kept.searchsorted(bounds)).tolist()
        return [
            window
            for start, end in pairwise(bounds)
            for window in windows(words[start:end], self.max_length, self.overlap)
        ]


@dataclass(frozen=True, kw_only=True)
class LayoutSegmenter(Segmenter):
    """Also cuts at short lines, but reads across the breaks that training has joined."""

    least_share: float  # of the mentions, for a general kind of break to be joined
    context_length: int  # the words that are read together in a list or a form
    vary_layout: bool  # in training, for a corpus that has none of its own
    corpus_tokens: float  # the share of training that reads the corpus's own tokens

    def clean(self, word: str) -> str:
        return visible(word)

    def read(self, doc: Doc) -> tuple[Layout, list[Break]]:
        layout = read_layout(doc, self.skip)
        return layout, find_breaks(layout, use_marks=self.uses_marks(doc))

    def sentence_starts(self, doc: Doc) -> list[int]:
        layout, breaks = self.read(doc)
        return [layout.tokens.item(break_.word) for break_ in breaks]

    def __call__(self, doc: Doc, joins: Joins = frozenset()) -> list[Segment]:
        return self.cut(*self.read(doc), joins)

    def cut(self, layout: Layout, breaks: list[Break], joins: Joins) -> list[Segment]:
        if not len(layout.tokens):
            return []
        if joins:
            breaks = [break_ for break_ in breaks if not is_joined(layout, break_, joins)]
        bounds = [0]
        ends = [*(break_.word for break_ in breaks), len(layout.tokens)]
        for break_, end in zip(breaks, ends[1:], strict=True):
            is_context = (
                LINES_AS_CONTEXT in joins
                and break_.line
                and break_.stop is None
                and end - bounds[-1] <= self.context_length
            )
            if not is_context:
                bounds.append(break_.word)
        return [
            window
            for start, end in pairwise([*bounds, ends[-1]])
            for window in windows(
                layout.tokens[start:end],
                self.max_length,
                self.overlap,
                layout.gaps[start:end],
            )
        ]


def windows(
    sentence: NDArray[np.int64],
    max_length: int,
    overlap: int,
    gaps: NDArray[np.int64] | None = None,
) -> list[Segment]:
    if len(sentence) <= max_length:
        return [Segment(sentence, 0, len(sentence), gaps)]
    margin = overlap / 2
    starts = range(0, len(sentence) - overlap, max_length - overlap)
    return [
        Segment(
            sentence[start : start + max_length],
            0 if start == starts[0] else margin,
            max_length - (0 if start == starts[-1] else margin),
            None if gaps is None else gaps[start : start + max_length],
        )
        for start in starts
    ]
