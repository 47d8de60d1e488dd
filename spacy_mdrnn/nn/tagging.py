"""What the decoders that give each word a tag have in common."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ..spans import bio
from ..spans.overlap import outermost
from ..spans.records import Found, Target
from .batch import Batch
from .candidates import uncovered_labels

UNKNOWN = -1


def gold_tags(
    batch: Batch, gold: Sequence[Target], span_tags: Callable[[int, int], list[int]]
) -> Tensor:
    """Gives (batch, tokens) tags of the outermost spans. Padding is UNKNOWN too."""
    tags = np.full(batch.states.shape[:2], UNKNOWN, dtype=np.int64)
    for row, length, target in zip(tags, batch.lengths.tolist(), gold, strict=True):
        row[:length] = 0
        for start, end in target.unknown:
            row[start:end] = UNKNOWN
        for start, end, label in outermost(target.spans):
            row[start:end] = span_tags(end - start, label)
    return torch.from_numpy(tags).to(batch.states.device)


def tag_loss(logits: Tensor, tags: Tensor, gold: Sequence[Target], labels: int) -> Tensor:
    """Gives the loss of the tags.

    Where a label is not covered, a word outside the gold may have any of its tags.
    """
    if (uncovered := uncovered_labels(gold, labels, logits)) is not None:
        open_tags = uncovered.repeat_interleave((logits.shape[2] - 1) // labels, dim=1)
        # P(O) becomes P(O or an uncovered tag), and on such a word those tags leave.
        merged = open_tags[:, None] & (tags == 0)[:, :, None]
        outside, others = logits[:, :, :1], logits[:, :, 1:]
        either = torch.cat([outside, others.masked_fill(~merged, -torch.inf)], dim=2)
        parts = (
            either.logsumexp(dim=2, keepdim=True),
            others.masked_fill(merged, -torch.inf),
        )
        logits = torch.cat(parts, dim=2)
    return nn.functional.cross_entropy(
        logits.flatten(0, 1), tags.flatten(), ignore_index=UNKNOWN, reduction="sum"
    )


def tag_layer(input_width: int, n_tags: int) -> nn.Linear:
    """Starts out taking most words for O, however many tags there are."""
    layer = nn.Linear(input_width, n_tags)
    with torch.no_grad():
        layer.bias[1:] = -np.log(n_tags - 1) - 1
    return layer


def read_bio(tags: Tensor, probabilities: Tensor, lengths: Tensor) -> Found:
    """Gives spans from each word's tag and that tag's probability, both (batch, tokens)."""
    rows = zip(tags.tolist(), probabilities.tolist(), lengths.tolist(), strict=True)
    return [bio.read_spans(row[:length], scores[:length]) for row, scores, length in rows]
