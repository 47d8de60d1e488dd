"""One bidirectional LSTM layer over padded sequences."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn


class TwoWayLSTM(nn.Module):
    """Each direction is an LSTM of its own; the backward one reads sequences reversed.

    Padding then comes last for both and reaches no word's state, as in a packed
    sequence, but torch can use its fused CPU kernel, which takes no packed input.
    """

    def __init__(self, input_width: int, hidden_width: int) -> None:
        super().__init__()
        self.width = 2 * hidden_width
        self.forwards = nn.LSTM(input_width, hidden_width)
        self.backwards = nn.LSTM(input_width, hidden_width)
        for name, parameter in self.named_parameters():
            for gate in parameter.data.chunk(4):
                if "weight_ih" in name:
                    nn.init.xavier_uniform_(gate)
                elif "weight_hh" in name:
                    nn.init.orthogonal_(gate)
                else:
                    nn.init.zeros_(gate)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        """Gives (batch, steps, width) states, from (batch, steps, input_width)."""
        x = x.transpose(0, 1).contiguous()
        positions = mirror(lengths, len(x)) * len(lengths) + np.arange(len(lengths))
        order = torch.from_numpy(positions.ravel()).to(x.device)
        backwards = _reorder(self.backwards(_reorder(x, order))[0], order)
        return torch.cat([self.forwards(x)[0], backwards], dim=2).transpose(0, 1)

    def final(self, x: Tensor, lengths: Tensor) -> Tensor:
        """Gives (batch, width): each direction's last state; zeros for an empty sequence."""
        lengths = lengths.to(x.device)
        forwards, backwards = self(x, lengths).chunk(2, dim=2)
        last = forwards[torch.arange(len(x), device=x.device), lengths - 1]
        return torch.cat([last, backwards[:, 0]], dim=1) * (lengths > 0)[:, None]


def mirror(lengths: Tensor, steps: int) -> NDArray[np.int64]:
    """Gives (steps, batch): the positions of each sequence backwards, with its padding still
    last.
    """
    return (lengths.cpu().numpy() - 1 - np.arange(steps)[:, None]) % steps


def _reorder(x: Tensor, order: Tensor) -> Tensor:
    return x.flatten(0, 1).index_select(0, order).view(x.shape)
