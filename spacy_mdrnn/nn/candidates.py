"""What passes from any proposer to any classifier."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ..spans.overlap import inner
from ..spans.records import Target
from .batch import Batch

# Bounds the classifier's work when the scores are still flat, or the text is very odd.
_MAX_CANDIDATES_PER_WORD = 4


class Candidates(NamedTuple):
    row: Tensor  # (candidates,) the segment
    first: Tensor  # (candidates,)
    last: Tensor  # (candidates,) inclusive


def gold_masks(batch: Batch, gold: Sequence[Target]) -> tuple[Tensor, Tensor]:
    """Which spans are gold, and which may be mentions too. Both are (batch, first, last)."""
    rows, tokens, _ = batch.states.shape
    is_gold = torch.zeros(rows, tokens, tokens, dtype=torch.bool, device="cpu")
    is_unknown = torch.zeros_like(is_gold)
    for row, target in enumerate(gold):
        for start, end in target.unknown:
            is_unknown[row, start:end, start:end] = True
        for start, end, _ in target.spans:
            is_gold.numpy()[row, start, end - 1] = True
    return is_gold.to(batch.states.device), is_unknown.to(batch.states.device)


def span_weights(batch: Batch, gold: Sequence[Target]) -> Tensor:
    """Gives (batch, first, last) weights for the loss: more than 1 only for inner gold spans."""
    rows, tokens, _ = batch.states.shape
    weights = torch.ones(rows, tokens, tokens, dtype=torch.float32, device="cpu")
    for row, target in enumerate(gold):
        for start, end, _ in inner(target.spans):
            weights.numpy()[row, start, end - 1] = batch.inner_weight
    return weights.to(batch.states.device)


def weighted_loss(logits: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
    """Binary cross-entropy, summed.

    A weight alone fades once the training data is known by heart. So it also sets a margin,
    as in logit adjustment: the span must reach that many times the usual odds.
    """
    return torch.nn.functional.binary_cross_entropy_with_logits(
        logits - weights.log(), truth, weights, reduction="sum"
    )


def gold_labels(candidates: Candidates, gold: Sequence[Target], labels: int) -> Tensor:
    """Gives (candidates, labels), 1 where the candidate has the label."""
    extents = torch.stack(list(candidates), dim=1).tolist()
    index_of = {tuple(extent): index for index, extent in enumerate(extents)}
    truth = torch.zeros(len(extents), labels, dtype=torch.float32, device="cpu")
    for row, target in enumerate(gold):
        for start, end, label in target.spans:
            if (index := index_of.get((row, start, end - 1))) is not None:
                truth.numpy()[index, label] = 1
    return truth.to(candidates.row.device)


def likely(
    probabilities: Tensor, lengths: Tensor, threshold: float, costs: Tensor | int = 1
) -> Tensor:
    """Which of each segment's (batch, m, n) spans go to the classifier.

    costs: (m, n). Where a segment has too many spans, they rank by probability over cost.
    """
    chosen = probabilities > threshold
    limits = lengths * _MAX_CANDIDATES_PER_WORD
    for row in (chosen.sum(dim=(1, 2)).cpu() > limits).nonzero().flatten().tolist():
        worth = probabilities[row] * chosen[row] / costs
        ranked = worth.flatten().argsort(descending=True, stable=True)
        chosen[row].view(-1)[ranked[int(limits[row]) :]] = False
    return chosen


def uncovered_labels(gold: Sequence[Target], labels: int, like: Tensor) -> Tensor | None:
    """Gives (batch, labels), true where a label is unknown. None if every segment has all."""
    if all(target.covered is None for target in gold):
        return None
    rows = [
        [target.covered is not None and k not in target.covered for k in range(labels)]
        for target in gold
    ]
    return torch.tensor(rows, dtype=torch.bool, device=like.device)
