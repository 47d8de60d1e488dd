"""Embeddings that are plain look-ups: the recurrent paper's table, and hashed features."""

import torch
from torch import Tensor, nn


class TableEmbed(nn.Module):
    """A word's vector is its static one, plus what training has added to it.

    That equals training a copy of the static vectors, but a word that training never met
    keeps its own, and the model need not store them all.
    """

    def __init__(
        self,
        *,
        width: int,
        n_words: int,
        at_random: bool,
        trainable: bool,
        dropout: float,
        word_dropout: float,
        vector_dropout: float,
    ) -> None:
        super().__init__()
        self.width = width
        self.dropout = nn.Dropout(dropout)
        self.word_dropout, self.vector_dropout = word_dropout, vector_dropout
        self.word = nn.Embedding(n_words + 1, width, padding_idx=0)
        self.unknown = nn.Parameter(torch.zeros(width))  # stands in for a static vector
        nn.init.normal_(self.word.weight[1:], std=0.1 if at_random else 0.0)
        self.requires_grad_(trainable)

    def forward(self, word: Tensor, static: Tensor) -> Tensor:
        """Gives (types, width) vectors, from rows (0 for none) and static vectors (zeros for
        none).
        """
        has_static = static.any(dim=1)
        if self.training:
            draws = torch.rand(2, len(word), device=word.device)
            unseen = has_static & (draws[0] < self.word_dropout)
            unknown = draws[1] < self.vector_dropout
            word, has_static = word * ~(unseen | unknown), has_static & ~unknown
        return torch.where(has_static[:, None], static, self.unknown) + self.word(word)

    def spread(self, vectors: Tensor, types: Tensor) -> Tensor:
        return self.dropout(nn.functional.embedding(types, vectors))


class HashEmbed(nn.Module):
    """The sum of one row for each of a word's features, and so linear in them."""

    def __init__(self, *, width: int, rows: int, dropout: float) -> None:
        super().__init__()
        self.width = width
        self.dropout = nn.Dropout(dropout)
        # A row that training never reaches adds nothing.
        self.table = nn.Parameter(torch.zeros(rows, width))

    def forward(self, features: Tensor) -> Tensor:
        """Gives (types, width) vectors, from (types, features) rows."""
        weights = self.dropout(self.table.new_ones(features.shape))
        return nn.functional.embedding_bag(
            features, self.table, mode="sum", per_sample_weights=weights
        )

    def spread(self, vectors: Tensor, types: Tensor) -> Tensor:
        return nn.functional.embedding(types, vectors)
