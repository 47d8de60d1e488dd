"""What depends on a word's type alone: computed once, and kept for later texts."""

from collections.abc import Callable
from itertools import count, filterfalse
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_ROWS = 2**14  # about the types in 200,000 words
_TYPES_AT_ONCE = 960  # this bounds the memory for their features


class WordTypes(NamedTuple):
    """What is looked up about words, for the default embed stage."""

    spellings: list[str]  # normalised
    rows: NDArray[np.int64]  # (3, types) in the tables of words, shapes and suffixes
    casings: NDArray[np.float32]  # (3 * types, width) the static vector of each casing
    found: NDArray[np.bool_]  # (types, 3) which of those exist


class Tables(NamedTuple):
    vectors: NDArray[np.float32]  # (rows, width)
    gates: NDArray[np.int16]  # (rows, 8 * hidden_width)


class WordCache:
    """Full, it starts again with new tables. Other threads go on reading the old ones.

    Its caller holds the engine's lock.
    """

    def __init__(self, width: int, gate_width: int) -> None:
        self._widths = width, gate_width
        self._clear(_ROWS)

    def look_up(
        self, keys: NDArray[np.uint64], fill: Callable[[list[int], Tables], None]
    ) -> tuple[NDArray[np.int64], Tables]:
        """Gives each key's row, and the tables. `fill` writes the rows of keys that are new."""
        words = keys.tolist()
        types = list(dict.fromkeys(words))
        new = list(filterfalse(self._rows.__contains__, types))
        if len(self._rows) + len(new) > len(self._tables.vectors):
            self._clear(max(_ROWS, len(types)))
            new = types
        vectors, gates = self._tables
        for first in range(0, len(new), _TYPES_AT_ONCE):
            some = new[first : first + _TYPES_AT_ONCE]
            rows = slice(len(self._rows), len(self._rows) + len(some))
            fill(some, Tables(vectors[rows], gates[rows]))
            self._rows.update(zip(some, count(rows.start)))
        return np.fromiter(
            map(self._rows.__getitem__, words), np.int64, len(words)
        ), self._tables

    def _clear(self, rows: int) -> None:
        width, gate_width = self._widths
        self._rows: dict[int, int] = {}
        # Memory is taken only as rows are written.
        self._tables = Tables(
            np.empty((rows, width), np.float32), np.empty((rows, gate_width), np.int16)
        )
