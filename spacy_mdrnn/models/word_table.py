"""From words to their vectors, through `TableEmbed`."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.vocab import Vocab

from .embedder import Embedder, frequent_keys, word_key
from .recipe import Recipe
from .static_vectors import describe, look_up_first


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
        words, vectors = collected["words"], collected["vectors"]
        recipe = Recipe(
            "recurrent.table_embed.TableEmbed",
            width=self.width if vectors is None else vectors["width"],
            n_words=len(words),
            at_random=vectors is None,
            trainable=self.trainable,
            dropout=self.dropout,
            word_dropout=self.word_dropout,
            vector_dropout=self.vector_dropout,
        )
        return _TableEmbedder(recipe, words, vectors)


class _TableEmbedder(Embedder):
    def __init__(
        self, recipe: Recipe, words: list[str], vectors: dict[str, Any] | None
    ) -> None:
        super().__init__(recipe, vectors)
        self._width = recipe.settings["width"]
        self._rows = {word: row for row, word in enumerate(words, 1)}

    def features(self, words: list[str], vocab: Vocab) -> list[NDArray[Any]]:
        rows = np.array([self._rows.get(word_key(word), 0) for word in words])
        if self._check:
            static = look_up_first(vocab.vectors, words)
        else:
            static = np.zeros((len(words), self._width), dtype=np.float32)
        return [rows, static]
