"""The record that passes between the stages of a network."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from .lstm import mirror
from .stages import Phase


@dataclass(frozen=True, kw_only=True)
class Batch:
    """Padded segments. Each stage reads what it needs, and padding may hold anything."""

    lengths: Tensor  # (batch,), always on the CPU
    words: Tensor  # (batch, tokens, width); 0 wide without an embedding
    contextual: Tensor  # (batch, tokens, width); 0 wide without a tok2vec
    features: Tensor  # (batch, tokens, width); 0 wide without binary features
    states: Tensor  # (batch, tokens, width); 0 wide before the encoder
    # Like `contextual`, if the decoder has a mix of its own.
    second_mix: Tensor | None = None
    phase: Phase = "joint"
    inner_weight: float = 1.0  # in the loss, of a mention that lies inside another
    with_runners_up: bool = False  # predict each extent's less likely labels too

    @property
    def decoder_contextual(self) -> Tensor:
        return self.contextual if self.second_mix is None else self.second_mix

    @property
    def inputs(self) -> Tensor:
        """The vectors that an encoder reads.

        The features come last, as they grow with the labels.
        """
        if not self.contextual.shape[2] and not self.features.shape[2]:
            return self.words
        return torch.cat([self.words, self.contextual, self.features], dim=2)

    @property
    def mask(self) -> Tensor:
        """(batch, tokens): true for words, false for padding."""
        mask = np.arange(self.words.shape[1]) < self.lengths.numpy()[:, None]
        return torch.from_numpy(mask).to(self.words.device)

    def reverse(self, x: Tensor) -> Tensor:
        """Gives each segment of a (batch, tokens, width) tensor backwards, its padding still
        last.
        """
        rows, tokens, _ = x.shape
        positions = mirror(self.lengths, tokens) + tokens * np.arange(rows)
        order = torch.from_numpy(positions.T.ravel()).to(x.device)
        return x.flatten(0, 1).index_select(0, order).view(rows, tokens, -1)
