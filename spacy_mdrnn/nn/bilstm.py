"""The encoder of the tuned models."""

from typing import Any

import torch
from torch import Tensor, nn

from .batch import Batch, Sizes
from .dropout import drop_features
from .lstm import TwoWayLSTM


class BiLSTM(nn.Module):
    """Bidirectional LSTMs, residual after the first."""

    def __init__(
        self, sizes: Sizes, *, hidden_width: int, depth: int, dropout: float
    ) -> None:
        super().__init__()
        self.width = 2 * hidden_width
        self.dropout = dropout
        inputs = [sizes.inputs, *[self.width] * (depth - 1)]
        self.layers: Any = nn.ModuleList(
            TwoWayLSTM(width, hidden_width) for width in inputs
        )

    def project(self, words: Tensor) -> Tensor:
        return self.layers[0].stepped.project(words)

    def forward(self, batch: Batch) -> Tensor:
        x = batch.inputs
        is_fast = torch.is_inference_mode_enabled() and x.is_cpu
        for depth, layer in enumerate(self.layers):
            if is_fast:
                states = layer.stepped(x, batch.lengths, None if depth else batch.projected)
            else:
                states = layer(x, batch.lengths)
            x = drop_features(x + states if depth else states, self.dropout, self.training)
        return x.contiguous()
