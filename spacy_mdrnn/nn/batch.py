"""The record that passes between the stages of a network."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ..spans.records import Scored

# For each segment of a batch, the spans found in it.
Found = list[list[Scored]]


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Padded segments. Each stage reads what it needs, and padding may hold anything."""

    lengths: Tensor  # (batch,), always on the CPU
    words: Tensor  # (batch, tokens, width); 0 wide without an embedding
    contextual: Tensor  # (batch, tokens, width); 0 wide without a tok2vec
    states: Tensor  # (batch, tokens, width); 0 wide before the encoder

    @property
    def mask(self) -> Tensor:
        """(batch, tokens): true for words, false for padding."""
        mask = torch.arange(self.words.shape[1]) < self.lengths[:, None]
        return mask.to(self.words.device)


@dataclass(frozen=True, kw_only=True)
class Sizes:
    """What the stages can only know once the data, or the saved model, is there."""

    words: int
    contextual: int
    states: int
    labels: int
