"""Exact-match precision, recall and F1, by character offset.

spaCy's span scorer drops nested gold by default, and ignores predictions that miss the
gold tokens. Here every gold span and every prediction counts.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import spacy
from spacy.scorer import PRFScore
from spacy.tokens import Span
from spacy.training import Example

from ..spans.gold import GOLD_KEY, read_layer
from ..spans.offsets import solid_offsets


class Scores:
    """Compares one predicted layer with one gold layer. A key of None is `doc.ents`."""

    def __init__(self, predicted_key: str | None, gold_key: str | None) -> None:
        self.predicted_key = predicted_key
        self.gold_key = gold_key
        self.documents = 0
        self.by_label: dict[str, PRFScore] = defaultdict(PRFScore)

    @property
    def total(self) -> PRFScore:
        return sum(self.by_label.values(), PRFScore())

    def add(self, example: Example) -> None:
        """Count an Example, unless it is not annotated for the gold layer."""
        layer = read_layer(example.reference, self.gold_key)
        if layer is None:
            return
        self.documents += 1
        offsets = solid_offsets(example.reference)
        gold = _by_offset(layer.spans, offsets)
        unknown = [(offsets[start], offsets[end]) for start, end in layer.unknown]
        doc, key = example.predicted, self.predicted_key
        spans = doc.ents if key is None else doc.spans.get(key, ())
        predicted = _by_offset(spans, solid_offsets(doc))
        for _, _, label in gold & predicted:
            self.by_label[label].tp += 1
        for _, _, label in gold - predicted:
            self.by_label[label].fn += 1
        for start, end, label in predicted - gold:
            if not any(left <= start and end <= right for left, right in unknown):
                self.by_label[label].fp += 1


def _by_offset(spans: Iterable[Span], offsets: list[int]) -> set[tuple[int, int, str]]:
    return {(offsets[span.start], offsets[span.end], span.label_) for span in spans}


def _for_training(
    examples: Iterable[Example], key: str | None, prefix: str
) -> dict[str, Any]:
    scores = Scores(key, key)
    for example in examples:
        scores.add(example)
    if not scores.documents:
        return dict.fromkeys(f"{prefix}_{name}" for name in ("p", "r", "f", "per_type"))
    per_type = {label: prf.to_dict() for label, prf in sorted(scores.by_label.items())}
    values = {**scores.total.to_dict(), "per_type": per_type}
    return {f"{prefix}_{name}": value for name, value in values.items()}


def score_ents(examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
    return _for_training(examples, None, "ents")


def score_spans(
    examples: Iterable[Example], *, spans_key: str, **settings: Any
) -> dict[str, Any]:
    examples = list(examples)
    scores = _for_training(examples, spans_key, f"spans_{spans_key}")
    if not any(GOLD_KEY in example.predicted.spans for example in examples):
        # A factory's score weights cannot follow its spans_key. Unless another component
        # owns the default names, they carry these scores too, and model-best stays right.
        for name in "prf":
            scores[f"spans_{GOLD_KEY}_{name}"] = scores[f"spans_{spans_key}_{name}"]
    return scores


@spacy.registry.scorers("spacy-mdrnn.EntsScorer.v1")
def build_ents_scorer() -> Callable[..., dict[str, Any]]:
    return score_ents


@spacy.registry.scorers("spacy-mdrnn.SpansScorer.v1")
def build_spans_scorer() -> Callable[..., dict[str, Any]]:
    return score_spans
