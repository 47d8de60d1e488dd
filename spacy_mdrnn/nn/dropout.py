"""Dropout with masks that are shared along an axis."""

import torch
from torch import Tensor


def drop_features(x: Tensor, rate: float, training: bool) -> Tensor:
    """Gives one mask for all the tokens of a segment. `x` is (batch, tokens, width)."""
    if not training or not rate:
        return x
    return x * torch.dropout(x.new_ones(x.shape[0], 1, x.shape[2]), rate, True)


def drop_tokens(x: Tensor, rate: float, training: bool) -> Tensor:
    """Zero whole tokens, so that the context alone must tell what they are."""
    if not training or not rate:
        return x
    return x * (torch.rand(*x.shape[:2], 1, device=x.device) >= rate)
