"""The encoder of the tuned models."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from .batch import Batch, Sizes
from .dropout import drop_features

_INITIALISERS: dict[str, Callable[[Tensor], Tensor]] = {
    "weight_ih_l0": nn.init.xavier_uniform_,
    "weight_hh_l0": nn.init.orthogonal_,
    "bias_ih_l0": nn.init.zeros_,
    "bias_hh_l0": nn.init.zeros_,
}


class BiLSTM(nn.Module):
    """Bidirectional LSTMs, residual after the first.

    Each direction is an LSTM of its own, and the backward one reads each segment reversed
    in place. Padding then comes last for both and reaches no word's state, as in a packed
    sequence, but torch can use its fused CPU kernel, which takes no packed input.
    """

    def __init__(
        self, sizes: Sizes, *, hidden_width: int, depth: int, dropout: float
    ) -> None:
        super().__init__()
        self.width = 2 * hidden_width
        self.dropout = dropout
        inputs = [sizes.inputs, *[self.width] * (depth - 1)]
        self.forwards = nn.ModuleList(nn.LSTM(width, hidden_width) for width in inputs)
        self.backwards = nn.ModuleList(nn.LSTM(width, hidden_width) for width in inputs)
        for name, parameter in self.named_parameters():
            for gate in parameter.data.chunk(4):
                _INITIALISERS[name.rpartition(".")[2]](gate)

    def forward(self, batch: Batch) -> Tensor:
        x = batch.inputs.transpose(0, 1).contiguous()
        tokens, rows, _ = x.shape
        mirrored = (batch.lengths - 1 - torch.arange(tokens)[:, None]) % tokens
        order = (mirrored * rows + torch.arange(rows)).flatten().to(x.device)

        def reverse(x: Tensor) -> Tensor:
            return x.flatten(0, 1).index_select(0, order).view(tokens, rows, -1)

        for depth, forwards in enumerate(self.forwards):
            backwards = self.backwards[depth]
            states = torch.cat([forwards(x)[0], reverse(backwards(reverse(x))[0])], dim=2)
            x = x + states if depth else states  # (tokens, batch, width)
            x = drop_features(x.transpose(0, 1), self.dropout, self.training).transpose(
                0, 1
            )
        return x.transpose(0, 1).contiguous()
