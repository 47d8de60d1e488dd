"""Flat spans from a softmax over BILUO tags."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

from ..spans.biluo import best_spans, count_tags, span_tags
from ..spans.records import FAINT, Found, Scored, Target
from .batch import Batch
from .stages import Sizes
from .tagging import gold_tags, tag_layer, tag_loss

_TINY = np.finfo(np.float64).tiny


class BiluoDecoder(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.n_labels = sizes.labels
        self.output = tag_layer(sizes.states, count_tags(sizes.labels))

    def loss(self, batch: Batch, gold: Sequence[Target]) -> Tensor:
        tags = gold_tags(batch, gold, span_tags)
        return tag_loss(self.output(batch.states), tags, gold, self.n_labels)

    def predict(self, batch: Batch, bonus: float = 0.0) -> Found:
        """Gives the extents of the best legal path, each with the labels that it might have.

        score = P(the least certain tag has its place in the span) × P(label)

        bonus: With this for each word inside a span, a second path adds spans beside those.
        """
        logits = self.output(batch.states).cpu().numpy()
        found: Found = [[] for _ in range(len(logits))]
        spans = best_spans(logits, batch.lengths.tolist())
        if bonus:
            taken = {(row, at) for row, start, end, _ in spans for at in range(start, end)}
            bolder = logits.copy()
            bolder[:, :, 0] -= bonus
            spans += [
                span
                for span in best_spans(bolder, batch.lengths.tolist())
                if taken.isdisjoint((span[0], at) for at in range(span[1], span[2]))
            ]
        if not spans:
            return found
        # The words of all spans, end to end, each with its tag under the first label.
        positions: list[int] = []
        tags: list[int] = []
        firsts = []
        for row, start, end, _ in spans:
            firsts.append(len(tags))
            positions += range(row * logits.shape[1] + start, row * logits.shape[1] + end)
            tags += span_tags(end - start, 0)
        words = _softmax(logits.reshape(-1, logits.shape[2])[positions])
        shifts = np.arange(0, logits.shape[2] - 1, 4)
        by_label = words[np.arange(len(tags))[:, None], np.add.outer(tags, shifts)]
        extent = np.minimum(np.minimum.reduceat(by_label.sum(axis=1), firsts), 1)
        sums = np.add.reduceat(np.log(by_label + _TINY), firsts)  # (spans, labels)
        label = _softmax(sums / np.subtract([*firsts[1:], len(tags)], firsts)[:, None])
        index, labels = (label >= FAINT * label.max(axis=1, keepdims=True)).nonzero()
        scores = extent[index] * label[index, labels]
        for span_number, k, score in zip(
            index.tolist(), labels.tolist(), scores.tolist(), strict=True
        ):
            row, start, end, _ = spans[span_number]
            found[row].append(Scored(start, end, k, score))
        return found


def _softmax(logits: NDArray[Any]) -> NDArray[np.float64]:
    odds = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
    return odds / odds.sum(axis=1, keepdims=True)
