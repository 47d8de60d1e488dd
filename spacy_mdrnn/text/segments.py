"""The segmenter, which cuts a Doc in the same way for training and for prediction."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from ..defaults import default_settings
from ..errors import InputError
from ..spans.records import Scored
from .breaks import LINES_AS_CONTEXT, Break, Joins, find_breaks, is_joined
from .layout import SHORT_LINE, SPACE, Layout, read_layout

Boundaries = Literal["input", "doc", "rules"]


class Segment(NamedTuple):
    """Words that the network reads at once: a sentence, or a window on a long one."""

    tokens: NDArray[np.int64]  # (words,) each word's index in the Doc
    # Windows overlap. A span belongs to the one whose core holds its middle, so that it
    # is judged once, where it has the most context. Offsets count this segment's words.
    core_start: float
    core_end: float
    gaps: NDArray[np.int64]  # (words,) what stands before each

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
    """Cuts at sentence ends and short lines, but for the breaks that training has joined."""

    max_length: int
    overlap: int
    boundaries: Boundaries
    skip: list[str] | None = None  # tokens that are no words, such as markup
    # Without it, a single line break is a space, and the network sees no gaps.
    layout: bool = True
    # Each of these is off unless the config sets it.
    least_share: float | None = None  # of the mentions, for a kind of break to be joined
    context_length: int = 0  # the words that are read together in a list or a form
    vary_layout: bool = False  # in training, for a corpus that has none of its own
    corpus_tokens: float = 0.0  # the share of training that reads the corpus's own tokens

    def __post_init__(self) -> None:
        if not 0 <= self.overlap < self.max_length:
            raise InputError(
                f"The segmenter's overlap ({self.overlap}) must be at least 0 and less "
                f"than its max_length ({self.max_length})."
            )

    def __call__(self, doc: Doc, joins: Joins = frozenset()) -> list[Segment]:
        return self.cut(*self.read(doc), joins)

    def read(self, doc: Doc) -> tuple[Layout, list[Break]]:
        layout = read_layout(doc, tuple(self.skip or ()))
        if not self.layout:
            layout.gaps[layout.gaps == SHORT_LINE] = SPACE
        use_marks = self.boundaries == "doc" or (
            self.boundaries == "input" and not doc.has_annotation("DEP")
        )
        return layout, find_breaks(layout, use_marks=use_marks)

    def sentence_starts(self, doc: Doc) -> list[int]:
        """The tokens that open a sentence, after the first."""
        layout, breaks = self.read(doc)
        return [layout.tokens.item(break_.word) for break_ in breaks]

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
        gaps = layout.gaps if self.layout else np.full_like(layout.gaps, SPACE)
        return [
            window
            for start, end in pairwise([*bounds, ends[-1]])
            for window in windows(
                layout.tokens[start:end], gaps[start:end], self.max_length, self.overlap
            )
        ]


def default_segmenter() -> Segmenter:
    settings = default_settings("span_proposer")["segmenter"]
    return Segmenter(**{name: settings[name] for name in settings if name != "@misc"})


@cache
def plain_segmenter(boundaries: Boundaries = "input") -> Segmenter:
    """One that finds sentences alone, whatever the lines."""
    return replace(default_segmenter(), boundaries=boundaries, layout=False)


def windows(
    sentence: NDArray[np.int64], gaps: NDArray[np.int64], max_length: int, overlap: int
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
            gaps[start : start + max_length],
        )
        for start in starts
    ]
