"""What prediction has computed for each word type, kept for the next batch."""

import threading
from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

_ROWS = 2**14  # about the types in 200,000 words


class WordCache:
    """Full, it starts again with new tables. Other threads go on reading the old ones."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._rows: dict[str, int] = {}
        self._tables: list[Tensor] = []

    def look_up(
        self, words: list[str], compute: Callable[[list[str]], Sequence[Tensor]]
    ) -> tuple[NDArray[np.int64], list[Tensor]]:
        """Each word's row, and one table for each of the results of `compute`."""
        types = dict.fromkeys(words)
        with self._lock:
            new = [word for word in types if word not in self._rows]
            if self._tables and len(self._rows) + len(new) > len(self._tables[0]):
                self._rows, self._tables, new = {}, [], list(types)
            if new:
                self._add(new, compute(new))
            return np.fromiter(map(self._rows.__getitem__, words), np.int64), self._tables

    def _add(self, words: list[str], computed: Sequence[Tensor]) -> None:
        start, size = len(self._rows), max(_ROWS, len(words))
        # Memory is taken only as rows are written.
        self._tables = self._tables or [
            torch.from_numpy(np.empty((size, part.shape[1]), np.float32)).to(part.device)
            for part in computed
        ]
        for table, part in zip(self._tables, computed, strict=True):
            table[start : start + len(words)] = part
        self._rows.update(zip(words, range(start, start + len(words)), strict=True))
