"""A two-way LSTM for prediction on a CPU, with its projection apart from its recurrence.

torch's fused kernel has to project every token itself, takes longer to set up than to
compute a short text, and keeps a compiled kernel for every shape that it meets.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

_FEW_ROWS = 4  # up to here, numpy's cheaper calls outweigh torch's matrix product


class Projected(NamedTuple):
    table: Tensor  # (rows, 8 * width) from `SteppedLSTM.project`
    rows: Tensor  # (batch, tokens) each token's row


def mirror(lengths: Tensor, steps: int) -> NDArray[np.int64]:
    """(steps, batch): the places of each sequence backwards, with its padding still last."""
    return (lengths.cpu().numpy() - 1 - np.arange(steps)[:, None]) % steps


class SteppedLSTM:
    """A copy of the weights. The gate g is doubled, as tanh(x) = 2 sigmoid(2x) - 1."""

    @torch.no_grad()
    def __init__(self, forwards: nn.LSTM, backwards: nn.LSTM) -> None:
        both = zip(forwards.all_weights[0], backwards.all_weights[0], strict=True)
        w_ih, w_hh, b_ih, b_hh = (torch.stack(list(pair)) for pair in both)
        bias = b_ih + b_hh
        for gates in (w_ih, w_hh, bias):
            gates.chunk(4, dim=1)[2].mul_(2)
        self._input, self._bias = w_ih.flatten(0, 1).T.contiguous(), bias.flatten()
        self._recurrent = w_hh.mT.contiguous()  # (2, width, 4 * width)

    def project(self, x: Tensor) -> Tensor:
        """The part of the gates that does not depend on the context."""
        return torch.addmm(self._bias, x, self._input)

    def __call__(self, given: Projected, lengths: Tensor) -> Tensor:
        """(batch, tokens, 2 * width) states."""
        (batch, steps), width = given.rows.shape, self._recurrent.shape[1]
        # Where each direction is in each row, at each step. It is its own inverse.
        places = np.empty((steps, 2, batch), dtype=np.int64)
        places[:, 0], places[:, 1] = np.arange(steps)[:, None], mirror(lengths, steps)
        direction, row = np.arange(2)[:, None], np.arange(batch)
        inputs = 2 * given.rows.numpy()[row, places] + direction
        table = given.table.view(-1, 4 * width)
        if batch <= _FEW_ROWS:
            states = _few(table.numpy()[inputs], self._recurrent.numpy())
        else:
            states = _many(table, inputs, self._recurrent, lengths.numpy())
        outputs = ((2 * places + direction) * batch + row).transpose(2, 0, 1).ravel()
        ordered = states.reshape(-1, width).take(outputs, axis=0)
        return torch.from_numpy(ordered.reshape(batch, steps, 2 * width))


def _many(
    table: Tensor, inputs: NDArray[np.int64], weights: Tensor, lengths: NDArray[np.int64]
) -> NDArray[np.float32]:
    """(steps, 2, batch, width). With the longest rows first, no padding is computed."""
    (steps, _, batch), width = inputs.shape, weights.shape[1]
    reach = np.maximum.accumulate(lengths[::-1])
    states = table.new_zeros(steps, 2, batch, width)
    # torch's sigmoid is faster than its tanh, so `cell` holds 2c.
    h, cell = states[0], table.new_zeros(2, batch, width)
    for step, going in enumerate((reach > np.arange(steps)[:, None]).sum(axis=1).tolist()):
        if going < cell.shape[1]:
            h, cell = h[:, :going], cell[:, :going]
        z = torch.embedding(table, torch.from_numpy(inputs[step, :, :going]))
        i, f, g, o = (z.baddbmm_(h, weights) if step else z).sigmoid_().chunk(4, dim=2)
        cell.mul_(f).addcmul_(i, g, value=4).sub_(i, alpha=2)
        h = torch.addcmul(o.neg(), o, cell.sigmoid(), value=2, out=states[step, :, :going])
    return states.numpy()


def _few(gates: NDArray[np.float32], weights: NDArray[np.float32]) -> NDArray[np.float32]:
    """(steps, 2, batch, width), from (steps, 2, batch, 4 * width)."""
    width = weights.shape[1]
    # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so one tanh serves all four gates. Its argument
    # comes halved, because o and so h are halved until the end.
    gates *= 0.5
    z = np.zeros(gates.shape[1:], gates.dtype)
    i, f, g, o = (z[:, :, start : start + width] for start in range(0, 4 * width, width))
    scale, shift = _from_tanh(z.shape)
    c = np.zeros(i.shape, z.dtype)
    states: NDArray[np.float32] = np.empty((len(gates), *c.shape), gates.dtype)
    for step, h in zip(gates, states, strict=True):
        z += step
        np.tanh(z, out=z)
        z *= scale
        z += shift
        c *= f
        c += i * g
        np.multiply(o, np.tanh(c), out=h)
        np.matmul(h, weights, out=z)
    states *= 2
    return states


@cache
def _from_tanh(shape: tuple[int, ...]) -> tuple[NDArray[np.float32], ...]:
    """The scale and the shift of i, f, g and o, in full: broadcasting is slower."""
    by_gate = np.array([[0.5, 0.5, 1, 0.25], [0.5, 0.5, 0, 0.25]], np.float32)
    return tuple(np.tile(own.repeat(shape[-1] // 4), (*shape[:-1], 1)) for own in by_gate)
