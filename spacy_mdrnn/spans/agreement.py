"""Label evidence shared between the occurrences of a name in one document.

The network reads a sentence at a time, so "Barak said" may leave it unsure where "prime
minister Ehud Barak" did not.
"""

import math
from collections import defaultdict

from spacy.tokens import Doc

from .records import Scored, best_first

# Probabilities far below this are all alike as evidence.
_FLOOR = 0.01
# A full name says more of its last word than that word does when it stands alone.
_FULL_NAME_WEIGHT = 2.0


def agree(doc: Doc, spans: list[Scored], weight: float) -> list[Scored]:
    """Move each name's label distribution towards the mean of its occurrences.

    `spans` has each extent once for every label that it might have. The scores of an extent
    keep their sum, and those of a name that occurs once do not change. Best first.
    """
    extents: dict[tuple[int, int], dict[int, float]] = defaultdict(dict)
    kinds = {span[:2]: span.kind for span in spans}
    for start, end, label, score, _ in spans:
        extents[start, end][label] = score
    names = {extent: _name(doc, *extent) for extent in extents}

    pools: dict[tuple[str, ...], list[tuple[float, dict[int, float]]]] = defaultdict(list)
    for extent, scores in extents.items():
        if name := names[extent]:
            vote = sum(scores.values()), _evidence(scores)
            pools[name].append(vote)
            if len(name) > 1:
                pools[name[-1:]].append((_FULL_NAME_WEIGHT * vote[0], vote[1]))
    means = {name: _mean(votes) for name, votes in pools.items() if len(votes) > 1}

    agreed = []
    for extent, scores in extents.items():
        if names[extent] in means:
            mixed = _mean([(1 - weight, _evidence(scores)), (weight, means[names[extent]])])
            odds = {label: math.expm1(value) for label, value in mixed.items()}
            scale = sum(scores.values()) / sum(odds.values())
            scores = {label: value * scale for label, value in odds.items()}
        agreed += [Scored(*extent, *scored, kinds[extent]) for scored in scores.items()]
    return best_first(agreed)


def _name(doc: Doc, start: int, end: int) -> tuple[str, ...]:
    """A name's words, and none for a pronoun or a description such as "mayor of Ghent"."""
    words = [token for token in doc[start:end] if not token.is_space]
    if any(word.is_lower for word in words) or words[-1].is_stop:
        return ()
    return tuple(word.lower_ for word in words)


def _evidence(scores: dict[int, float]) -> dict[int, float]:
    total = sum(scores.values())
    return {label: math.log1p(score / total / _FLOOR) for label, score in scores.items()}


def _mean(votes: list[tuple[float, dict[int, float]]]) -> dict[int, float]:
    total = sum(weight for weight, _ in votes)
    mean: dict[int, float] = defaultdict(float)
    for weight, evidence in votes:
        for label, value in evidence.items():
            mean[label] += value * weight / total
    return mean
