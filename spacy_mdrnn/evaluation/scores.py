"""The scorers that training uses: exact-match precision, recall and F1."""

from collections import Counter
from collections.abc import Callable, Iterable
from itertools import compress
from typing import Any

from spacy.training import Example

from ..annotations.gold import GOLD_KEY, has_bare_names
from .pairs import make_pair, predictions, shares


def _for_training(
    examples: Iterable[Example], key: str | None, prefix: str, rename: dict[str, str] | None
) -> dict[str, Any]:
    made = (
        make_pair(eg.reference, key, predictions(eg.predicted, key), rename)
        for eg in examples
    )
    if not (pairs := [pair for pair in made if pair]):
        return dict.fromkeys(f"{prefix}_{name}" for name in ("p", "r", "f", "per_type"))
    gold = Counter(item.label for pair in pairs for item in pair.gold)
    predicted = Counter(item.label for pair in pairs for item in pair.predicted)
    correct = Counter(
        item.label for pair in pairs for item in compress(pair.predicted, pair.hits())
    )
    per_type = {
        k: shares(gold[k], predicted[k], correct[k]) for k in sorted(gold | predicted)
    }
    values = {
        **shares(gold.total(), predicted.total(), correct.total()),
        "per_type": per_type,
    }
    return {f"{prefix}_{name}": value for name, value in values.items()}


def score_ents(examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
    return _for_training(examples, None, "ents", settings.get("rename"))


def score_spans(
    examples: Iterable[Example], *, spans_key: str, **settings: Any
) -> dict[str, Any]:
    examples = list(examples)
    whole = [example for example in examples if not has_bare_names(example.reference)]
    scores = _for_training(whole, spans_key, f"spans_{spans_key}", settings.get("rename"))
    if names := [example for example in examples if has_bare_names(example.reference)]:
        scores |= score_ents(names, **settings)
    if not any(GOLD_KEY in example.predicted.spans for example in examples):
        # A factory's score weights cannot follow its spans_key. Unless another component
        # owns the default names, they carry these scores too, and model-best stays right.
        for name in "prf":
            scores[f"spans_{GOLD_KEY}_{name}"] = scores[f"spans_{spans_key}_{name}"]
    return scores


def build_ents_scorer() -> Callable[..., dict[str, Any]]:
    return score_ents


def build_spans_scorer() -> Callable[..., dict[str, Any]]:
    return score_spans
