"""A two-way LSTM's recurrence alone, for inputs whose projection is already known.

It serves prediction on a CPU. torch's fused kernel has to project every token itself, and
takes longer to set up than to compute a short text.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

FEW_ROWS = 2  # up to here, numpy's cheaper calls outweigh torch's matrix product


class Projected(NamedTuple):
    table: (
        Tensor  # (rows, 2 * 4 * width) W_ih x + b, by direction, for the gates i, f, g, o
    )
    rows: Tensor  # (batch, tokens) each token's row


def run_steps(given: Projected, weights: Sequence[Tensor], lengths: Tensor) -> Tensor:
    """(batch, tokens, 2 * width) states, from each direction's W_hh."""
    (batch, steps), width = given.rows.shape, weights[0].shape[1]
    # Where each direction is in each row, at each step. It is its own inverse.
    places = np.empty((steps, 2, batch), dtype=np.int64)
    places[:, 0] = np.arange(steps)[:, None]
    places[:, 1] = (lengths.numpy() - 1 - places[:, 0]) % steps
    direction, row = np.arange(2)[:, None], np.arange(batch)
    inputs = 2 * given.rows.numpy()[row, places] + direction
    table = given.table.view(-1, 4 * width)
    if batch <= FEW_ROWS:
        states = _few(table.numpy()[inputs], [own.detach().numpy().T for own in weights])
    else:
        states = _many(table, inputs, torch.stack(list(weights)).mT, lengths.numpy())
    outputs = ((2 * places + direction) * batch + row).transpose(2, 0, 1).ravel()
    ordered = states.view(-1, width).index_select(0, torch.from_numpy(outputs))
    return ordered.view(batch, steps, 2 * width)


def _many(
    table: Tensor, inputs: NDArray[np.int64], weights: Tensor, lengths: NDArray[np.int64]
) -> Tensor:
    """(steps, 2, batch, width). With the longest rows first, no padding is computed."""
    steps, _, batch = inputs.shape
    weights, width = weights.contiguous(), weights.shape[1]
    reach = np.maximum.accumulate(lengths[::-1])
    states = table.new_zeros(steps, 2, batch, width)
    # tanh(x) = 2 sigmoid(2x) - 1, and torch's sigmoid is the faster. `cell` holds 2c.
    h, cell = states[0], table.new_zeros(2, batch, width)
    for step, going in enumerate((reach > np.arange(steps)[:, None]).sum(axis=1).tolist()):
        if going < cell.shape[1]:
            h, cell = h[:, :going], cell[:, :going]
        z = torch.embedding(table, torch.from_numpy(inputs[step, :, :going]))
        i, f, g, o = z.baddbmm_(h, weights).chunk(4, dim=2)
        g.add_(g)
        z.sigmoid_()
        cell.mul_(f).addcmul_(i, g, value=4).sub_(i, alpha=2)
        h = torch.addcmul(o.neg(), o, cell.sigmoid(), value=2, out=states[step, :, :going])
    return states


def _few(gates: NDArray[np.float32], weights: list[NDArray[np.float32]]) -> Tensor:
    """(steps, 2, batch, width), from (steps, 2, batch, 4 * width)."""
    width = len(weights[0])
    # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so one tanh serves all four gates.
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
        np.dot(h[0], weights[0], out=z[0])
        np.dot(h[1], weights[1], out=z[1])
    return torch.from_numpy(states)
