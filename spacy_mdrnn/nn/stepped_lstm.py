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
_DIRECTIONS = np.arange(2)[:, None]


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

    def __call__(self, x: Tensor, lengths: Tensor, given: Projected | None) -> Tensor:
        """(batch, tokens, 2 * width) states. `given` has `x`, already projected."""
        (batch, steps, _), width = x.shape, self._recurrent.shape[1]
        # (steps, 2, batch): the token that each direction reads in each row, at each step.
        tokens = np.empty((steps, 2, batch), dtype=np.int64)
        tokens[:, 0], tokens[:, 1] = np.arange(steps)[:, None], mirror(lengths, steps)
        tokens += steps * np.arange(batch)
        x = x.flatten(0, 1)
        if batch <= _FEW_ROWS:
            table = self.project(x) if given is None else given.table
            rows = tokens if given is None else given.rows.numpy().take(tokens)
            gates = table.numpy().reshape(-1, 2, 4 * width)[rows, _DIRECTIONS]
            states = _few(gates, self._recurrent.numpy())
        else:
            # With the longest rows first, this leaves out all the padding.
            reach = np.maximum.accumulate(lengths.numpy()[::-1])[::-1]
            going = np.arange(steps)[:, None] < reach
            tokens = np.ascontiguousarray(tokens.transpose(1, 0, 2)[:, going])
            sizes = going.sum(axis=1).tolist()
            states = _many(self._gates(x, tokens, given), sizes, self._recurrent)
        sources = np.zeros((batch * steps, 2), dtype=np.int64)
        sources[tokens, _DIRECTIONS] = np.arange(tokens.size).reshape(tokens.shape)
        ordered = states.reshape(-1, width).take(sources.ravel(), axis=0)
        return torch.from_numpy(ordered.reshape(batch, steps, 2 * width))

    def _gates(
        self, x: Tensor, tokens: NDArray[np.int64], given: Projected | None
    ) -> Tensor:
        """(2, n, 4 * width): the projections of each direction's (2, n) tokens."""
        if given is None:
            read = torch.embedding(x, torch.from_numpy(tokens))
            weights = self._input.unflatten(1, (2, -1)).transpose(0, 1)
            return torch.baddbmm(self._bias.view(2, 1, -1), read, weights)
        rows = 2 * given.rows.numpy().take(tokens) + _DIRECTIONS
        table = given.table.view(2 * len(given.table), -1)
        return torch.embedding(table, torch.from_numpy(rows))


def _many(gates: Tensor, sizes: list[int], weights: Tensor) -> NDArray[np.float32]:
    """(2, n, width), from (2, n, 4 * width). Each step has its size of the n, in a run."""
    states = gates.new_empty(*gates.shape[:2], weights.shape[1])
    # torch's sigmoid is faster than its tanh, so `cell` holds 2c.
    h = cell = gates.new_zeros(2, sizes[0], weights.shape[1])
    steps = zip(sizes, gates.split(sizes, dim=1), states.split(sizes, dim=1), strict=True)
    for step, (going, z, state) in enumerate(steps):
        if going < cell.shape[1]:
            h, cell = h[:, :going], cell[:, :going]
        i, f, g, o = (z.baddbmm(h, weights) if step else z).sigmoid_().chunk(4, dim=2)
        cell.mul_(f).addcmul_(i, g, value=4).sub_(i, alpha=2)
        h = torch.addcmul(o.neg(), o, cell.sigmoid(), value=2, out=state)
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
