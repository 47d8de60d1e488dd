"""The pages of `evaluate --html` and `cross-domain`."""

from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..pages import drawn, write_page
from . import domain_matrix, tables
from .errors import ERRORS, extent, find_errors
from .pairs import Item, Pair
from .systems import Layer

_CONTEXT = 70  # characters on each side of an error


def write_report(
    path: Path, report: dict[str, Any], layers: list[Layer], title: str
) -> None:
    sections = [
        {
            "heading": tables.heading(scores, report["documents"]),
            "tables": list(tables.section_tables(scores)),
            "remarks": list(tables.remarks(scores)),
            "scores": scores,
            "errors": [error for pair in layer.pairs for error in _in_context(pair)],
        }
        for layer in layers
        for scores in [report["scores"][layer.name]]
    ]
    method = tables.method(report)
    write_page(path, "report", title=title, method=method, sections=sections, errors=ERRORS)


def write_heat_map(path: Path, matrix: dict[str, Any], title: str) -> None:
    scores = [
        cell["f"] for targets in matrix["cells"].values() for cell in targets.values()
    ]
    write_page(
        path,
        "matrix",
        title=title,
        matrix=matrix,
        low=min(scores),
        high=max(scores),
        legend=domain_matrix.legend(matrix),
        cell_text=domain_matrix.cell_text,
    )


def _in_context(pair: Pair) -> Iterator[dict[str, Any]]:
    sides = [
        sorted(items, key=lambda item: item.start) for items in (pair.gold, pair.predicted)
    ]
    for error in find_errors(pair):
        start, end = _window(pair.text, *extent(error))
        gold, predicted = (
            [
                drawn(item._asdict(), start, item == focus)
                for item in _within(items, start, end)
            ]
            for items, focus in zip(sides, (error.gold, error.predicted), strict=True)
        )
        yield {
            "error": error.name,
            "labels": [item.label for item in (error.gold, error.predicted) if item],
            "id": pair.id,
            "text": pair.text[start:end],
            "rows": {"gold": gold, "predicted": predicted},
        }


def _window(text: str, start: int, end: int) -> tuple[int, int]:
    """With its context, cut at spaces where there are any."""
    left, right = max(0, start - _CONTEXT), min(len(text), end + _CONTEXT)
    if left > 0:
        left = max(left, text.find(" ", left, start) + 1)
    if right < len(text) and " " in text[end:right]:
        right = text.rindex(" ", end, right)
    return left, right


def _within(items: list[Item], start: int, end: int) -> list[Item]:
    first, last = (
        bisect_left(items, at, key=lambda item: item.start) for at in (start, end)
    )
    return [item for item in items[first:last] if item.end <= end]
