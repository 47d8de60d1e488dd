"""The one segmenter of training and prediction."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import ORTH
from spacy.strings import get_string_id
from spacy.tokens import Doc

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
            Scored(tokens[start], tokens[end - 1] + 1, label, score, kind)
            for start, end, label, score, kind in spans
        ]


@dataclass(frozen=True, kw_only=True)
class Segmenter:
    """Cuts a Doc into segments of at most `max_length` words, leaving out whitespace."""

    max_length: int
    overlap: int
    boundaries: Boundaries
    skip: tuple[str, ...] = ()  # tokens that are left out too, such as markup

    def __post_init__(self) -> None:
        if not 0 <= self.overlap < self.max_length:
            raise ValueError(
                f"The segmenter's overlap ({self.overlap}) must be at least 0 and less "
                f"than its max_length ({self.max_length})."
            )

    def __call__(self, doc: Doc) -> list[Segment]:
        use_doc = self.boundaries == "doc" or (
            self.boundaries == "input" and not doc.has_annotation("DEP")
        )
        words, bounds = find_sentences(doc, use_doc=use_doc)
        if self.skip:
            keys = np.fromiter(map(get_string_id, self.skip), np.uint64)
            kept = (doc.to_array(ORTH)[words, None] != keys).all(axis=1).nonzero()[0]
            words, bounds = words[kept], np.unique(kept.searchsorted(bounds)).tolist()
        return [
            window
            for start, end in pairwise(bounds)
            for window in windows(words[start:end], self.max_length, self.overlap)
        ]


def windows(sentence: NDArray[np.int64], max_length: int, overlap: int) -> list[Segment]:
    if len(sentence) <= max_length:
        return [Segment(sentence, 0, len(sentence))]
    margin = overlap / 2
    starts = range(0, len(sentence) - overlap, max_length - overlap)
    return [
        Segment(
            sentence[start : start + max_length],
            0 if start == starts[0] else margin,
            max_length - (0 if start == starts[-1] else margin),
        )
        for start in starts
    ]
