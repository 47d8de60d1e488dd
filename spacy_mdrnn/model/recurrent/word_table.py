"""From words to their vectors, through `TableEmbed`."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.vocab import Vocab

from ...nn.stages import Embed
from ..embedder import Embedder, frequent_keys, word_key
from ..static_vectors import describe, look_up_first


@dataclass(frozen=True, kw_only=True)
class WordTable:
    width: int
    max_words: int
    use_vectors: bool
    trainable: bool
    dropout: float
    word_dropout: float
    vector_dropout: float

    def collect(self, counts: Counter[str], vocab: Vocab) -> dict[str, Any]:
        vectors = describe(vocab.vectors) if self.use_vectors else None
        has_rows = self.trainable or vectors is None
        words = frequent_keys(counts, self.max_words) if has_rows else []
        return {"words": words, "vectors": vectors}

    def build(self, collected: dict[str, Any]) -> Embedder:
        return _TableEmbedder(self, collected["words"], collected["vectors"])


class _TableEmbedder(Embedder):
    def __init__(
        self, settings: WordTable, words: list[str], vectors: dict[str, Any] | None
    ) -> None:
        super().__init__(vectors)
        self._settings = settings
        self._width = settings.width if vectors is None else vectors["width"]
        self._rows = {word: row for row, word in enumerate(words, 1)}

    def make_module(self) -> Embed:
        from .table_embed import TableEmbed

        return TableEmbed(
            width=self._width,
            n_words=len(self._rows),
            at_random=self._check is None,
            trainable=self._settings.trainable,
            dropout=self._settings.dropout,
            word_dropout=self._settings.word_dropout,
            vector_dropout=self._settings.vector_dropout,
        )

    def features(self, words: list[str], vocab: Vocab) -> list[NDArray[Any]]:
        rows = np.array([self._rows.get(word_key(word), 0) for word in words])
        if self._check:
            static = look_up_first(vocab.vectors, words)
        else:
            static = np.zeros((len(words), self._width), dtype=np.float32)
        return [rows, static]
