"""MGEPN's word representation: a frozen vector, and a BiLSTM over the characters."""

import torch
from torch import Tensor, nn

from ...nn.lstm import TwoWayLSTM


class CharEmbed(nn.Module):
    def __init__(
        self,
        *,
        static_width: int,
        char_rows: int,
        char_width: int,
        hidden_width: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.char = nn.Embedding(char_rows, char_width)
        nn.init.normal_(self.char.weight, std=0.5)
        self.spell = TwoWayLSTM(char_width, hidden_width)
        self.dropout = nn.Dropout(dropout)
        self.width = static_width + self.spell.width

    def forward(self, chars: Tensor, static: Tensor) -> Tensor:
        """Gives (types, width) vectors, from (types, characters) rows, with 0 for padding."""
        spelled = self.spell.final(self.char(chars), (chars > 0).sum(dim=1))
        return torch.cat([static, spelled], dim=1)

    def spread(self, vectors: Tensor, types: Tensor) -> Tensor:
        return self.dropout(nn.functional.embedding(types, vectors))
