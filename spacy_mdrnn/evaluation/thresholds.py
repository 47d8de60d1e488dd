"""What scores are worth: calibration, and the sweep over thresholds."""

from collections import Counter
from typing import Any

import numpy as np

from .pairs import Pair, row
from .statistics import f1

_BINS = 10
THRESHOLDS = [step / 20 for step in range(20)]
# With less gold than this, a label's own threshold would fit noise.
_ENOUGH_GOLD = 20
# With fewer gold mentions, the 95% interval of an F1 is about 25 points wide or more.
ENOUGH_TO_JUDGE = 50


def has_scores(pairs: list[Pair]) -> bool:
    scores = [item.score for pair in pairs for item in pair.predicted]
    return bool(scores) and None not in scores


def _outcomes(pairs: list[Pair]) -> tuple[Any, Any, Any]:
    """Gives each prediction's score, whether it is right, and its label."""
    items = [item for pair in pairs for item in pair.predicted]
    hits = np.array([hit for pair in pairs for hit in pair.hits()])
    return np.array([i.score for i in items]), hits, np.array([i.label for i in items])


def calibration(pairs: list[Pair]) -> dict[str, Any]:
    return calibration_of(*_outcomes(pairs)[:2])


def calibration_of(scores: Any, hits: Any) -> dict[str, Any]:
    """The error is the mean gap between score and precision, over bins of equal width."""
    bin_numbers = (scores * _BINS).astype(int).clip(0, _BINS - 1)
    bins = [
        {"score": scores[at].mean(), "p": hits[at].mean(), "predicted": int(at.sum())}
        for at in (bin_numbers == number for number in np.unique(bin_numbers))
    ]
    error = sum(abs(b["score"] - b["p"]) * b["predicted"] for b in bins) / len(scores)
    return {"error": error, "bins": bins}


def sweep(pairs: list[Pair]) -> dict[str, Any]:
    """`pairs` hold what a pipeline finds with no threshold. Best is by overall F1."""
    scores, hits, labels = _outcomes(pairs)
    gold = Counter(item.label for pair in pairs for item in pair.gold)
    kept = scores >= np.array(THRESHOLDS)[:, None]  # (thresholds, predictions)
    counts = {}  # for each label, (thresholds, 3)
    for label in sorted({*gold, *labels.tolist()}):
        kept_of_label = kept & (labels == label)
        columns = (
            np.full(len(kept), gold[label]),
            kept_of_label.sum(axis=1),
            (kept_of_label & hits).sum(axis=1),
        )
        counts[label] = np.stack(columns, axis=1)
    totals = sum(counts.values(), np.zeros((len(kept), 3)))
    best = _middle_of_the_best(f1(totals))
    chosen = dict.fromkeys(counts, best)
    total = totals[best]
    # Each label in turn takes its best threshold. A second round settles their interplay.
    for label in [label for label in counts if gold[label] >= _ENOUGH_GOLD] * 2:
        trials = total - counts[label][chosen[label]] + counts[label]
        if f1(trials).max() > f1(total):
            chosen[label] = _middle_of_the_best(f1(trials))
            total = trials[chosen[label]]
    curve = [
        {"threshold": t, **row(*map(int, c))}
        for t, c in zip(THRESHOLDS, totals, strict=True)
    ]
    label_thresholds = {label: THRESHOLDS[at] for label, at in chosen.items() if at != best}
    return {
        "curve": curve,
        "best": curve[best],
        "best_by_label": {"thresholds": label_thresholds, **row(*map(int, total))},
    }


def _middle_of_the_best(scores: Any) -> int:
    tied = (scores == scores.max()).nonzero()[0]
    return int(tied[len(tied) // 2])
