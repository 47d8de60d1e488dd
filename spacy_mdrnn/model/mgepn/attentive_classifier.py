"""MGEPN's classifier: an entity BiLSTM, attention over its context, and a ranking hinge."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ...nn.batch import Batch
from ...nn.candidates import Candidates, gold_labels, uncovered_labels
from ...nn.stages import Sizes
from ...spans.records import Target
from . import Context
from .ragged_lstm import RaggedLSTM

_TOKENS_AT_ONCE = 8192  # every candidate has a copy of its sentence
_NEGLIGIBLE_LOGIT_GAP = 20.0  # a weight under 2e-9 of the largest


class AttentiveClassifier(nn.Module):
    """Class 0 rejects a candidate, so that the output layer can grow at its end."""

    def __init__(
        self,
        sizes: Sizes,
        *,
        entity_width: int,
        context_width: int,
        hidden_width: int,
        context: Context,
        margin: float,
        dropout: float,
        bfloat16: bool,
    ) -> None:
        super().__init__()
        self.margin = margin
        self.entity = RaggedLSTM(
            sizes.words + sizes.contextual, entity_width, bfloat16=bfloat16
        )
        self.attention = (
            nn.Linear(self.entity.width, sizes.states, bias=False)
            if context == "attention"
            else None
        )
        self.context = (
            None
            if context == "none"
            else RaggedLSTM(sizes.states, context_width, bfloat16=bfloat16)
        )
        self.dropout = nn.Dropout(dropout)
        width = self.entity.width + (0 if self.context is None else self.context.width)
        self.hidden = nn.Linear(width, hidden_width)
        self.output = nn.Linear(hidden_width, 1 + sizes.labels)

    def forward(self, batch: Batch, candidates: Candidates) -> Tensor:
        """Gives (candidates, 1 + labels) logits."""
        if not len(candidates.row):
            return self.output(batch.states.new_zeros(0, self.hidden.out_features))
        words = torch.cat([batch.words, self.dropout(batch.decoder_contextual)], dim=2)
        size = max(1, _TOKENS_AT_ONCE // words.shape[1])
        chunks = torch.stack(list(candidates)).split(size, dim=1)
        features = torch.cat([self._represent(batch, words, *chunk) for chunk in chunks])
        return self.output(self.hidden(self.dropout(features)).relu())

    def loss(self, batch: Batch, candidates: Candidates, gold: Sequence[Target]) -> Tensor:
        logits = self(batch, candidates)
        labels = gold_labels(candidates, gold, logits.shape[1] - 1).bool()
        is_right = torch.cat([~labels.any(dim=1, keepdim=True), labels], dim=1)
        index, right = is_right.nonzero(as_tuple=True)
        if (uncovered := uncovered_labels(gold, labels.shape[1], logits)) is not None:
            # Outside the gold, an uncovered label is as right as a rejection.
            merged = nn.functional.pad(uncovered[candidates.row], (1, 0), value=True)
            is_right = is_right | (merged & is_right[:, :1])
            best = logits.masked_fill(~is_right, -torch.inf).argmax(dim=1)
            right = torch.where(right == 0, best[index], right)
        # Σ over the wrong classes of max(0, Δ + wrong − right)
        hinges = (self.margin + logits[index] - logits[index, right][:, None]).relu()
        return (hinges * ~is_right[index]).sum()

    def predict(
        self, batch: Batch, candidates: Candidates
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Gives the index, label and probability of each candidate that is not rejected."""
        probabilities, classes = self(batch, candidates).softmax(dim=1).max(dim=1)
        index = classes.nonzero()[:, 0]
        return index, classes[index] - 1, probabilities[index]

    def _represent(
        self, batch: Batch, words: Tensor, row: Tensor, first: Tensor, last: Tensor
    ) -> Tensor:
        """[m; e], or e alone without a context."""
        sizes = last - first + 1
        positions = torch.arange(words.shape[1], device=words.device)
        starts = row[:, None] * len(positions)
        e = self.entity.final(
            words.flatten(0, 1), starts + first[:, None] + positions, sizes
        )
        if self.context is None:
            return e
        # C is the sentence's states, closed up over the candidate's own.
        states, lengths = (
            batch.states.flatten(0, 1),
            batch.lengths.to(row.device)[row] - sizes,
        )
        padding = positions >= lengths[:, None]
        c = starts + (positions + sizes[:, None] * (positions >= first[:, None])) * ~padding
        a = None
        if self.attention is not None:
            # a = softmax(C W eᵀ) scales the rows of C.
            logits = (nn.functional.embedding(c, states) @ self.attention(e)[:, :, None])[
                ..., 0
            ]
            a = _attention_weights(logits, padding)
        return torch.cat([self.context.final(states, c, lengths, a), e], dim=1)


def _attention_weights(logits: Tensor, padding: Tensor) -> Tensor:
    """Gives a softmax over each row, in which negligible weights are exactly zero.

    Their gradients would be subnormal numbers, which Intel's processors multiply slowly.
    """
    lowest = torch.finfo(logits.dtype).min
    logits = logits.masked_fill(padding, lowest)
    is_negligible = logits < logits.amax(dim=1, keepdim=True) - _NEGLIGIBLE_LOGIT_GAP
    return logits.masked_fill(is_negligible, lowest).softmax(dim=1)
