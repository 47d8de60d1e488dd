"""What a transformer reads at once, and how its wordpieces map back to words."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from ...text.segmenter.layout import BLANK_LINE, SHORT_LINE
from ...text.segmenter.segments import find_windows, plain_segmenter

_MAX_WORDS = 1024  # a passage's hidden states are held in memory whole


class Passage(NamedTuple):
    """A few sentences, without their whitespace. Each array has a value for each word."""

    words: list[str]
    positions: NDArray[np.int64]  # that of its first token, among those of all the Docs
    ends: NDArray[np.int64]  # the position after its last token
    gaps: NDArray[np.int64]  # what stands before it, as the layout has it

    def part(self, words: slice) -> "Passage":
        return Passage(*(values[words] for values in self))  # type: ignore[index]

    def extents(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """The tokens of a run of words, cut at the end of each short line and block."""
        lines = (word for word in range(start + 1, end) if self.gaps[word] >= SHORT_LINE)
        for first, after in pairwise([start, *lines, end]):
            # The words of a table's captions have no tokens.
            real = [w for w in range(first, after) if self.ends[w] > self.positions[w]]
            if real:
                yield self.positions.item(real[0]), self.ends.item(real[-1])


class Window(NamedTuple):
    """A stretch of a passage's wordpieces that fits the transformer."""

    pieces: list[int]
    core: slice  # the pieces that take their vector from this window
    owners: NDArray[np.int64]  # the word of each of those
    first: int  # the place of the first of them among the passage's pieces


def find_passages(docs: list[Doc], sentences: int, *, as_shown: bool) -> Iterator[Passage]:
    """Passages of so many sentences each.

    as_shown: Read past markup, as our segmenter does. Otherwise each token is a word.
    """
    segmenter = replace(plain_segmenter(), layout=as_shown, markup=as_shown)
    segmenter = replace(segmenter, max_length=_MAX_WORDS, overlap=0)
    for doc, offset in zip(docs, accumulate(map(len, docs), initial=0), strict=False):
        layout, gaps, windows = segmenter([doc])
        words = (
            layout.texts() if as_shown else [doc[i].text for i in layout.tokens.tolist()]
        )
        gaps = np.where(layout.opens_doc, BLANK_LINE, gaps)
        whole = Passage(words, offset + layout.tokens, offset + layout.ends, gaps)
        for start, end in pairwise([*windows[::sentences, 0].tolist(), len(words)]):
            for left in range(start, end, _MAX_WORDS):
                yield whole.part(slice(left, min(left + _MAX_WORDS, end)))


def cut_windows(words: list[list[int]], max_pieces: int) -> Iterator[Window]:
    """Overlapping windows, whose cores hold every piece of every word once."""
    pieces = np.concatenate(words)
    owners = np.repeat(np.arange(len(words)), list(map(len, words)))
    # An even overlap puts the cores' edges between pieces.
    windows = find_windows(np.array([0, len(pieces)]), max_pieces, 2 * (max_pieces // 8))
    for first, length, twice_start, twice_end in windows.tolist():
        core, part = slice(twice_start // 2, twice_end // 2), slice(first, first + length)
        yield Window(pieces[part].tolist(), core, owners[part][core], first + core.start)
