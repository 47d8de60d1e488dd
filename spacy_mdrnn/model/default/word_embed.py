"""A vector for each word type, from its spelling and its static vector."""

import torch
from torch import Tensor, nn

from ...nn.dropout import drop_tokens

_AFFIX_WIDTH = 24
_CHAR_WINDOW = 3
_RMS = 0.6  # of a word's vector, at the start of training


class WordEmbed(nn.Module):
    def __init__(
        self,
        *,
        width: int,
        hidden_width: int,
        n_words: int,
        shape_rows: int,
        suffix_rows: int,
        char_rows: int,
        static_width: int,
        word_width: int,
        char_width: int,
        dropout: float,
        word_dropout: float,
        vector_dropout: float,
        token_dropout: float,
    ) -> None:
        super().__init__()
        self.width = width
        self.word_dropout = word_dropout
        self.vector_dropout = vector_dropout
        self.token_dropout = token_dropout
        self.word = nn.Embedding(n_words + 1, word_width)
        self.shape = nn.Embedding(shape_rows, _AFFIX_WIDTH)
        self.suffix = nn.Embedding(suffix_rows, _AFFIX_WIDTH)
        self.char = nn.Embedding(char_rows, _AFFIX_WIDTH, padding_idx=0)
        self.char_filters = nn.Linear(_CHAR_WINDOW * _AFFIX_WIDTH, char_width)
        self.dropout = nn.Dropout(dropout)
        self.project = nn.Linear(
            static_width + word_width + 2 * _AFFIX_WIDTH + char_width, width
        )
        # Depth costs little here, as prediction computes it once for each word type.
        self.refine = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, hidden_width),
            nn.GELU(),
            nn.Dropout(dropout),
            nn.Linear(hidden_width, width),
        )
        self.norm = nn.LayerNorm(width)
        # A row that training never reaches should add little noise.
        for table in (self.word, self.shape, self.suffix):
            nn.init.normal_(table.weight, std=0.1)

    def forward(
        self,
        word: Tensor,
        shape: Tensor,
        suffix: Tensor,
        windows: Tensor,
        starts: Tensor,
        static: Tensor,
    ) -> Tensor:
        """Gives (types, width) vectors.

        word, shape, suffix: (types,) rows of those tables. Word 0 is any unknown one.
        windows: (characters, 3), each character of each type between its neighbours.
        starts: (types,), each type's first window.
        static: (types, static_width).
        """
        if self.training:
            # Some words play unknown, to the vocabulary or to the vectors as well.
            draws = torch.rand(2, len(word), device=word.device)
            has_vector = draws[0] >= self.vector_dropout
            word = word * (has_vector & (draws[1] >= self.word_dropout))
            static = static * has_vector[:, None]
        parts = [
            static,
            self.word(word),
            self.shape(shape),
            self.suffix(suffix),
            self._spell(windows, starts),
        ]
        x = self.project(self.dropout(torch.cat(parts, dim=1)))
        return self.norm(x + self.refine(x)) * _RMS

    def spread(self, vectors: Tensor, types: Tensor) -> Tensor:
        """Gives (batch, tokens, width) vectors, from each token's row in `vectors`."""
        tokens = torch.embedding(vectors, types)
        return drop_tokens(tokens, self.token_dropout, self.training)

    def _spell(self, windows: Tensor, starts: Tensor) -> Tensor:
        """Gives a convolution over the characters, max-pooled."""
        filtered = self.char_filters(self.char(windows).flatten(1))
        rows = torch.arange(len(filtered), device=windows.device)
        return nn.functional.embedding_bag(rows, filtered, starts, mode="max")
