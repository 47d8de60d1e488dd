"""What a transformer reads at once, and how its wordpieces map back to words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...text.segmenter.segments import find_windows


class Window(NamedTuple):
    """A stretch of a passage's wordpieces that fits the transformer."""

    pieces: list[int]
    core: slice  # the pieces that take their vector from this window
    owners: NDArray[np.int64]  # the word of each of those
    first: int  # the place of the first of them among the passage's pieces


def cut_windows(words: list[list[int]], max_pieces: int) -> Iterator[Window]:
    """Overlapping windows, whose cores hold every piece of every word once."""
    pieces = np.concatenate(words)
    owners = np.repeat(np.arange(len(words)), list(map(len, words)))
    # An even overlap puts the cores' edges between pieces.
    windows = find_windows(np.array([0, len(pieces)]), max_pieces, 2 * (max_pieces // 8))
    for first, length, twice_start, twice_end in windows.tolist():
        core, part = slice(twice_start // 2, twice_end // 2), slice(first, first + length)
        yield Window(pieces[part].tolist(), core, owners[part][core], first + core.start)
