"""Flat spans from a softmax over BILUO tags."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ..spans.biluo import best_spans, count_tags, span_tags
from ..spans.overlap import outermost
from ..spans.records import Scored, Target
from .batch import Batch, Found, Sizes

_UNKNOWN = -1


class BiluoDecoder(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.output = nn.Linear(sizes.states, count_tags(sizes.labels))
        with torch.no_grad():
            # Most words are O, however many labels there are.
            self.output.bias[1:] = -np.log(4 * sizes.labels) - 1

    def loss(self, batch: Batch, gold: Sequence[Target]) -> Tensor:
        tags = np.full(batch.states.shape[:2], _UNKNOWN, dtype=np.int64)
        for row, length, target in zip(tags, batch.lengths.tolist(), gold, strict=True):
            row[:length] = 0
            for start, end in target.unknown:
                row[start:end] = _UNKNOWN
            for start, end, label in outermost(target.spans):
                row[start:end] = span_tags(end - start, label)
        return nn.functional.cross_entropy(
            self.output(batch.states).flatten(0, 1),
            torch.from_numpy(tags).flatten().to(batch.states.device),
            ignore_index=_UNKNOWN,
            reduction="sum",
        )

    def predict(self, batch: Batch) -> Found:
        """A span's score is the probability of the least certain of its tags."""
        log_probs = self.output(batch.states).log_softmax(dim=2).cpu().numpy()
        found: Found = [[] for _ in log_probs]
        for row, start, end, label in best_spans(log_probs, batch.lengths.tolist()):
            path = log_probs[row, range(start, end), span_tags(end - start, label)]
            found[row].append(Scored(start, end, label, float(np.exp(path.min()))))
        return found
