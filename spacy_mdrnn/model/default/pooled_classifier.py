"""Labels for candidates, from their edges and an attention-weighted mean."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from ...nn.batch import Batch
from ...nn.candidates import (
    Candidates,
    gold_labels,
    span_weights,
    uncovered_labels,
    weighted_loss,
)
from ...nn.stages import Sizes
from ...spans.records import FAINT, Target

# Attention logits stay within this bound, so their exponentials need no shifting.
_ATTENTION_BOUND = 8.0
_CERTAIN_NO = -1e4


class PooledClassifier(nn.Module):
    """Each label has a sigmoid of its own, so an extent may take several, or none."""

    def __init__(self, sizes: Sizes, *, hidden_width: int, dropout: float) -> None:
        super().__init__()
        self.attention = nn.Linear(sizes.states, 1, bias=False)
        self.hidden = nn.Linear(3 * sizes.states + sizes.words, hidden_width)
        self.dropout = nn.Dropout(dropout)
        self.output = nn.Linear(hidden_width, sizes.labels)
        nn.init.constant_(self.output.bias, -math.log(sizes.labels + 1))

    def forward(self, batch: Batch, candidates: Candidates) -> Tensor:
        """Gives (candidates, labels) logits."""
        states = batch.states.flatten(0, 1)  # (batch * tokens, width)
        first = candidates.row * batch.states.shape[1] + candidates.first
        lengths = candidates.last - candidates.first + 1
        parts = [
            states.index_select(0, first),
            states.index_select(0, first + lengths - 1),
            *self._pool(states, batch.words.flatten(0, 1), first, lengths),
        ]
        hidden = gelu(self.hidden(torch.cat(parts, dim=1)))
        return self.output(self.dropout(hidden))

    def loss(self, batch: Batch, candidates: Candidates, gold: Sequence[Target]) -> Tensor:
        logits = self(batch, candidates)
        truth = gold_labels(candidates, gold, logits.shape[1])
        if (uncovered := uncovered_labels(gold, logits.shape[1], logits)) is not None:
            # Such a label is taken for a certain no, which costs and teaches nothing.
            logits = logits.masked_fill(uncovered[candidates.row], _CERTAIN_NO)
        weights = span_weights(batch, gold)[tuple(candidates)]
        each = weighted_loss(logits, truth, weights[:, None] ** truth)
        # On gold spans the labels also compete, as they do when the best one is chosen.
        return each - (logits.log_softmax(dim=1) * truth).sum()

    def predict(
        self, batch: Batch, candidates: Candidates
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Index, label and probability: each candidate's best label, and any likely one."""
        labelled = self(batch, candidates).sigmoid()  # (candidates, labels)
        taken = (labelled > 0.5).scatter(1, labelled.argmax(dim=1, keepdim=True), True)
        if batch.with_runners_up:
            taken |= labelled >= FAINT * labelled.amax(dim=1, keepdim=True)
        index, labels = taken.nonzero(as_tuple=True)
        return index, labels, labelled[index, labels]

    def _pool(
        self, states: Tensor, words: Tensor, first: Tensor, lengths: Tensor
    ) -> list[Tensor]:
        # Every candidate's words, end to end: `owner` is the candidate, `token` the word.
        owner = torch.repeat_interleave(lengths)
        offsets = lengths.cumsum(0) - lengths
        token = torch.arange(len(owner), device=owner.device) + (first - offsets)[owner]
        logits = (self.attention(states)[:, 0] / _ATTENTION_BOUND).tanh() * _ATTENTION_BOUND
        weights = logits.exp()[token]
        totals = weights.new_zeros(len(lengths)).index_add(0, owner, weights)
        shares = weights / totals[owner]
        return [
            nn.functional.embedding_bag(
                token, x, offsets, mode="sum", per_sample_weights=shares
            )
            for x in (states, words)
            if x.shape[1]
        ]
