"""From words to their vectors, through `CharEmbed`."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.vocab import Vocab

from .embedder import Embedder, normalised
from .recipe import Recipe
from .static_vectors import describe, look_up_as_written
from .word_features import CHAR_ROWS

_HALF_WORD = 10  # of a longer word, the network reads so many characters from each end


@dataclass(frozen=True, kw_only=True)
class CharEmbedding:
    module: Recipe

    def collect(self, counts: Counter[str], vocab: Vocab) -> dict[str, Any]:
        return {"vectors": describe(vocab.vectors)}

    def build(self, collected: dict[str, Any]) -> Embedder:
        vectors = collected["vectors"]
        width = vectors["width"] if vectors else 0
        make_module = partial(self.module, static_width=width, char_rows=CHAR_ROWS)
        return _CharEmbedder(make_module, vectors)


class _CharEmbedder(Embedder):
    def features(self, words: list[str], vocab: Vocab) -> list[NDArray[Any]]:
        chars = np.zeros((len(words), 2 * _HALF_WORD), dtype=np.int64)
        for row, word in zip(chars, map(normalised, words), strict=True):
            ends = word[:_HALF_WORD] + word[_HALF_WORD:][-_HALF_WORD:]
            row[: len(ends)] = [1 + ord(char) % (CHAR_ROWS - 1) for char in ends]
        static = (
            look_up_as_written(vocab.vectors, words)
            if self._check
            else np.zeros((len(words), 0), "f")
        )
        return [chars[:, chars.any(axis=0)], static]
