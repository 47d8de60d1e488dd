"""Tells names, nominals and pronouns apart, for the spans that any decoder has found."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from ..spans.records import KINDS, Found, Labelled, Scored, Target
from .batch import Batch
from .stages import Sizes

_HIDDEN_WIDTH = 32


class KindClassifier(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.first = nn.Linear(sizes.states, _HIDDEN_WIDTH)
        self.last = nn.Linear(sizes.states, _HIDDEN_WIDTH, bias=False)
        self.alone = nn.Parameter(torch.zeros(_HIDDEN_WIDTH))  # for a span of one word
        self.output = nn.Linear(_HIDDEN_WIDTH, len(KINDS))

    def forward(self, batch: Batch, spans: Sequence[Sequence[Labelled | Scored]]) -> Tensor:
        """Gives (spans, kinds) logits, for the spans of all segments in turn."""
        states, tokens = batch.states.flatten(0, 1), batch.states.shape[1]
        edges = [
            (row * tokens + span.start, row * tokens + span.end - 1)
            for row, row_spans in enumerate(spans)
            for span in row_spans
        ]
        flat = np.fromiter(chain.from_iterable(edges), np.int64)
        first, last = torch.from_numpy(flat).to(states.device).view(-1, 2).T
        hidden = self.first(states.index_select(0, first))
        hidden = hidden + self.last(states.index_select(0, last))
        return self.output(gelu(hidden + (first == last)[:, None] * self.alone))

    def loss(self, batch: Batch, gold: Sequence[Target]) -> Tensor:
        logits = self(batch, [target.kinds for target in gold])
        kinds = [span.label for target in gold for span in target.kinds]
        truth = torch.tensor(kinds, dtype=torch.int64, device=logits.device)
        return nn.functional.cross_entropy(logits, truth, reduction="sum")

    def predict(self, batch: Batch, found: Found) -> Found:
        kinds = iter(self(batch, found).argmax(dim=1).tolist())
        return [
            [Scored(*span[:4], KINDS[next(kinds)]) for span in row_spans]
            for row_spans in found
        ]
