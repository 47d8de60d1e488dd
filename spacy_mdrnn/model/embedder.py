"""What every embed stage shares: from words to the arrays that its module reads."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

from numpy.typing import NDArray
from spacy.vocab import Vocab

from ..nn.stages import Embed
from .static_vectors import VectorCheck

_MIN_COUNT = 2
# Corpora and users' texts differ in these, and mean the same.
_PLAIN_MARKS = str.maketrans("‘’“”", "''\"\"")
_ZEROS = str.maketrans("123456789", "0" * 9)
_DIGIT = re.compile(r"\d")


def plain(word: str) -> str:
    return unicodedata.normalize("NFC", word).translate(_PLAIN_MARKS)


def normalised(word: str) -> str:
    """Gives the plain word, with every digit as 0."""
    if word.isascii():
        return word if word.isalpha() else word.translate(_ZEROS)
    return _DIGIT.sub("0", plain(word))


def word_key(word: str) -> str:
    return normalised(word).lower()


def frequent_keys(counts: Counter[str], limit: int) -> list[str]:
    """Gives the vocabulary. Words that occur once stay out, and teach what unknown words are."""
    keys: Counter[str] = Counter()
    for word, n in counts.items():
        keys[word_key(word)] += n
    return [key for key, n in keys.most_common(limit) if n >= _MIN_COUNT]


class Embedder:
    """An embed stage that has seen the data. It needs no torch until `make_module` is called."""

    def __init__(self, vectors: dict[str, Any] | None = None) -> None:
        """`vectors` describes the pipeline's word vectors, if the stage reads them."""
        self._check = None if vectors is None else VectorCheck(vectors)

    def make_module(self) -> Embed:
        raise NotImplementedError

    def check_vectors(self, vocab: Vocab) -> None:
        """Raises an error if the pipeline has other vectors than those of training."""
        if self._check:
            self._check(vocab.vectors)

    def note_vectors(self, vocab: Vocab) -> None:
        """On loading, before any other component can have merged tokens."""
        if self._check:
            self._check.passes(vocab.vectors)

    def is_known(self, word: str, vocab: Vocab) -> bool:
        """Whether it has a vector for the whole word."""
        return False

    def features(self, words: list[str], vocab: Vocab) -> Sequence[NDArray[Any]]:
        """Gives the arguments for which the module gives a (words, width) array."""
        raise NotImplementedError

    def augment(self, words: list[str]) -> list[str]:
        """Gives a segment's words as training shows them."""
        return words


@runtime_checkable
class Embedding(Protocol):
    """The embed stage as the config gives it, before it has seen any data."""

    def collect(self, counts: Counter[str], vocab: Vocab) -> dict[str, Any]:
        """Gives what is learned from the training words, and saved with the model."""

    def build(self, collected: dict[str, Any]) -> Embedder: ...
