"""Label evidence shared between the occurrences of a name in one document.

The network reads a sentence at a time, so "Barak said" may leave it unsure where "prime
minister Ehud Barak" did not.
"""

import math
from collections import defaultdict
from itertools import starmap
from typing import Any

from spacy.attrs import IS_LOWER, IS_SPACE, IS_STOP, LOWER
from spacy.tokens import Doc

from .records import Scored, best_first

# Probabilities far below this are all alike as evidence.
_FLOOR = 0.01
# A full name says more of its last word than that word does when it stands alone.
_FULL_NAME_WEIGHT = 2.0

_Name = tuple[int, ...]


def agree(doc: Doc, spans: list[Scored], weight: float) -> list[Scored]:
    """Move each name's label distribution towards the mean of its occurrences.

    `spans` has each extent once for every label that it might have. The scores of an extent
    keep their sum, and those of a name that occurs once do not change. Best first.
    """
    extents: dict[tuple[int, int], list[Scored]] = defaultdict(list)
    for span in spans:
        extents[span[:2]].append(span)
    if len(extents) < 2:
        return best_first(spans)
    table: Any = doc.to_array([LOWER, IS_LOWER, IS_STOP, IS_SPACE])
    keys, is_lower, is_stop, is_space = table.T.tolist()

    def name_of(start: int, end: int) -> _Name:
        """A name's words, and none for a pronoun or a description such as "mayor of Ghent"."""
        if is_stop[end - 1] or 1 in is_lower[start:end]:
            return ()
        if 1 in is_space[start:end]:
            return tuple(keys[at] for at in range(start, end) if not is_space[at])
        return tuple(keys[start:end])

    pools: dict[_Name, list[tuple[float, list[Scored]]]] = defaultdict(list)
    names = list(starmap(name_of, extents))
    for name, readings in zip(names, extents.values(), strict=True):
        if name:
            pools[name].append((1.0, readings))
            if len(name) > 1:
                pools[name[-1:]].append((_FULL_NAME_WEIGHT, readings))
    # Where all the occurrences of a name can have only one label, there is nothing to share.
    means = {
        name: _mean(
            [(say * _total(readings), _evidence(readings)) for say, readings in pools[name]]
        )
        for name in set(names)
        if len(pools[name]) > 1
        and len({span.label for _, readings in pools[name] for span in readings}) > 1
    }

    agreed = []
    for name, readings in zip(names, extents.values(), strict=True):
        if name in means:
            mixed = _mean([(1 - weight, _evidence(readings)), (weight, means[name])])
            odds = {label: math.expm1(value) for label, value in mixed.items()}
            scale = _total(readings) / sum(odds.values())
            start, end, _, _, kind, head = readings[0]
            readings = [
                Scored(start, end, label, value * scale, kind, head)
                for label, value in odds.items()
            ]
        agreed += readings
    return best_first(agreed)


def _total(spans: list[Scored]) -> float:
    return sum([span.score for span in spans])


def _evidence(spans: list[Scored]) -> dict[int, float]:
    total = _total(spans)
    return {span.label: math.log1p(span.score / total / _FLOOR) for span in spans}


def _mean(votes: list[tuple[float, dict[int, float]]]) -> dict[int, float]:
    total = sum(weight for weight, _ in votes)
    mean: dict[int, float] = defaultdict(float)
    for weight, evidence in votes:
        for label, value in evidence.items():
            mean[label] += value * weight / total
    return mean
