"""From words to the sums of their hashed lexical features, through `HashEmbed`."""

import zlib
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from spacy.lang.lex_attrs import word_shape
from spacy.vocab import Vocab
from torch import Tensor

from ..nn.table_embed import HashEmbed
from .embedder import Embedder, normalised

_AFFIX_LENGTHS = (1, 2, 3, 4)


@dataclass(frozen=True, kw_only=True)
class HashedWords:
    width: int
    rows: int
    dropout: float

    def collect(self, counts: Counter[str], vocab: Vocab) -> dict[str, Any]:
        return {}

    def build(self, collected: dict[str, Any]) -> Embedder:
        return _HashEmbedder(
            HashEmbed(width=self.width, rows=self.rows, dropout=self.dropout)
        )


class _HashEmbedder(Embedder):
    def _compute(self, words: list[str], vocab: Vocab) -> Tensor:
        hashes = np.array([_hashes(word) for word in words], dtype=np.int64)
        return self.module(self._on_device(hashes % len(self.module.table)))


@lru_cache(maxsize=2**16)
def _hashes(word: str) -> tuple[int, ...]:
    word = normalised(word)
    key = word.lower()
    affixes = [affix for n in _AFFIX_LENGTHS for affix in (key[:n], key[-n:])]
    values = [word, key, word_shape(word), *affixes]
    return tuple(zlib.crc32(f"{n} {value}".encode()) for n, value in enumerate(values))
