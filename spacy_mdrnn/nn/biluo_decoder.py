"""Flat spans from a softmax over BILUO tags."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from ..spans.biluo import best_spans, count_tags, span_tags
from ..spans.records import Scored, Target
from .batch import Batch, Found, Sizes
from .tagging import gold_tags, tag_layer, tag_loss

_FAINT = 0.01  # a label this much less likely than the best is left out


class BiluoDecoder(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.n_labels = sizes.labels
        self.output = tag_layer(sizes.states, count_tags(sizes.labels))

    def loss(self, batch: Batch, gold: Sequence[Target]) -> Tensor:
        tags = gold_tags(batch, gold, span_tags)
        return tag_loss(self.output(batch.states), tags, gold, self.n_labels)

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
