"""Picks the head word of the spans that any decoder has found."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..spans.records import Found, Labelled, Scored, Target
from .batch import Batch
from .stages import Sizes

_HIDDEN_WIDTH = 32


class HeadFinder(nn.Module):
    """A softmax over a span's words. Each is judged beside the span's first and last."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.roles = nn.Linear(sizes.states, 3 * _HIDDEN_WIDTH)
        self.edges = nn.Parameter(torch.zeros(2, _HIDDEN_WIDTH))  # for the first and last
        self.output = nn.Linear(_HIDDEN_WIDTH, 1, bias=False)

    def forward(self, batch: Batch, spans: Sequence[Sequence[Labelled | Scored]]) -> Tensor:
        """Gives (spans, words) logits for the spans of all segments in turn, padded with -inf."""
        tokens, device = batch.states.shape[1], batch.states.device
        extents = [
            (row * tokens + span.start, span.end - span.start)
            for row, in_row in enumerate(spans)
            for span in in_row
        ]
        firsts, lengths = torch.tensor(extents, device=device).T
        as_word, as_first, as_last = self.roles(batch.states.flatten(0, 1)).chunk(3, dim=1)
        inside = torch.arange(int(lengths.max()), device=device) < lengths[:, None]
        span, offset = inside.nonzero(as_tuple=True)
        at_edge = torch.stack([offset == 0, offset == lengths[span] - 1], dim=1)
        hidden = (
            as_word[firsts[span] + offset]
            + (as_first[firsts] + as_last[firsts + lengths - 1])[span]
            + at_edge.float() @ self.edges
        )
        logits = self.output(hidden.relu())[:, 0]
        return logits.new_full(inside.shape, -torch.inf).masked_scatter(inside, logits)

    def loss(self, batch: Batch, gold: Sequence[Target]) -> Tensor:
        heads = [span.label - span.start for target in gold for span in target.heads]
        if not heads:
            return batch.states.new_zeros(())
        logits = self(batch, [target.heads for target in gold])
        truth = torch.tensor(heads, device=logits.device)
        return nn.functional.cross_entropy(logits, truth, reduction="sum")

    def predict(self, batch: Batch, found: Found) -> Found:
        if not any(found):
            return found
        offsets = iter(self(batch, found).argmax(dim=1).tolist())
        return [[s._replace(head=s.start + next(offsets)) for s in row] for row in found]
