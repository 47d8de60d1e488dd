"""A bidirectional LSTM whose sequences share their inputs, and cost nothing for padding.

In MGEPN every candidate reads its whole sentence again. Torch's LSTM would project each
word once for each of them, which is most of the model's work.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn


class _Packing(NamedTuple):
    """Every step of every sequence: all the first steps, longest sequence first, and so on."""

    sizes: list[int]  # how many sequences reach each step
    sequence: Tensor  # (steps,)
    position: Tensor  # (2, steps): what each direction reads there


class RaggedLSTM(nn.Module):
    """The gates are in the order input, forget, output, cell."""

    def __init__(self, input_width: int, hidden_width: int, *, bfloat16: bool) -> None:
        super().__init__()
        self.width = 2 * hidden_width
        self.trains_in_bfloat16 = bfloat16
        self.input = nn.Parameter(torch.empty(2, 4 * hidden_width, input_width))
        self.recurrent = nn.Parameter(torch.empty(2, 4 * hidden_width, hidden_width))
        self.bias = nn.Parameter(torch.zeros(2, 1, 4 * hidden_width))
        for gate in self.input.data.view(8, hidden_width, -1):
            nn.init.xavier_uniform_(gate)
        for gate in self.recurrent.data.view(8, hidden_width, -1):
            nn.init.orthogonal_(gate)

    def forward(self, x: Tensor, lengths: Tensor) -> Tensor:
        """Gives (batch, steps, width) states, from (batch, steps, input_width)."""
        rows, steps, _ = x.shape
        index = torch.arange(rows * steps, device=x.device).view(rows, steps)
        packing = _pack(lengths.to(x.device))
        states = self._run(x.flatten(0, 1), index, packing, None)
        padded = states.new_zeros(rows, steps, 2, self.width // 2)
        padded[packing.sequence, packing.position, _directions(x)] = states
        return padded.flatten(2)

    def final(
        self, words: Tensor, index: Tensor, lengths: Tensor, scale: Tensor | None = None
    ) -> Tensor:
        """Gives (sequences, width): each direction's last state; zeros for an empty sequence.

        Step `t` of sequence `s` reads `scale[s, t] * words[index[s, t]]`.
        """
        finals = words.new_zeros(len(index), 2, self.width // 2)
        if lengths.any():
            packing = _pack(lengths)
            is_last = packing.position[1] == 0
            states = self._run(words, index, packing, scale)
            finals[packing.sequence[is_last]] = states[:, is_last].transpose(0, 1)
        return finals.flatten(1)

    def _run(
        self, words: Tensor, index: Tensor, packing: _Packing, scale: Tensor | None
    ) -> Tensor:
        dtype = torch.bfloat16 if self.trains_in_bfloat16 and self.training else words.dtype
        used, rows = index[packing.sequence, packing.position].unique(return_inverse=True)
        weights = self.input.flatten(0, 1).to(dtype)
        projected = nn.functional.linear(words.index_select(0, used).to(dtype), weights)
        by_direction = projected.to(words.dtype).view(2 * len(used), -1)
        gates = by_direction.index_select(0, (2 * rows + _directions(words)).flatten())
        gates = gates.unflatten(0, (2, -1))
        if scale is not None:
            gates = gates * scale[packing.sequence, packing.position][:, :, None]
        return _Recurrence.apply(gates + self.bias, self.recurrent.to(dtype), packing.sizes)


def _directions(like: Tensor) -> Tensor:
    return torch.arange(2, device=like.device)[:, None]


def _pack(lengths: Tensor) -> _Packing:
    ordered, order = lengths.sort(descending=True, stable=True)
    reaches = torch.arange(int(ordered[0]), device=lengths.device)[:, None] < ordered
    step, rank = reaches.nonzero(as_tuple=True)
    position = torch.stack([step, ordered[rank] - 1 - step])
    return _Packing(reaches.sum(dim=1).tolist(), order[rank], position)


class _Recurrence(torch.autograd.Function):
    """Autograd would add up a whole gradient of the weights at every step."""

    @staticmethod
    def forward(ctx: Any, inputs: Tensor, weights: Tensor, sizes: list[int]) -> Tensor:
        width = weights.shape[2]
        gates = inputs.clone()
        transposed = weights.mT.contiguous()  # a few rows multiply faster with this layout
        states, old_states, old_cells, squashed = inputs.new_zeros(
            4, *inputs.shape[:2], width
        )
        h = c = states[:, : sizes[0]]
        steps = (
            x.split(sizes, dim=1) for x in (gates, states, old_states, old_cells, squashed)
        )
        for t, (gate, state, old_state, old_cell, tanh) in enumerate(
            zip(*steps, strict=True)
        ):
            if t:
                old_state.copy_(h[:, : sizes[t]])
                old_cell.copy_(c[:, : sizes[t]])
                gate += old_state.to(weights.dtype) @ transposed
            gate[:, :, :-width].sigmoid_()
            i, f, o, g = gate.chunk(4, dim=2)
            c = (i * g.tanh_()).addcmul_(f, old_cell)
            h = torch.mul(o, torch.tanh(c, out=tanh), out=state)
        ctx.saved = gates, old_states, old_cells, squashed, weights, sizes
        return states

    @staticmethod
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor, Tensor, None]:
        gates, old_states, old_cells, tanh, weights, sizes = ctx.saved
        i, f, o, g = gates.chunk(4, dim=2)
        # Each gate's slope, to be multiplied by the gradient of the cell or of the state.
        d_gates = torch.cat(
            [g * i * (1 - i), old_cells * f * (1 - f), tanh * o * (1 - o), i * (1 - g * g)],
            dim=2,
        )
        parts = (d_states.clone(), o * (1 - tanh * tanh), f, d_gates)
        steps = zip(*(x.split(sizes, dim=1) for x in parts), strict=True)
        later_h = later_c = d_states[:, :0]
        for d_h, slope, forget, d_gate in reversed(list(steps)):
            d_h[:, : later_h.shape[1]] += later_h
            d_c = d_h * slope
            d_c[:, : later_c.shape[1]] += later_c
            d_gate *= torch.cat([d_c, d_c, d_h, d_c], dim=2)
            later_h, later_c = d_gate.to(weights.dtype) @ weights, d_c * forget
        return d_gates, d_gates.to(weights.dtype).mT @ old_states.to(weights.dtype), None
