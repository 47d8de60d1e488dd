"""Exact-match precision, recall and F1, by character offset.

spaCy's span scorer drops nested gold by default, and ignores predictions that miss the
gold tokens. Here every gold span and every prediction counts.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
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
        # A match must have the right kind too; for a model without kinds, only the label.
        self.by_kind: dict[str, PRFScore] = defaultdict(PRFScore)
        self.predicts_kinds = False
        self.inner = PRFScore()  # recall on the gold that lies inside a longer mention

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
        gold = _by_offset(layer.spans, layer.kinds, offsets)
        unknown = [(offsets[start], offsets[end]) for start, end in layer.unknown]
        doc, key = example.predicted, self.predicted_key
        spans = doc.ents if key is None else doc.spans.get(key, ())
        # A document without mentions cannot show that its corpus has kinds.
        has_kinds = any(layer.kinds) or not gold
        kinds = [span._.mention_kind if has_kinds else None for span in spans]
        predicted = _by_offset(spans, kinds, solid_offsets(doc))
        if layer.covers is not None:
            predicted = {
                span: kind for span, kind in predicted.items() if span[2] in layer.covers
            }
        self.predicts_kinds |= any(kinds)
        for match in inner_spans(gold):
            _count(self.inner, match in predicted)
        for match, kind in gold.items():
            _count(self.by_label[match[2]], match in predicted)
            if kind:
                found = match in predicted and predicted[match] in (kind, None)
                _count(self.by_kind[kind], found)
        for match, kind in predicted.items():
            start, end, label = match
            if match not in gold:
                if any(left <= start and end <= right for left, right in unknown):
                    continue
                self.by_label[label].fp += 1
            if kind and (match not in gold or gold[match] not in (kind, None)):
                self.by_kind[kind].fp += 1


def inner_spans(spans: Iterable[tuple[int, int, str]]) -> Iterator[tuple[int, int, str]]:
    """Those that lie inside a longer one."""
    outer = (0, 0)  # the first extent that reaches as far as any so far
    for span in sorted(spans, key=lambda span: (span[0], -span[1])):
        if span[1] > outer[1]:
            outer = span[:2]
        elif span[:2] != outer:
            yield span


def _count(score: PRFScore, found: bool) -> None:
    score.tp += found
    score.fn += not found


def _by_offset(
    spans: Iterable[Span], kinds: list[str | None], offsets: list[int]
) -> dict[tuple[int, int, str], str | None]:
    return {
        (offsets[span.start], offsets[span.end], span.label_): kind
        for span, kind in zip(spans, kinds, strict=True)
    }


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
