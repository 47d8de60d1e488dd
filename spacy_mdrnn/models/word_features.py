"""From words to the tensors that `WordEmbed` reads."""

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
from spacy.lang.lex_attrs import word_shape
from spacy.vocab import Vocab

from ..nn.word_embed import CHAR_ROWS, SHAPE_ROWS, SUFFIX_ROWS, WordEmbed, WordFeatures
from .static_vectors import VectorCheck, describe, look_up, static_width

_HALF_WORD = 8  # of a longer word, the network reads so many characters from each end
_PAD, _WORD_START, _WORD_END, _FIRST_CHAR = range(4)
_MIN_COUNT = 2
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

    def build(self, collected: dict[str, Any]) -> tuple["Featurizer", WordEmbed]:
        module = self.module(
            n_words=len(collected["words"]),
            static_width=static_width(collected["vectors"]),
        )
        return Featurizer(self, collected), module


class Featurizer:
    def __init__(self, embedding: WordEmbedding, collected: dict[str, Any]) -> None:
        self._embedding = embedding
        self._rows = {word: row for row, word in enumerate(collected["words"], 1)}
        self._check = collected["vectors"] and VectorCheck(collected["vectors"])

    def __call__(
        self, segments: list[list[str]], vocab: Vocab, device: torch.device, training: bool
    ) -> WordFeatures:
        index: dict[str, int] = {}
        types = np.zeros((len(segments), max(map(len, segments))), dtype=np.int64)
        for row, words in zip(types, segments, strict=True):
            recased = self._recase(words) if training else words
            row[: len(words)] = [index.setdefault(word, len(index)) for word in recased]
        keys, shapes, suffixes, spelled = zip(*map(_spelling, index), strict=True)
        chars = np.frombuffer(b"".join(spelled), dtype=np.int16).reshape(len(index), -1)
        if self._check:
            self._check(vocab.vectors)
            static = look_up(vocab.vectors, list(index))
        else:
            static = np.zeros((len(index), 0), dtype=np.float32)
        return WordFeatures(
            types=torch.from_numpy(types).to(device),
            word=torch.tensor([self._rows.get(key, 0) for key in keys], device=device),
            shape=torch.tensor(shapes, device=device),
            suffix=torch.tensor(suffixes, device=device),
            chars=torch.from_numpy(chars[:, chars.any(axis=0)].astype(np.int64)).to(device),
            static=torch.from_numpy(static).to(device),
        )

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
