"""From words to the sums of their hashed lexical features, through `HashEmbed`."""

import zlib
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.lang.lex_attrs import word_shape
from spacy.vocab import Vocab

from ...nn.stages import Embed
from ..embedder import Embedder, normalised

_AFFIX_LENGTHS = (1, 2, 3, 4)


@dataclass(frozen=True, kw_only=True)
class HashedWords:
    width: int
    rows: int
    dropout: float

    def collect(self, counts: Counter[str], vocab: Vocab) -> dict[str, Any]:
        return {}

    def build(self, collected: dict[str, Any]) -> Embedder:
        return _HashEmbedder(self)


class _HashEmbedder(Embedder):
    def __init__(self, settings: HashedWords) -> None:
        super().__init__()
        self._settings = settings

    def make_module(self) -> Embed:
        from .table_embed import HashEmbed

        settings = self._settings
        return HashEmbed(width=settings.width, rows=settings.rows, dropout=settings.dropout)

    def features(self, words: list[str], vocab: Vocab) -> list[NDArray[Any]]:
        hashes = np.array([_hashes(word) for word in words], dtype=np.int64)
        return [hashes % self._settings.rows]


@lru_cache(maxsize=2**16)
def _hashes(word: str) -> tuple[int, ...]:
    word = normalised(word)
    key = word.lower()
    affixes = [affix for n in _AFFIX_LENGTHS for affix in (key[:n], key[-n:])]
    values = [word, key, word_shape(word), *affixes]
    return tuple(zlib.crc32(f"{n} {value}".encode()) for n, value in enumerate(values))
