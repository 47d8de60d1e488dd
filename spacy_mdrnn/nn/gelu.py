"""GELU, without oneDNN where the shapes keep changing."""

import torch
from torch import Tensor, nn


def gelu(x: Tensor) -> Tensor:
    """On a CPU, torch compiles and keeps a kernel for each new shape.

    In prediction that costs more than it saves, and fragments the heap as texts go by.
    """
    if torch.is_grad_enabled() or not x.is_cpu:
        return nn.functional.gelu(x)
    return (x * 0.5**0.5).erf_().add_(1).mul_(x).mul_(0.5)


class Gelu(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return gelu(x)
