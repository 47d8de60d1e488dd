"""A transformer in 8-bit integers, which reads about twice as fast on a CPU."""

from collections.abc import Callable

import torch
from torch import Tensor, nn


def quantize(model: nn.Module, read_a_sample: Callable[[], object]) -> None:
    """Replace the linear layers. The sample shows how large each of their inputs gets."""
    layers = {
        name: layer for name, layer in model.named_modules() if isinstance(layer, nn.Linear)
    }
    peaks = {layer: torch.zeros(1) for layer in layers.values()}

    def note(layer: nn.Linear, inputs: tuple[Tensor]) -> None:
        peaks[layer] = peaks[layer].maximum(inputs[0].flatten(0, -2).abs().amax(dim=0))

    for layer in layers.values():
        layer.register_forward_pre_hook(note)
    read_a_sample()
    for name, layer in layers.items():
        model.set_submodule(name, _IntegerLinear(layer, peaks[layer]))


class _IntegerLinear(nn.Module):
    """A few of a transformer's features are far larger than the rest.

    With one scale for a whole batch, as torch's own quantisation has, a tenth of the
    entities change. So each token has its own scale here, and the weights take on half of
    each feature's size, as in SmoothQuant. Then one or two in a hundred change.
    """

    def __init__(self, layer: nn.Linear, peaks: Tensor) -> None:
        super().__init__()
        weights = layer.weight.data
        self.shrink = (weights.abs().amax(dim=0) / peaks.clamp(min=1e-3)).sqrt()
        integers, scales = _to_integers(weights, 1 / self.shrink)
        self.integers, self.scales, self.bias = integers.T, scales.T, layer.bias.data

    def forward(self, inputs: Tensor) -> Tensor:
        integers, scales = _to_integers(inputs.flatten(0, -2), self.shrink)
        sums = torch._int_mm(integers, self.integers)
        return _to_floats(sums, scales, self.scales, self.bias).view(*inputs.shape[:-1], -1)


@torch.compile(dynamic=True)
def _to_integers(rows: Tensor, factors: Tensor) -> tuple[Tensor, Tensor]:
    rows = rows * factors
    scales = rows.abs().amax(dim=1, keepdim=True).clamp(min=1e-6) / 127
    return (rows * (1 / scales)).round().to(torch.int8), scales


@torch.compile(dynamic=True)
def _to_floats(sums: Tensor, rows: Tensor, columns: Tensor, bias: Tensor) -> Tensor:
    return sums * rows * columns + bias
