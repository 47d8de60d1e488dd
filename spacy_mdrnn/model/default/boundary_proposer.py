"""Untyped candidates, from a score for every pair of a first and a last word."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import gelu

from ...nn.batch import Batch
from ...nn.candidates import Candidates, gold_masks, likely, span_weights, weighted_loss
from ...nn.stages import Sizes
from ...spans.records import Target

_LENGTH_BIASES = 32
_LONGEST_WAVE = 200.0  # words for each radian of the slowest rotation


class BoundaryProposer(nn.Module):
    max_length = None

    def __init__(
        self, sizes: Sizes, *, width: int, min_probability: float, candidates_per_gold: int
    ) -> None:
        super().__init__()
        self.min_probability = min_probability
        self.candidates_per_gold = candidates_per_gold
        self.edges = nn.Linear(sizes.states, 2 * width)
        self.pair = nn.Linear(width, width)
        self.first_alone = nn.Linear(width, 1, bias=False)
        self.length_bias = nn.Parameter(torch.full((_LENGTH_BIASES,), -3.0))

    def forward(self, batch: Batch) -> Tensor:
        """Gives (batch, first, last) logits; -inf where there is no such span."""
        first, last = gelu(self.edges(batch.states)).chunk(2, dim=2)
        turns, distance = _geometry(first.shape[1], first.shape[2] // 6, first.device)
        # logit[i, j] = R(i) (W first[i] + b) · R(j) last[j] + u · first[i] + bias[j - i]
        bias = torch.cat([self.length_bias, self.length_bias.new_full([1], -torch.inf)])
        logits = torch.baddbmm(
            self.first_alone(first) + bias[distance],
            _rotate(self.pair(first), turns),
            _rotate(last, turns).transpose(1, 2),
        )
        return logits.masked_fill_(~batch.mask[:, None, :], -torch.inf)

    def loss(self, batch: Batch, gold: Sequence[Target]) -> tuple[Tensor, Candidates]:
        """Gives the loss, and what the classifier learns from: gold, and the best of the rest."""
        logits = self(batch)
        is_gold, is_unknown = gold_masks(batch, gold)
        known = is_gold | (~logits.isneginf() & ~is_unknown)
        known_logits, chosen = logits[known], is_gold[known]
        weights = span_weights(batch, gold)[known]
        loss = weighted_loss(known_logits, chosen.float(), weights)
        count = min(len(chosen), self.candidates_per_gold * (int(chosen.sum()) + 1))
        chosen[known_logits.detach().topk(count, sorted=False).indices] = True
        return loss, Candidates(*known.nonzero()[chosen].unbind(dim=1))

    def predict(
        self, batch: Batch, floor: float | None = None
    ) -> tuple[Candidates, Tensor]:
        """Gives the candidates and their probabilities. `floor` overrules the least of those."""
        probabilities = self(batch).sigmoid()
        # In a long list or table, pairs that lie farther apart than any in training can be
        # likely by the hundred. They must not take the places of the short mentions.
        positions = torch.arange(probabilities.shape[1], device=probabilities.device)
        words = (positions - positions[:, None]).abs() + 1
        chosen = likely(probabilities, batch.lengths, floor or self.min_probability, words)
        extents = chosen.nonzero(as_tuple=True)
        return Candidates(*extents), probabilities[extents]


def _geometry(tokens: int, pairs: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Gives (2, tokens, pairs) cosines and sines; each (first, last)'s length bias, or -1."""
    positions = np.arange(tokens)
    angles = positions[:, None] * _LONGEST_WAVE ** (-np.arange(pairs) / pairs)
    turns = np.array([np.cos(angles), np.sin(angles)], dtype=np.float32)
    distance = (positions - positions[:, None]).clip(-1, _LENGTH_BIASES - 1)
    return torch.from_numpy(turns).to(device), torch.from_numpy(distance).to(device)


def _rotate(x: Tensor, turns: Tensor) -> Tensor:
    """Rotary positions on a third of the features, so that a product knows its distance."""
    (cos, sin), pairs = turns, turns.shape[2]
    a, b, rest = x.split([pairs, pairs, x.shape[2] - 2 * pairs], dim=2)
    return torch.cat([a * cos - b * sin, a * sin + b * cos, rest], dim=2)
