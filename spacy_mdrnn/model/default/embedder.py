"""From words to their vectors, through `WordEmbed`."""

import random
import string
import zlib
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.lang.lex_attrs import word_shape
from spacy.vocab import Vocab

from ...engine.word_cache import WordTypes
from ...errors import InputError
from ...nn.stages import Embed
from ..carried_vectors import compress
from ..embedder import Embedder, frequent_keys, normalised
from ..static_vectors import describe, find_casings, mix_casings, static_width

_SHAPE_ROWS, _SUFFIX_ROWS, CHAR_ROWS = 1024, 4096, 512
_HALF_WORD = 8  # of a longer word, the network reads so many characters from each end
_WORD_START, _WORD_END, _FIRST_CHAR = 1, 2, 3
# spaCy's word_shape is slow, and this leaves few patterns for it to work on.
_SAME_SHAPE = str.maketrans(string.ascii_letters, "x" * 26 + "X" * 26)


@dataclass(frozen=True, kw_only=True)
class WordEmbedConfig:
    width: int
    hidden_width: int
    word_width: int
    char_width: int
    max_words: int
    use_vectors: bool
    # The room for word vectors inside the component. None reads the pipeline's instead.
    vector_megabytes: float | None
    dropout: float
    word_dropout: float
    vector_dropout: float
    token_dropout: float
    lower_case: float
    upper_case: float

    def __post_init__(self) -> None:
        if self.vector_megabytes is not None and self.vector_megabytes <= 0:
            raise InputError(
                f"vector_megabytes must be positive, not {self.vector_megabytes}."
            )

    def collect(self, counts: Counter[str], vocab: Vocab) -> dict[str, Any]:
        collected = {"words": frequent_keys(counts, self.max_words), "vectors": None}
        if not self.use_vectors:
            return collected
        if self.vector_megabytes is None:
            return {**collected, "vectors": describe(vocab.vectors)}
        return {**collected, "carried": compress(vocab.vectors, self.vector_megabytes)}

    def build(self, collected: dict[str, Any]) -> Embedder:
        return WordEmbedder(self, collected)


class WordEmbedder(Embedder):
    def __init__(self, config: WordEmbedConfig, collected: dict[str, Any]) -> None:
        super().__init__(collected["vectors"])
        self._config, self._carried = config, collected.get("carried")
        self._vectors = self._carried.description if self._carried else collected["vectors"]
        self._rows = {word: row for row, word in enumerate(collected["words"], 1)}

    def make_module(self) -> Embed:
        from .word_embed import WordEmbed

        return WordEmbed(
            width=self._config.width,
            hidden_width=self._config.hidden_width,
            word_width=self._config.word_width,
            char_width=self._config.char_width,
            dropout=self._config.dropout,
            word_dropout=self._config.word_dropout,
            vector_dropout=self._config.vector_dropout,
            token_dropout=self._config.token_dropout,
            n_words=len(self._rows),
            shape_rows=_SHAPE_ROWS,
            suffix_rows=_SUFFIX_ROWS,
            char_rows=CHAR_ROWS,
            static_width=static_width(self._vectors),
        )

    def look_up(self, words: list[str], vocab: Vocab) -> WordTypes:
        """The engine goes on from here, as `features` does for torch."""
        spellings = list(map(normalised, words))
        keys = list(map(str.lower, spellings))
        rows = [
            [self._rows.get(key, 0) for key in keys],
            [_shape_row(word.translate(_SAME_SHAPE)) for word in spellings],
            [zlib.crc32(key[-3:].encode()) % _SUFFIX_ROWS for key in keys],
        ]
        vectors = vocab.vectors if self._check else self._carried
        return WordTypes(spellings, np.array(rows, np.int64), *find_casings(vectors, words))

    def is_known(self, word: str, vocab: Vocab) -> bool:
        _, rows, _, found = self.look_up([word], vocab)
        return bool(rows[0, 0] or found.any())

    def features(self, words: list[str], vocab: Vocab) -> list[NDArray[Any]]:
        spellings, rows, casings, found = self.look_up(words, vocab)
        return [*rows, *_characters(spellings), mix_casings(casings, found)]

    def augment(self, words: list[str]) -> list[str]:
        """Now and then take the capitals away, so that the model can do without them."""
        draw = random.random()
        if draw < self._config.lower_case:
            return [word.lower() for word in words]
        if draw >= 1 - self._config.upper_case:
            return [word.upper() for word in words]
        return words


def _characters(words: list[str]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Gives the `windows` and `starts` of `WordEmbed`. Beyond each end of a word stands a mark."""
    ends = [
        word if len(word) <= 2 * _HALF_WORD else word[:_HALF_WORD] + word[-_HALF_WORD:]
        for word in words
    ]
    bounds = np.fromiter(accumulate(map(len, ends), initial=0), np.int64)
    codes = np.frombuffer("".join(ends).encode("utf-32-le"), "<u4")
    rows = _FIRST_CHAR + codes % (CHAR_ROWS - _FIRST_CHAR)
    windows = np.empty((len(rows), 3), np.int64)
    windows[1:, 0], windows[:, 1], windows[:-1, 2] = rows[:-1], rows, rows[1:]
    windows[bounds[:-1], 0], windows[bounds[1:] - 1, 2] = _WORD_START, _WORD_END
    return windows, bounds[:-1]


@lru_cache(maxsize=2**12)
def _shape_row(pattern: str) -> int:
    return zlib.crc32(word_shape(pattern).encode()) % _SHAPE_ROWS
