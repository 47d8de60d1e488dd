"""Line plots, as the coordinates and texts that the template draws."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

_WIDTH, _HEIGHT = 300, 250  # as in parts.html
_MOST_TICKS = 6

Point = tuple[float, float, str]  # with its tooltip


class Plot(NamedTuple):
    caption: str
    x_name: str
    y_name: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    lines: dict[str, list[Point]]
    guide: str  # an SVG path
    note: str


class _Axes:
    """Across is a score from 0 to 1. Up are percentages, over a range that holds `shares`."""

    def __init__(self, shares: Iterable[float]) -> None:
        percentages = [100 * share for share in shares]
        for step in (1, 2, 5, 10, 20):
            self._low = min(step * math.floor(min(percentages) / step), 100 - step)
            self._high = max(step * math.ceil(max(percentages) / step), self._low + step)
            if (self._high - self._low) / step <= _MOST_TICKS:
                break
        self.x_ticks = [(self.x(tick / 5), f"{tick / 5:.1f}") for tick in range(6)]
        self.y_ticks = [
            (self.y(tick / 100), str(tick))
            for tick in range(self._low, self._high + 1, step)
        ]

    def x(self, score: float) -> float:
        return round(_WIDTH * score, 1)

    def y(self, share: float) -> float:
        return round(_HEIGHT * (self._high - 100 * share) / (self._high - self._low), 1)


def threshold_plot(sweep: dict[str, Any]) -> Plot:
    """Gives the SVG of the scores by threshold, from the `sweep` of a metrics file."""
    names = {"p": "precision", "r": "recall", "f": "F1"}
    curve = [row for row in sweep["curve"] if row["predicted"]]
    axes = _Axes(row[key] for row in curve for key in names)

    def values(row: dict[str, Any]) -> str:
        scores = ", ".join(f"{name} {100 * row[key]:.1f}" for key, name in names.items())
        return f"{row['threshold']:.2f}: {scores}"

    return Plot(
        caption="Scores by threshold",
        x_name="threshold",
        y_name="%",
        x_ticks=axes.x_ticks,
        y_ticks=axes.y_ticks,
        lines={
            name: [(axes.x(r["threshold"]), axes.y(r[key]), values(r)) for r in curve]
            for key, name in names.items()
        },
        guide=f"M{axes.x(sweep['best']['threshold'])} 0V{_HEIGHT}",
        note=f"The dashed line is the best threshold, {values(sweep['best'])}.",
    )


def calibration_plot(calibration: dict[str, Any]) -> Plot:
    """Gives the SVG of precision by score, from the `calibration` of a metrics file."""
    axes = _Axes([0, 1])
    points = [
        (
            axes.x(row["score"]),
            axes.y(row["p"]),
            f"{row['predicted']:,} predictions, with a mean score of {row['score']:.2f}: "
            f"{100 * row['p']:.1f}% are right",
        )
        for row in calibration["bins"]
    ]
    return Plot(
        caption="Calibration",
        x_name="mean score",
        y_name="%",
        x_ticks=axes.x_ticks,
        y_ticks=axes.y_ticks,
        lines={"precision": points},
        guide=f"M0 {_HEIGHT}L{_WIDTH} 0",
        note="On the dashed line, a score of 0.8 is right 80% of the time.",
    )


def link_plot(links: dict[str, Any]) -> Plot:
    """Gives the SVG of precision against coverage, from the `links` of a metrics file."""
    axes = _Axes(row["p"] for row in links["curve"])
    points = [
        (
            axes.x(row["coverage"]),
            axes.y(row["p"]),
            f"From a link score of {row['threshold']:.2f}: {100 * row['p']:.1f}% are right, "
            f"and {100 * row['coverage']:.1f}% of the gold's links are covered",
        )
        for row in links["curve"]
    ]
    return Plot(
        caption="Links: precision against coverage",
        x_name="share of the gold's links",
        y_name="%",
        x_ticks=axes.x_ticks,
        y_ticks=axes.y_ticks,
        lines={"precision": points},
        guide="",
        note="Each point leaves out the links under a score.",
    )
