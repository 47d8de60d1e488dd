"""What every embed stage shares: a vector for each word type, computed once."""

import re
import unicodedata
from collections import Counter
from itertools import chain, count
from typing import Any, Protocol, runtime_checkable

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.vocab import Vocab
from torch import Tensor

from .static_vectors import VectorCheck

_CACHED_WORDS = 50_000
_MIN_COUNT = 2
# Corpora and users' texts differ in these, and mean the same.
_PLAIN_MARKS = str.maketrans("‘’“”", "''\"\"")
_DIGIT = re.compile(r"\d")


def plain(word: str) -> str:
    return unicodedata.normalize("NFC", word).translate(_PLAIN_MARKS)


def normalised(word: str) -> str:
    """Also with every digit as 0."""
    return word if word.isascii() and word.isalpha() else _DIGIT.sub("0", plain(word))


def word_key(word: str) -> str:
    return normalised(word).lower()


def frequent_keys(counts: Counter[str], limit: int) -> list[str]:
    """The vocabulary. Words that occur once stay out, and teach what unknown words are."""
    keys: Counter[str] = Counter()
    for word, n in counts.items():
        keys[word_key(word)] += n
    return [key for key, n in keys.most_common(limit) if n >= _MIN_COUNT]


class Embedder:
    """Feeds a module that has a `width`, gives types their vectors, and can `spread` them."""

    def __init__(self, module: Any, vectors: dict[str, Any] | None = None) -> None:
        self.module = module
        self._parameter = next(module.parameters())  # it moves with the module
        self._check = None if vectors is None else VectorCheck(vectors)
        self._cache: dict[str, bytes] = {}

    def __call__(self, segments: list[list[str]], vocab: Vocab) -> Tensor:
        """(batch, tokens, width)."""
        if self._check:
            self._check(vocab.vectors)
        training = self.module.training
        words = list(chain(*(map(self._augment, segments) if training else segments)))
        index = dict(zip(dict.fromkeys(words), count()))
        lengths = np.fromiter(map(len, segments), np.int64)[:, None]
        types = np.zeros((len(segments), lengths.max()), dtype=np.int64)
        types[np.arange(types.shape[1]) < lengths] = list(map(index.__getitem__, words))
        vectors = (self._compute if training else self._recall)(list(index), vocab)
        return self.module.spread(vectors, self._on_device(types))

    def forget(self) -> None:
        """To be called whenever the weights change."""
        self._cache = {}

    def _compute(self, words: list[str], vocab: Vocab) -> Tensor:
        """(types, width)."""
        raise NotImplementedError

    def _augment(self, words: list[str]) -> list[str]:
        return words

    def _recall(self, words: list[str], vocab: Vocab) -> Tensor:
        if len(self._cache) > _CACHED_WORDS:
            self.forget()
        # A cache is replaced, never emptied, so other threads cannot take entries away.
        cache = self._cache
        if new := [word for word in words if word not in cache]:
            computed = self._compute(new, vocab).cpu().numpy()
            cache.update(zip(new, map(np.ndarray.tobytes, computed), strict=True))
        rows = np.frombuffer(bytearray().join([cache[word] for word in words]), np.float32)
        return self._on_device(rows.reshape(len(words), -1))

    def _on_device(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self._parameter.device)


@runtime_checkable
class Embedding(Protocol):
    """The embed stage as the config gives it, before it has seen any data."""

    def collect(self, counts: Counter[str], vocab: Vocab) -> dict[str, Any]:
        """What is learned from the training words, and saved with the model."""

    def build(self, collected: dict[str, Any]) -> Embedder: ...
