"""The Muon optimiser, in float32.

torch's own always works in bfloat16, which most processors have to emulate. There it takes
four fifths of a training step.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
# Of the polynomial a s + b s³ + c s⁵, which drives each singular value s towards 1.
_A, _B, _C = 3.4445, -4.775, 2.0315
_ROUNDS = 5
_ADAMW_SIZE = 0.2  # the root mean square of AdamW's steps, so that both take one rate


class Muon(torch.optim.Optimizer):
    """An optimiser for matrices.

    It steps along the orthogonal matrix that is nearest to the momentum.
    """

    def __init__(self, matrices: Iterable[nn.Parameter], weight_decay: float) -> None:
        super().__init__(matrices, {"lr": 1e-3, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weights in group["params"]:
                if (gradient := weights.grad) is None:
                    continue
                state = self.state[weights]
                mean = state.setdefault("momentum_buffer", torch.zeros_like(gradient))
                mean.lerp_(gradient, 1 - _MOMENTUM)
                direction = _orthogonal(gradient.lerp(mean, _MOMENTUM))  # Nesterov's
                weights *= 1 - group["lr"] * group["weight_decay"]
                weights -= group["lr"] * _ADAMW_SIZE * max(weights.shape) ** 0.5 * direction


def _orthogonal(matrix: Tensor) -> Tensor:
    """Gives the nearest orthogonal matrix, by Newton and Schulz's iteration."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    x = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_ROUNDS):
        gram = x @ x.T
        x = _A * x + (_B * gram + _C * gram @ gram) @ x
    return x
