"""Uncertainty, from resampling whole documents. Counts are (documents, …, 3): see `Pair`."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.float64]

_RESAMPLES, _SHUFFLES, _AT_ONCE = 1000, 10_000, 100


def f1(counts: Counts) -> Counts:
    return 2 * counts[..., 2] / np.maximum(counts[..., 0] + counts[..., 1], 1)


def _resampled(counts: Counts) -> Iterator[Counts]:
    random, n = np.random.default_rng(0), len(counts)
    for _ in range(_RESAMPLES // _AT_ONCE):
        weights = random.multinomial(n, np.full(n, 1 / n), size=_AT_ONCE)
        yield np.asarray(np.tensordot(weights, counts, axes=1), np.float64)


def intervals(counts: Counts) -> list[list[float] | None]:
    """Gives each row's 95% bootstrap interval of F1, from (documents, rows, 3) counts.

    A row has none if fewer than two documents count in it. A resample that has drawn none of
    a row's documents says nothing of that row.
    """
    totals = np.concatenate([*_resampled(counts)])  # (resamples, rows, 3)
    scores, is_drawn = f1(totals), totals.sum(axis=2) > 0
    return [
        np.percentile(scores[is_drawn[:, row], row], [2.5, 97.5]).tolist()
        if documents > 1
        else None
        for row, documents in enumerate(counts.any(axis=2).sum(axis=0))
    ]


def difference_interval(first: Counts, second: Counts) -> list[float]:
    """Gives the interval of the second's F1 less the first's, on the same resamples."""
    scores = f1(np.concatenate([*_resampled(np.stack([first, second], axis=1))]))
    return np.percentile(scores[:, 1] - scores[:, 0], [2.5, 97.5]).tolist()


def p_value(first: Counts, second: Counts) -> float:
    """Gives a two-sided p: how often swapping the systems in random documents gives such a gap."""
    random, moved = np.random.default_rng(0), second - first
    totals = first.sum(axis=0), second.sum(axis=0)
    gap, as_large = abs(f1(totals[1]) - f1(totals[0])), 0
    for _ in range(_SHUFFLES // _AT_ONCE):
        shift = random.integers(2, size=(_AT_ONCE, len(first))) @ moved
        as_large += int(
            (abs(f1(totals[1] - shift) - f1(totals[0] + shift)) >= gap - 1e-12).sum()
        )
    return (as_large + 1) / (_SHUFFLES + 1)


def f1_interval(scores: dict[str, Any]) -> tuple[float, float]:
    """Gives a row's interval, widened to Wilson's for its mentions.

    Resampling a few documents without an error gives 100 to 100, which says nothing.
    """
    f, n = scores["f"], max(1, (scores["gold"] + scores["predicted"]) / 2)
    z2 = 1.96**2
    middle = (f + z2 / (2 * n)) / (1 + z2 / n)
    reach = math.sqrt(z2 * (f * (1 - f) / n + z2 / (4 * n**2))) / (1 + z2 / n)
    low, high = scores.get("interval", (f, f))
    return max(0, min(low, middle - reach)), min(1, max(high, middle + reach))
