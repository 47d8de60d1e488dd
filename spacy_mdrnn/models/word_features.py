"""From words to their vectors, through `WordEmbed`."""

import random
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from spacy.lang.lex_attrs import word_shape
from spacy.vocab import Vocab
from torch import Tensor

from ..nn.word_embed import CHAR_ROWS, SHAPE_ROWS, SUFFIX_ROWS, WordEmbed, WordFeatures
from .embedder import Embedder, frequent_keys, normalised
from .static_vectors import describe, look_up, static_width

_HALF_WORD = 8  # of a longer word, the network reads so many characters from each end
_PAD, _WORD_START, _WORD_END, _FIRST_CHAR = range(4)


@dataclass(frozen=True, kw_only=True)
class WordEmbedding:
    module: Callable[..., WordEmbed]
    max_words: int
    use_vectors: bool
    lower_case: float
    upper_case: float

    def collect(self, counts: Counter[str], vocab: Vocab) -> dict[str, Any]:
        return {
            "words": frequent_keys(counts, self.max_words),
            "vectors": describe(vocab.vectors) if self.use_vectors else None,
        }

    def build(self, collected: dict[str, Any]) -> Embedder:
        return _WordEmbedder(self, collected)


class _WordEmbedder(Embedder):
    def __init__(self, embedding: WordEmbedding, collected: dict[str, Any]) -> None:
        module = embedding.module(
            n_words=len(collected["words"]),
            static_width=static_width(collected["vectors"]),
        )
        super().__init__(module, collected["vectors"])
        self._embedding = embedding
        self._rows = {word: row for row, word in enumerate(collected["words"], 1)}

    def _compute(self, words: list[str], vocab: Vocab) -> Tensor:
        keys, shapes, suffixes, spelled = zip(*map(_spelling, words), strict=True)
        chars = np.frombuffer(b"".join(spelled), dtype=np.int16).reshape(len(words), -1)
        static = (
            look_up(vocab.vectors, words) if self._check else np.zeros((len(words), 0), "f")
        )
        arrays = [
            np.array([self._rows.get(key, 0) for key in keys]),
            np.array(shapes),
            np.array(suffixes),
            chars[:, chars.any(axis=0)].astype(np.int64),
            static,
        ]
        return self.module(WordFeatures(*map(self._on_device, arrays)))

    def _augment(self, words: list[str]) -> list[str]:
        """Now and then take the capitals away, so that the model can do without them."""
        draw = random.random()
        if draw < self._embedding.lower_case:
            return [word.lower() for word in words]
        if draw >= 1 - self._embedding.upper_case:
            return [word.upper() for word in words]
        return words


@lru_cache(maxsize=2**16)
def _spelling(word: str) -> tuple[str, int, int, bytes]:
    """A word's vocabulary key, shape row, suffix row and padded character rows."""
    word = normalised(word)
    key = word.lower()
    ends = word if len(word) <= 2 * _HALF_WORD else word[:_HALF_WORD] + word[-_HALF_WORD:]
    rows = [_FIRST_CHAR + ord(char) % (CHAR_ROWS - _FIRST_CHAR) for char in ends]
    padding = [_PAD] * (2 * _HALF_WORD - len(rows))
    return (
        key,
        zlib.crc32(word_shape(word).encode()) % SHAPE_ROWS,
        zlib.crc32(key[-3:].encode()) % SUFFIX_ROWS,
        np.array([_WORD_START, *rows, _WORD_END, *padding], dtype=np.int16).tobytes(),
    )
