"""From words to their vectors, through `CharEmbed`."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.vocab import Vocab

from ...nn.stages import Embed
from ..default.embedder import CHAR_ROWS
from ..embedder import Embedder, normalised
from ..static_vectors import describe, look_up_as_written

_HALF_WORD = 10  # of a longer word, the network reads so many characters from each end


@dataclass(frozen=True, kw_only=True)
class CharEmbedConfig:
    char_width: int
    hidden_width: int
    dropout: float

    def collect(self, counts: Counter[str], vocab: Vocab) -> dict[str, Any]:
        return {"vectors": describe(vocab.vectors)}

    def build(self, collected: dict[str, Any]) -> Embedder:
        return _CharEmbedder(self, collected["vectors"])


class _CharEmbedder(Embedder):
    def __init__(self, config: CharEmbedConfig, vectors: dict[str, Any] | None) -> None:
        super().__init__(vectors)
        self._config, self._static_width = config, vectors["width"] if vectors else 0

    def make_module(self) -> Embed:
        from .char_embed import CharEmbed

        return CharEmbed(
            char_width=self._config.char_width,
            hidden_width=self._config.hidden_width,
            dropout=self._config.dropout,
            static_width=self._static_width,
            char_rows=CHAR_ROWS,
        )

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
