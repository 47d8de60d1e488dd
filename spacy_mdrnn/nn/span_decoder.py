"""The decoder of `span_proposer`: propose candidates, then label or reject them."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..spans.records import Found, Scored, Target
from .batch import Batch
from .biluo_decoder import BiluoDecoder
from .candidates import Candidates
from .stages import MakeClassifier, MakeProposer, Sizes

# Both stages judge whether a span is a mention, so the bare product of their probabilities
# overstates that doubt. At this power, scores match precision on LitBank's and GUM's dev.
_POWER = 0.9
_PLAUSIBLE = 0.04  # as such a product


class SpanDecoder(nn.Module):
    def __init__(
        self,
        sizes: Sizes,
        *,
        propose: MakeProposer,
        classify: MakeClassifier,
        tagging_weight: float,
    ) -> None:
        super().__init__()
        self.proposer = propose(sizes)
        self.classifier = classify(sizes)
        self.tagging_weight = tagging_weight
        # A side task in training: tagging the outermost spans gives every word a signal.
        self.tagger = BiluoDecoder(sizes) if tagging_weight else None

    def loss(self, batch: Batch, gold: Sequence[Target]) -> Tensor:
        if any(target.covered is not None for target in gold):
            loss, candidates = self._propose_partial(batch, gold)
        else:
            loss, candidates = self.proposer.loss(batch, gold)
        if batch.phase == "classifier":
            return self.classifier.loss(batch, candidates, gold)
        if batch.phase == "joint":
            loss = loss + self.classifier.loss(batch, candidates, gold)
        if self.tagger is not None:
            loss = loss + self.tagging_weight * self.tagger.loss(batch, gold)
        return loss

    def _propose_partial(
        self, batch: Batch, gold: Sequence[Target]
    ) -> tuple[Tensor, Candidates]:
        """The proposer knows no labels, so it cannot leave the uncovered ones aside.

        What the model takes for a mention with such a label is unknown to the proposer.
        The classifier still learns there that the covered labels are wrong.
        """
        with torch.no_grad():
            found = self.predict(batch, _PLAUSIBLE)
        targets, spared = [], []
        for row, (target, spans) in enumerate(zip(gold, found, strict=True)):
            extents = [
                (start, end)
                for start, end, label, score, *_ in spans
                if target.covered is not None
                and label not in target.covered
                and score > _PLAUSIBLE**_POWER
                and not any(
                    left <= start and end <= right for left, right in target.unknown
                )
            ]
            targets.append(target._replace(unknown=target.unknown + extents))
            spared += [(row, start, end - 1) for start, end in extents]
        loss, candidates = self.proposer.loss(batch, targets)
        chosen = torch.stack(list(candidates), dim=1)
        both = torch.cat([chosen, chosen.new_tensor(spared).view(-1, 3)]).unique(dim=0)
        return loss, Candidates(*both.unbind(dim=1))

    def predict(self, batch: Batch, floor: float | None = None) -> Found:
        candidates, proposed = self.proposer.predict(batch, floor)
        index, labels, labelled = self.classifier.predict(batch, candidates)
        scores = (proposed[index] * labelled) ** _POWER
        chosen = Candidates(*(part[index] for part in candidates))
        return _by_segment(batch, chosen, labels, scores)

    def proposals(self, batch: Batch) -> Found:
        """Gives each segment's candidates, with the proposer's own probabilities."""
        candidates, proposed = self.proposer.predict(batch)
        return _by_segment(batch, candidates, torch.zeros_like(candidates[0]), proposed)


def _by_segment(batch: Batch, extents: Candidates, labels: Tensor, scores: Tensor) -> Found:
    spans = torch.stack([*extents, labels], dim=1)
    found: Found = [[] for _ in range(len(batch.lengths))]
    for (row, first, last, label), score in zip(
        spans.tolist(), scores.tolist(), strict=True
    ):
        found[row].append(Scored(first, last + 1, label, score))
    return found
