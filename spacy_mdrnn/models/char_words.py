"""From words to their vectors, through `CharEmbed`."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.vocab import Vocab
from torch import Tensor

from ..nn.char_embed import CharEmbed
from ..nn.word_embed import CHAR_ROWS
from .embedder import Embedder, normalised
from .static_vectors import describe, look_up_as_written

_HALF_WORD = 10  # of a longer word, the network reads so many characters from each end


@dataclass(frozen=True, kw_only=True)
class CharEmbedding:
    module: Callable[..., CharEmbed]

    def collect(self, counts: Counter[str], vocab: Vocab) -> dict[str, Any]:
        return {"vectors": describe(vocab.vectors)}

    def build(self, collected: dict[str, Any]) -> Embedder:
        vectors = collected["vectors"]
        module = self.module(static_width=vectors["width"] if vectors else 0)
        return _CharEmbedder(module, vectors)


class _CharEmbedder(Embedder):
    def _compute(self, words: list[str], vocab: Vocab) -> Tensor:
        chars = np.zeros((len(words), 2 * _HALF_WORD), dtype=np.int64)
        for row, word in zip(chars, map(normalised, words), strict=True):
            ends = word[:_HALF_WORD] + word[_HALF_WORD:][-_HALF_WORD:]
            row[: len(ends)] = [1 + ord(char) % (CHAR_ROWS - 1) for char in ends]
        static = (
            look_up_as_written(vocab.vectors, words)
            if self._check
            else np.zeros((len(words), 0), "f")
        )
        return self.module(*map(self._on_device, (chars[:, chars.any(axis=0)], static)))
