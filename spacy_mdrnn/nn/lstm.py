"""One bidirectional LSTM layer over padded sequences."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

# Up to so many sequences, torch's kernel spends longer on setting up than on computing.
_FEW_ROWS = 2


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
        lstms, inputs = (self.forwards, self.backwards), (x, _reorder(x, order))
        if (
            torch.is_inference_mode_enabled()
            and x.is_cpu
            and len(lengths) <= _FEW_ROWS
            and not torch.is_autocast_enabled("cpu")
        ):
            forwards, backwards = _step_by_step(lstms, inputs)
        else:
            forwards, backwards = (
                lstm(own)[0] for lstm, own in zip(lstms, inputs, strict=True)
            )
        return torch.cat([forwards, _reorder(backwards, order)], dim=2).transpose(0, 1)

    def final(self, x: Tensor, lengths: Tensor) -> Tensor:
        """(batch, width): each direction's last state; zeros for an empty sequence."""
        lengths = lengths.to(x.device)
        forwards, backwards = self(x, lengths).chunk(2, dim=2)
        last = forwards[torch.arange(len(x), device=x.device), lengths - 1]
        return torch.cat([last, backwards[:, 0]], dim=1) * (lengths > 0)[:, None]


def _step_by_step(lstms: Sequence[nn.LSTM], inputs: Sequence[Tensor]) -> Tensor:
    """(directions, steps, batch, width) states: what the LSTMs give, computed by numpy."""
    weights = [lstm.all_weights[0] for lstm in lstms]
    gates = torch.stack(
        [
            nn.functional.linear(x, w_ih, b_ih + b_hh)
            for x, (w_ih, _, b_ih, b_hh) in zip(inputs, weights, strict=True)
        ],
        dim=1,
    ).numpy()  # (steps, directions, batch, 4 * width), in the order i, f, g, o
    width = gates.shape[3] // 4
    first, second = (own[1].detach().numpy().T for own in weights)
    # sigmoid(z) = tanh(z / 2) / 2 + 1 / 2, so one tanh serves all four gates.
    scale = np.repeat(np.array([0.5, 0.5, 1, 0.5], gates.dtype), width)
    shift = 1 - scale
    z = np.zeros_like(gates[0])
    i, f, g, o = (z[:, :, start : start + width] for start in range(0, 4 * width, width))
    c = np.zeros_like(i)
    states = np.empty((len(gates), *c.shape), gates.dtype)
    for step, h in zip(gates, states, strict=True):
        z += step
        z *= scale
        np.tanh(z, out=z)
        z *= scale
        z += shift
        c *= f
        c += i * g
        np.multiply(o, np.tanh(c), out=h)
        np.dot(h[0], first, out=z[0])
        np.dot(h[1], second, out=z[1])
    return torch.from_numpy(states).transpose(0, 1)


def _mirror(lengths: Tensor, steps: int) -> Tensor:
    places = (lengths.cpu().numpy() - 1 - np.arange(steps)[:, None]) % steps
    return torch.from_numpy((places * len(lengths) + np.arange(len(lengths))).ravel())


def _reorder(x: Tensor, order: Tensor) -> Tensor:
    return x.flatten(0, 1).index_select(0, order).view(x.shape)
