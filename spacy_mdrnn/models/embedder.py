"""What every embed stage shares: a vector for each word type, computed once."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from itertools import chain, count
from typing import Any, Protocol, runtime_checkable

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.vocab import Vocab
from torch import Tensor

from ..nn.stepped_lstm import Projected
from .static_vectors import VectorCheck
from .word_cache import WordCache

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
        self._cache = WordCache()

    def __call__(
        self,
        segments: list[list[str]],
        vocab: Vocab,
        project: Callable[[Tensor], Tensor] | None,
    ) -> tuple[Tensor, Projected | None]:
        """(batch, tokens, width). Prediction on a CPU also gives their cached projection."""
        if self._check:
            self._check(vocab.vectors)

        def compute(words: list[str]) -> list[Tensor]:
            vectors = self._compute(words, vocab)
            return [vectors, project(vectors)] if project and vectors.is_cpu else [vectors]

        if self.module.training:
            words = list(chain(*map(self._augment, segments)))
            index = dict(zip(dict.fromkeys(words), count()))
            rows = np.fromiter(map(index.__getitem__, words), np.int64)
            tables = [self._compute(list(index), vocab)]
        else:
            rows, tables = self._cache.look_up(list(chain(*segments)), compute)
        lengths = np.fromiter(map(len, segments), np.int64)[:, None]
        padded = np.zeros((len(segments), lengths.max()), dtype=np.int64)
        padded[np.arange(padded.shape[1]) < lengths] = rows
        types = self._on_device(padded)
        projected = Projected(tables[1], types) if tables[1:] else None
        return self.module.spread(tables[0], types), projected

    def note_vectors(self, vocab: Vocab) -> None:
        """On loading, before any other component can have merged tokens."""
        if self._check:
            self._check.passes(vocab.vectors)

    def forget(self) -> None:
        """To be called whenever the weights change."""
        self._cache = WordCache()

    def _compute(self, words: list[str], vocab: Vocab) -> Tensor:
        """(types, width)."""
        raise NotImplementedError

    def _augment(self, words: list[str]) -> list[str]:
        return words

    def _on_device(self, array: NDArray[Any]) -> Tensor:
        return torch.from_numpy(array).to(self._parameter.device)


@runtime_checkable
class Embedding(Protocol):
    """The embed stage as the config gives it, before it has seen any data."""

    def collect(self, counts: Counter[str], vocab: Vocab) -> dict[str, Any]:
        """What is learned from the training words, and saved with the model."""

    def build(self, collected: dict[str, Any]) -> Embedder: ...
