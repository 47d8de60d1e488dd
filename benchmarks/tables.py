"""Tables as the docs show them."""

from collections.abc import Iterable
from statistics import fmean, stdev


def spread(figures: Iterable[float], digits: int = 1) -> str:
    """The mean over the seeds, and their standard deviation if there are several."""
    values = list(figures)
    deviation = f" ± {stdev(values):.{digits}f}" if len(values) > 1 else ""
    return f"{fmean(values):.{digits}f}{deviation}"


def markdown(columns: list[str], rows: list[list[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
