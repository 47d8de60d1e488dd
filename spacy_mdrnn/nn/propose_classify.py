"""The head of `span_proposer`: propose candidates, then label or reject them."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from ..spans.records import PROPOSAL, Scored, Target
from .anchor_proposer import AnchorProposer
from .attentive_classifier import AttentiveClassifier
from .batch import Batch, Found, Sizes
from .biluo_decoder import BiluoDecoder
from .boundary_proposer import BoundaryProposer
from .pooled_classifier import PooledClassifier


class ProposeClassify(nn.Module):
    def __init__(
        self,
        sizes: Sizes,
        *,
        proposer: BoundaryProposer | AnchorProposer,
        classifier: PooledClassifier | AttentiveClassifier,
        tagging_weight: float,
    ) -> None:
        super().__init__()
        self.proposer = proposer
        self.classifier = classifier
        self.tagging_weight = tagging_weight
        # A side task in training: tagging the outermost spans gives every word a signal.
        self.tagger = BiluoDecoder(sizes) if tagging_weight else None

    def loss(self, batch: Batch, gold: Sequence[Target]) -> Tensor:
        loss, candidates = self.proposer.loss(batch, gold)
        if batch.phase == "classifier":
            return self.classifier.loss(batch, candidates, gold)
        if batch.phase == "joint":
            loss = loss + self.classifier.loss(batch, candidates, gold)
        if self.tagger is not None:
            loss = loss + self.tagging_weight * self.tagger.loss(batch, gold)
        return loss

    def predict(self, batch: Batch) -> Found:
        candidates, proposed = self.proposer.predict(batch)
        index, labels, labelled = self.classifier.predict(batch, candidates)
        scores = (proposed[index] * labelled).sqrt()
        if batch.with_proposals:
            every = torch.arange(len(proposed), device=index.device)
            labels = torch.cat([labels, torch.full_like(every, PROPOSAL)])
            index, scores = torch.cat([index, every]), torch.cat([scores, proposed])
        spans = torch.stack([*(part[index] for part in candidates), labels], dim=1)
        found: Found = [[] for _ in range(len(batch.lengths))]
        for (row, first, last, label), score in zip(
            spans.tolist(), scores.tolist(), strict=True
        ):
            found[row].append(Scored(first, last + 1, label, score))
        return found
