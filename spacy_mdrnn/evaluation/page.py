"""The pages of `evaluate --html` and `cross-domain`."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..pages import drawn, write_page
from ..pages.plots import calibration_plot, link_plot, threshold_plot
from . import domain_matrix, tables
from .error_rows import GAP, link_passages
from .errors import ERRORS, Error, extent, find_errors
from .links import LINK_ERRORS, Linked, link_errors
from .pairs import Item, Pair
from .systems import Layer

_CONTEXT = 70  # characters on each side of an error


def write_report(
    path: Path, report: dict[str, Any], layers: list[Layer], title: str
) -> None:
    sections = [_section(report, layer) for layer in layers]
    method = tables.method(report)
    write_page(path, "report", title=title, method=method, sections=sections)


def _section(report: dict[str, Any], layer: Layer) -> dict[str, Any]:
    scores = report["scores"][layer.name]
    errors = [
        error
        for number, pair in enumerate(layer.pairs, 1)
        for error in _in_context(pair, number)
    ]
    errors += [
        error
        for number, linked in enumerate(layer.linked, 1)
        for error in _wrong_links(linked, number)
    ]
    plots = {"sweep": threshold_plot, "calibration": calibration_plot, "links": link_plot}
    return {
        "heading": tables.heading(scores, report["documents"]),
        "tables": list(tables.section_tables(scores)),
        "remarks": list(tables.remarks(scores)),
        "scores": scores,
        "plots": [plot(scores[key]) for key, plot in plots.items() if key in scores],
        "errors": errors,
        "error_names": ERRORS + LINK_ERRORS * bool(layer.linked),
        # By label and kind of error. "" stands for all.
        "error_counts": Counter(
            (label, name)
            for error in errors
            for label in (error["label"], "")
            for name in (error["error"], "")
        ),
    }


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


def _in_context(pair: Pair, number: int) -> Iterator[dict[str, Any]]:
    sides = [
        sorted(items, key=lambda item: item.start) for items in (pair.gold, pair.predicted)
    ]
    stretches = _covered_stretches(pair)
    document = f"document {number}" if pair.id is None else pair.id
    for error in find_errors(pair):
        start, end = _window(pair.text, *extent(error))
        # A mention that reaches into the window is shown whole.
        first, last = (bisect_left(stretches, (edge,)) - 1 for edge in (start, end))
        if first >= 0 and stretches[first][1] > start:
            start = stretches[first][0]
        end = max(end, stretches[last][1])
        gold, predicted = (
            [
                drawn(item._asdict(), start, item == focus)
                for item in _within(items, start, end)
            ]
            for items, focus in zip(sides, (error.gold, error.predicted), strict=True)
        )
        yield {
            "error": error.name,
            "label": next(item.label for item in (error.gold, error.predicted) if item),
            "heading": " · ".join([error.name, document, *_offsets(error)]),
            "text": pair.text[start:end],
            "rows": {"gold": gold, "predicted": predicted},
        }


def _wrong_links(linked: Linked, number: int) -> Iterator[dict[str, Any]]:
    """Gives each with its two ends marked, of which the mention is in focus."""
    pair = linked.pair
    for name, mention, other in link_errors(linked):
        text, spans = "", []
        for start, end in link_passages(pair.text, mention, other):
            text += GAP if text else ""
            spans += [
                drawn(item._asdict(), start - len(text), item is mention)
                for item in (mention, other)
                if start <= item.start and item.end <= end
            ]
            text += pair.text[start:end]
        words = [
            " ".join(pair.text[item.start : item.end].split()) for item in (mention, other)
        ]
        verb = "is not linked to" if name == "split entity" else "is linked to"
        heading = [
            name,
            pair.id or f"document {number}",
            f"“{words[0]}” {verb} “{words[1]}”",
        ]
        if mention.link is not None and name != "split entity":
            heading.append(f"link score {mention.link:.2f}")
        yield {
            "error": name,
            "label": mention.label,
            "heading": " · ".join(heading),
            "text": text,
            "rows": {"predicted": spans},
        }


def _offsets(error: Error) -> Iterator[str]:
    for side, item in (("gold", error.gold), ("predicted", error.predicted)):
        if item:
            yield f"{side} {item.start}–{item.end}"


def _covered_stretches(pair: Pair) -> list[tuple[int, int]]:
    """Gives the stretches that mentions cover, in order.

    Mentions that overlap lie in one stretch.
    """
    stretches: list[tuple[int, int]] = []
    for start, end in sorted(item[:2] for item in (*pair.gold, *pair.predicted)):
        if stretches and start < stretches[-1][1]:
            start, earlier_end = stretches.pop()
            end = max(end, earlier_end)
        stretches.append((start, end))
    return stretches


def _window(text: str, start: int, end: int) -> tuple[int, int]:
    """Gives an extent with its context, cut at spaces where there are any."""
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
    return items[first:last]
