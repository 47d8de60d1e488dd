"""One bidirectional LSTM layer over padded sequences."""

import numpy as np
import torch
from torch import Tensor, nn

from .stepped_lstm import FEW_ROWS, Projected, run_steps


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
        """(batch, steps, width) states, from (batch, steps, input_width)."""
        x = x.transpose(0, 1).contiguous()
        order = _mirror(lengths, len(x)).to(x.device)
        backwards = _reorder(self.backwards(_reorder(x, order))[0], order)
        return torch.cat([self.forwards(x)[0], backwards], dim=2).transpose(0, 1)

    def project(self, x: Tensor) -> Tensor:
        """The part of the gates that does not depend on the context: see `Projected`."""
        return torch.cat(
            [
                nn.functional.linear(x, w_ih, b_ih + b_hh)
                for [[w_ih, _, b_ih, b_hh]] in (
                    self.forwards.all_weights,
                    self.backwards.all_weights,
                )
            ],
            dim=-1,
        )

    def predict(self, x: Tensor, lengths: Tensor, projected: Projected | None) -> Tensor:
        """The same as `forward`, by the fastest way. It needs inference mode and a CPU."""
        if projected is None:
            if len(x) > FEW_ROWS:
                return self(x, lengths)
            rows = torch.arange(x.shape[0] * x.shape[1], device="cpu").view(x.shape[:2])
            projected = Projected(self.project(x.flatten(0, 1)), rows)
        weights = [lstm.all_weights[0][1] for lstm in (self.forwards, self.backwards)]
        return run_steps(projected, weights, lengths)

    def final(self, x: Tensor, lengths: Tensor) -> Tensor:
        """(batch, width): each direction's last state; zeros for an empty sequence."""
        lengths = lengths.to(x.device)
        forwards, backwards = self(x, lengths).chunk(2, dim=2)
        last = forwards[torch.arange(len(x), device=x.device), lengths - 1]
        return torch.cat([last, backwards[:, 0]], dim=1) * (lengths > 0)[:, None]


def _mirror(lengths: Tensor, steps: int) -> Tensor:
    places = (lengths.cpu().numpy() - 1 - np.arange(steps)[:, None]) % steps
    return torch.from_numpy((places * len(lengths) + np.arange(len(lengths))).ravel())


def _reorder(x: Tensor, order: Tensor) -> Tensor:
    return x.flatten(0, 1).index_select(0, order).view(x.shape)
