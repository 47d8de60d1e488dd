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
_FAINT = 0.01  # a label this much less likely than the best is left out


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
        """The extents of the best legal path, each with the labels that it might have.

        score = P(the least certain tag has its place in the span) × P(label)
        """
        log_probs = self.output(batch.states).log_softmax(dim=2).cpu().numpy()
        found: Found = [[] for _ in log_probs]
        spans = best_spans(log_probs, batch.lengths.tolist())
        if not spans:
            return found
        # The words of all spans, end to end, each with its tag under the first label.
        words = [
            (row, start + offset, tag)
            for row, start, end, _ in spans
            for offset, tag in enumerate(span_tags(end - start, 0))
        ]
        rows, columns, tags = np.array(words).T[:, :, None]
        shifts = np.arange(0, log_probs.shape[2] - 1, 4)
        by_label = log_probs[rows, columns, tags + shifts]  # (words, labels)
        lengths = np.array([end - start for _, start, end, _ in spans])
        firsts = lengths.cumsum() - lengths
        extent = np.minimum.reduceat(np.exp(by_label).sum(axis=1), firsts).clip(max=1)
        label = (
            torch.tensor(np.add.reduceat(by_label, firsts) / lengths[:, None])
            .softmax(1)
            .numpy()
        )
        scores = extent[:, None] * label  # (spans, labels)
        for index, k in np.argwhere(label >= _FAINT * label.max(axis=1)[:, None]).tolist():
            row, start, end, _ = spans[index]
            found[row].append(Scored(start, end, k, float(scores[index, k])))
        return found
