"""What a transformer reads at once, and how its wordpieces map back to words."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from ...text.segmenter.segments import find_windows, plain_segmenter

_MAX_WORDS = 1024  # a passage's hidden states are held in memory whole


class Passage(NamedTuple):
    """A few sentences, without their whitespace."""

    words: list[str]
    positions: NDArray[np.int64]  # each word's place among the tokens of all the Docs


class Window(NamedTuple):
    """A stretch of a passage's wordpieces that fits the transformer."""

    pieces: list[int]
    core: slice  # the pieces that take their vector from this window
    owners: NDArray[np.int64]  # the word of each of those
    first: int  # the place of the first of them among the passage's pieces


def find_passages(
    docs: list[Doc], sentences: int, most_words: int = _MAX_WORDS
) -> Iterator[Passage]:
    segmenter = replace(plain_segmenter(), max_length=_MAX_WORDS, overlap=0)
    for doc, offset in zip(docs, accumulate(map(len, docs), initial=0), strict=False):
        segments = segmenter([doc]).listed()
        for start in range(0, len(segments), sentences):
            run = np.concatenate([s.tokens for s in segments[start : start + sentences]])
            for left, right in pairwise([*range(0, len(run), most_words), len(run)]):
                tokens = run[left:right]
                yield Passage([doc[i].text for i in tokens.tolist()], offset + tokens)


def cut_windows(words: list[list[int]], max_pieces: int) -> Iterator[Window]:
    """Overlapping windows, whose cores hold every piece of every word once."""
    pieces = np.concatenate(words)
    owners = np.repeat(np.arange(len(words)), list(map(len, words)))
    # An even overlap puts the cores' edges between pieces.
    windows = find_windows(np.array([0, len(pieces)]), max_pieces, 2 * (max_pieces // 8))
    for first, length, twice_start, twice_end in windows.tolist():
        core, part = slice(twice_start // 2, twice_end // 2), slice(first, first + length)
        yield Window(pieces[part].tolist(), core, owners[part][core], first + core.start)
