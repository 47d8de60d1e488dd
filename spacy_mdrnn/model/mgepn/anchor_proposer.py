"""MGEPN's proposer: a two-way softmax for each of a token's anchors."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from ...nn.batch import Batch
from ...nn.candidates import Candidates, gold_masks, likely
from ...nn.stages import Sizes
from ...spans.records import Target


class AnchorProposer(nn.Module):
    def __init__(
        self,
        sizes: Sizes,
        *,
        max_length: int,
        samples_per_sentence: float,
        candidates_per_gold: int,
    ) -> None:
        super().__init__()
        self.max_length = max_length
        self.samples_per_sentence = samples_per_sentence
        self.candidates_per_gold = candidates_per_gold
        self.output = nn.Linear(sizes.states, 2 * max_length)
        # Or the untrained model, which spaCy scores too, would propose half of all spans.
        nn.init.constant_(self.output.bias[1::2], -2.0)

    def forward(self, batch: Batch) -> tuple[Tensor, Candidates, Tensor]:
        """Gives each anchor's two logits (no, yes), its span, and whether it is in its segment.

        All are (batch, tokens, max_length), and the logits have their pair after that.
        """
        logits = self.output(batch.states).unflatten(2, (self.max_length, 2))
        rows, tokens, _ = batch.states.shape
        first, last = map(torch.from_numpy, anchors(tokens, self.max_length))
        inside = (first >= 0) & (last < batch.lengths[:, None, None])
        row = torch.arange(rows)[:, None, None]
        spans = (part.expand_as(inside).to(logits.device) for part in (row, first, last))
        return logits, Candidates(*spans), inside.to(logits.device)

    def loss(self, batch: Batch, gold: Sequence[Target]) -> tuple[Tensor, Candidates]:
        """Gives the loss, and what the classifier learns from: gold, and the best false
        proposals.
        """
        logits, spans, inside = self(batch)
        logits, extents = logits[inside], torch.stack([part[inside] for part in spans])
        is_gold, is_unknown = (mask[tuple(extents)] for mask in gold_masks(batch, gold))
        positives, negatives = (
            is_gold.nonzero()[:, 0],
            (~is_gold & ~is_unknown).nonzero()[:, 0],
        )

        rows = len(batch.lengths)
        room = max(round(self.samples_per_sentence * rows) - len(positives), rows)
        sample = torch.cat([positives, negatives[torch.randperm(len(negatives))[:room]]])
        loss = nn.functional.cross_entropy(
            logits[sample], is_gold[sample].long(), reduction="sum"
        )

        margins = logits.detach()[negatives].diff()[:, 0]
        limit = (self.candidates_per_gold - 1) * len(positives) + self.candidates_per_gold
        false = negatives[margins.topk(min(limit, int((margins > 0).sum()))).indices]
        return loss, Candidates(*extents[:, torch.cat([positives, false])])

    def predict(
        self, batch: Batch, floor: float | None = None
    ) -> tuple[Candidates, Tensor]:
        """Gives the candidates and their probabilities. `floor` overrules the least of those."""
        logits, spans, inside = self(batch)
        probabilities = logits.softmax(dim=3)[..., 1] * inside
        chosen = likely(probabilities, batch.lengths, floor or 0.5)
        return Candidates(*(part[chosen] for part in spans)), probabilities[chosen]


def anchors(tokens: int, max_length: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Gives the first and the last token of each anchor, both (tokens, max_length).

    Every span of up to `max_length` tokens is exactly one anchor. Some leave the sentence.
    """
    k, r = np.arange(tokens)[:, None], np.arange(1, max_length + 1)
    return k - (r - 1) // 2, k + r // 2
