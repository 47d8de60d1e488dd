"""The segmenter, which cuts Docs in the same way for training and for prediction."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from ...defaults import default_settings
from ...errors import InputError
from .breaks import LINE_CUES, LINES_AS_CONTEXT, Break, Joins, find_breaks, is_joined
from .captions import with_captions
from .layout import (
    BLANK_LINE,
    BLOCK_EDGE,
    SHORT_LINE,
    SPACE,
    Boundaries,
    Layout,
    read_layout,
)
from .parted_words import IsKnown, join_parted_words


class Segment(NamedTuple):
    """Words that the network reads at once: a sentence, or a window on a long one."""

    doc: int  # its number in the batch
    words: list[str]
    tokens: NDArray[np.int64]  # (words,) the index of each word's first token in the Doc
    end: int  # the token after the last word
    gaps: NDArray[np.int64]  # (words,) what stands before each


class Segments(NamedTuple):
    """The segments of a batch of Docs, in order, and after them those of its asides."""

    layout: Layout
    gaps: NDArray[np.int64]  # (words,) as the network sees them
    windows: NDArray[np.int64]  # (segments, 4), as `find_windows` gives them

    def followed_by(self, others: "Segments") -> "Segments":
        added, windows = others.layout.arrays(), others.windows.copy()
        arrays = {k: np.append(v, added[k]) for k, v in self.layout.arrays().items()}
        windows[:, 0] += len(self.layout)
        return Segments(
            self.layout.with_arrays(arrays | {"asides": None}),
            np.append(self.gaps, others.gaps),
            np.concatenate([self.windows, windows]),
        )

    def listed(self) -> list[Segment]:
        layout, (starts, lengths) = self.layout, self.windows[:, :2].T
        numbers = layout.table.doc_numbers(layout.tokens)
        firsts, texts = layout.table.firsts[numbers], layout.texts()
        tokens, ends = layout.tokens - firsts, layout.ends - firsts
        return [
            Segment(
                numbers.item(a), texts[a:b], tokens[a:b], ends.item(b - 1), self.gaps[a:b]
            )
            for a, b in zip(starts.tolist(), (starts + lengths).tolist(), strict=True)
        ]


@dataclass(frozen=True, kw_only=True)
class Segmenter:
    """Cuts at sentence ends and short lines, but for the breaks that training has joined."""

    max_length: int
    overlap: int
    boundaries: Boundaries
    skip: list[str] | None = None  # tokens that are no words, such as ["_"]
    # Without it, a single line break is a space, and the network sees no gaps.
    layout: bool = True
    # Each of these is off unless the config sets it.
    markup: bool = False  # read past it, and join words that a line end has hyphenated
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

    def __call__(
        self,
        docs: Sequence[Doc],
        joins: Joins = frozenset(),
        is_known: IsKnown | None = None,
    ) -> Segments:
        """There is at least one Doc."""
        return self.cut(*self.read(docs, joins, is_known), joins)

    def read(
        self,
        docs: Sequence[Doc],
        joins: Joins = frozenset(),
        is_known: IsKnown | None = None,
    ) -> tuple[Layout, list[Break]]:
        layout = read_layout(
            docs,
            boundaries=self.boundaries,
            skip=self.skip or (),
            markup_as_words=joins if self.markup else None,
        )
        if self.markup:
            layout = join_parted_words(layout, is_known)
        if not self.layout:
            layout.gaps[layout.gaps == SHORT_LINE] = SPACE
        return layout, find_breaks(layout)

    def sentence_starts(self, doc: Doc) -> list[int]:
        """Gives the tokens that open a sentence, after the first."""
        layout, breaks = self.read([doc])
        return [layout.tokens.item(break_.word) for break_ in breaks]

    def cut(self, layout: Layout, breaks: list[Break], joins: Joins) -> Segments:
        if joins:
            breaks = [break_ for break_ in breaks if not is_joined(layout, break_, joins)]
        starts = layout.opens_doc.nonzero()[0].tolist() + [break_.word for break_ in breaks]
        bounds = np.array([*sorted(set(starts)), len(layout)], np.int64)
        if LINES_AS_CONTEXT in joins:
            bounds = self._with_context(bounds.tolist(), breaks)
        if layout.captions:
            layout, bounds = with_captions(layout, bounds)
        gaps = np.minimum(layout.gaps, BLANK_LINE if self.layout else SPACE)
        segments = Segments(
            layout, gaps, find_windows(bounds, self.max_length, self.overlap)
        )
        if (asides := layout.asides) is None:
            return segments
        return segments.followed_by(self.cut(asides, find_breaks(asides), joins))

    def _with_context(self, bounds: list[int], breaks: list[Break]) -> NDArray[np.int64]:
        """Gives the bounds without the ends of lines that are read together."""
        others = (None, LINE_CUES[BLOCK_EDGE])
        lines = {word for word, stop, line in breaks if stop is None and line not in others}
        kept = bounds[:1]
        for word, end in zip(bounds[1:], [*bounds[2:], 0], strict=False):
            if word not in lines or end - kept[-1] > self.context_length:
                kept.append(word)
        return np.array(kept, np.int64)


def default_segmenter() -> Segmenter:
    settings = default_settings("span_proposer")["segmenter"]
    return Segmenter(**{name: settings[name] for name in settings if name != "@misc"})


@cache
def plain_segmenter(boundaries: Boundaries = "input") -> Segmenter:
    """Gives a segmenter that finds sentences alone, whatever the lines."""
    return replace(default_segmenter(), boundaries=boundaries, layout=False, markup=False)


def find_windows(
    bounds: NDArray[np.int64], max_length: int, overlap: int
) -> NDArray[np.int64]:
    """Gives the windows on the stretch between each two bounds. Most stretches fit in one.

    Each row has a window's first word, its length, and twice the start and the end of its
    core, counted from that word. Windows overlap. A span belongs to the one whose core holds
    its middle, so that it is judged once, where it has the most context.
    """
    lengths = bounds[1:] - bounds[:-1]
    if lengths.max(initial=0) <= max_length:
        return np.array([bounds[:-1], lengths, 0 * lengths, 2 * lengths]).T.copy()
    step = max_length - overlap
    counts = np.maximum(1, -((bounds[:-1] + overlap - bounds[1:]) // step))
    places = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
    windows = np.empty((len(places), 4), np.int64)
    windows[:, 0] = bounds[:-1].repeat(counts) + step * places
    left = bounds[1:].repeat(counts) - windows[:, 0]
    windows[:, 1] = np.minimum(left, max_length)
    windows[:, 2] = overlap * (places > 0)
    windows[:, 3] = 2 * windows[:, 1] - overlap * (left > max_length)
    return windows
