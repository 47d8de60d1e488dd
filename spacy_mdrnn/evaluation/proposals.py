"""How good a proposer's untyped candidates are, and how good they could be."""

from typing import Any

from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.training import Example

from ..annotations.gold import read_layer
from ..annotations.offsets import solid_offsets
from ..components.loading import our_components
from ..components.span_proposer import SpanProposer
from .pairs import recall_row, row


class ProposalScores:
    """Extents only. `max_length` is the most words that the proposer can offer."""

    def __init__(self, key: str, max_length: int | None) -> None:
        self.key = key
        self.max_length = max_length
        self.total = PRFScore()
        self.reachable = PRFScore()

    def add(self, example: Example, gold_key: str | None) -> None:
        if (layer := read_layer(example.reference, gold_key)) is None:
            return
        offsets = solid_offsets(example.reference)
        gold = {(offsets[span.start], offsets[span.end]) for span in layer.spans}
        unknown = [(offsets[start], offsets[end]) for start, end in layer.unknown]
        predicted_offsets = solid_offsets(example.predicted)
        proposed = {
            (predicted_offsets[s.start], predicted_offsets[s.end])
            for s in example.predicted.spans[self.key]
        }
        if layer.covers is not None:  # any other may be a mention with another label
            proposed &= gold
        self.total.tp += len(proposed & gold)
        self.total.fn += len(gold - proposed)
        self.total.fp += sum(
            not any(left <= start and end <= right for left, right in unknown)
            for start, end in proposed - gold
        )
        for span in layer.spans:
            words = sum(not token.is_space for token in span)
            fits = self.max_length is None or words <= self.max_length
            self.reachable.tp += fits
            self.reachable.fn += not fits

    def row(self) -> dict[str, Any]:
        total, reachable = self.total, self.reachable
        return row(total.tp + total.fn, total.tp + total.fp, total.tp) | {
            "max_length": self.max_length,
            "ceiling": recall_row(reachable.tp + reachable.fn, reachable.tp),
        }


def write_proposals(nlp: Language) -> dict[str | None, ProposalScores]:
    """Let every proposer write its candidates. Gives their scores, by layer."""
    pipes = [
        pipe for pipe in our_components(nlp).values() if isinstance(pipe, SpanProposer)
    ]
    for pipe in pipes:
        pipe.proposals_key = pipe.proposals_key or f"{pipe.spans_key}_proposals"
    return {
        p.spans_key: ProposalScores(str(p.proposals_key), p.max_span_length) for p in pipes
    }
