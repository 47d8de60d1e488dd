"""From words to their vectors, through `WordEmbed`."""

import random
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.lang.lex_attrs import word_shape
from spacy.vocab import Vocab
from torch import Tensor

from ..nn.word_embed import CHAR_ROWS, SHAPE_ROWS, SUFFIX_ROWS, WordEmbed, WordFeatures
from .static_vectors import VectorCheck, describe, look_up, static_width

_HALF_WORD = 8  # of a longer word, the network reads so many characters from each end
_PAD, _WORD_START, _WORD_END, _FIRST_CHAR = range(4)
_MIN_COUNT = 2
_CACHED_WORDS = 50_000
# Corpora and users' texts differ in these, and mean the same.
_PLAIN_MARKS = str.maketrans("‘’“”", "''\"\"")


@dataclass(frozen=True, kw_only=True)
class WordEmbedding:
    """The embed stage as the config gives it, before it has seen any data."""

    module: Callable[..., WordEmbed]
    max_words: int
    use_vectors: bool
    lower_case: float
    upper_case: float

    def collect(self, counts: Counter[str], vocab: Vocab) -> dict[str, Any]:
        """What is learned from the training words, and saved with the model."""
        keys: Counter[str] = Counter()
        for word, count in counts.items():
            keys[_spelling(word)[0]] += count
        return {
            "words": [w for w, n in keys.most_common(self.max_words) if n >= _MIN_COUNT],
            "vectors": describe(vocab.vectors) if self.use_vectors else None,
        }

    def build(self, collected: dict[str, Any]) -> "Embedder":
        return Embedder(self, collected)


class Embedder:
    """Gives words their vectors, computing each word type once."""

    def __init__(self, embedding: WordEmbedding, collected: dict[str, Any]) -> None:
        self.module = embedding.module(
            n_words=len(collected["words"]),
            static_width=static_width(collected["vectors"]),
        )
        self._embedding = embedding
        self._rows = {word: row for row, word in enumerate(collected["words"], 1)}
        self._check = collected["vectors"] and VectorCheck(collected["vectors"])
        self._cache: dict[str, bytes] = {}

    def __call__(self, segments: list[list[str]], vocab: Vocab) -> Tensor:
        """(batch, tokens, width)."""
        if self._check:
            self._check(vocab.vectors)
        training = self.module.training
        index: dict[str, int] = {}
        types = np.zeros((len(segments), max(map(len, segments))), dtype=np.int64)
        for row, words in zip(types, segments, strict=True):
            recased = self._recase(words) if training else words
            row[: len(words)] = [index.setdefault(word, len(index)) for word in recased]
        vectors = (self._compute if training else self._recall)(list(index), vocab)
        return self.module.spread(vectors, self._on_device(types))

    def forget(self) -> None:
        """To be called whenever the weights change."""
        self._cache = {}

    def _recall(self, words: list[str], vocab: Vocab) -> Tensor:
        if len(self._cache) > _CACHED_WORDS:
            self.forget()
        # A cache is replaced, never emptied, so other threads cannot take entries away.
        cache = self._cache
        if new := [word for word in words if word not in cache]:
            computed = self._compute(new, vocab).cpu().numpy()
            cache.update(zip(new, map(bytes, computed), strict=True))
        rows = np.frombuffer(bytearray().join([cache[word] for word in words]), np.float32)
        return self._on_device(rows.reshape(len(words), -1))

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

    def _on_device(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self.module.project.weight.device)

    def _recase(self, words: list[str]) -> list[str]:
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
    word = unicodedata.normalize("NFC", word).translate(_PLAIN_MARKS)
    word = re.sub(r"\d", "0", word)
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
