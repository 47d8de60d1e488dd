"""What is wrong with each mention that is not exactly right."""

from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from .pairs import Item, Pair

ERRORS = ("label", "boundary", "label and boundary", "missed", "spurious")


class Error(NamedTuple):
    name: str  # one of ERRORS
    gold: Item | None
    predicted: Item | None


def find_errors(pair: Pair) -> list[Error]:
    """Gives the errors in reading order.

    Each mention is in at most one, which is the mildest that fits.
    """
    exact = {item[:3] for item in pair.gold} & {item[:3] for item in pair.predicted}
    gold = [item for item in pair.gold if item[:3] not in exact]
    predicted = [item for item in pair.predicted if item[:3] not in exact]
    free_gold, free_predicted, errors = set(gold), set(predicted), []
    for error in sorted(_overlaps(gold, predicted), key=_rank):
        if error.gold in free_gold and error.predicted in free_predicted:
            free_gold.remove(error.gold)
            free_predicted.remove(error.predicted)
            errors.append(error)
    errors += [Error("missed", item, None) for item in gold if item in free_gold]
    errors += [
        Error("spurious", None, item) for item in predicted if item in free_predicted
    ]
    return sorted(errors, key=extent)


def extent(error: Error) -> tuple[int, int]:
    items = [item for item in (error.gold, error.predicted) if item]
    return min(item.start for item in items), max(item.end for item in items)


def _overlaps(gold: list[Item], predicted: list[Item]) -> Iterator[Error]:
    predicted = sorted(predicted, key=lambda item: item.start)
    starts = [item.start for item in predicted]
    longest = max((item.end - item.start for item in predicted), default=0)
    for one in gold:
        near = slice(bisect_left(starts, one.start - longest), bisect_left(starts, one.end))
        for other in predicted[near]:
            if other.end > one.start:
                mild = 0 if one[:2] == other[:2] else 1 if one.label == other.label else 2
                yield Error(ERRORS[mild], one, other)


def _rank(error: Error) -> tuple[int, float]:
    """Gives the possible errors with the mildest first, then the one whose mentions share most."""
    assert error.gold and error.predicted
    start, end = extent(error)
    shared = min(error.gold.end, error.predicted.end) - max(
        error.gold.start, error.predicted.start
    )
    return ERRORS.index(error.name), -shared / (end - start)
