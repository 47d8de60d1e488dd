"""Which labels each segment was annotated for."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..spans.records import Target


def uncovered_labels(gold: Sequence[Target], labels: int, like: Tensor) -> Tensor | None:
    """(batch, labels), true where a label is unknown. None if every segment has all."""
    if all(target.covered is None for target in gold):
        return None
    rows = [
        [target.covered is not None and k not in target.covered for k in range(labels)]
        for target in gold
    ]
    return torch.tensor(rows, dtype=torch.bool, device=like.device)
