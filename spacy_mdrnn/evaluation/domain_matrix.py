"""The source × target matrix, from the results of its cells."""

from typing import Any

import numpy as np

from ..errors import InputError
from .pairs import row
from .report import FORMAT_VERSION
from .statistics import p_value
from .tables import SIGNIFICANT, Table


def make_matrix(results: list[dict[str, Any]], domains: list[str]) -> dict[str, Any]:
    """Gives the scores of all cells.

    In its own domain, a source is scored on all its folds' documents together.
    """
    cells: dict[str, dict[str, Any]] = {}
    for result in results:
        for target, counts in result["counts"].items():
            cell = cells.setdefault(result["source"], {}).setdefault(target, {})
            cell.setdefault("documents", []).extend(counts)
            cell.setdefault("tested", []).append(result["tested"][target])
            cell.setdefault("runs", []).append(_row(counts)["f"])
            cell.update(_row(cell["documents"]))
    return {"format_version": FORMAT_VERSION, "domains": domains, "cells": cells}


def _row(counts: list[list[int]]) -> dict[str, float]:
    return row(*np.array(counts, dtype=int).reshape(-1, 3).sum(axis=0).tolist())


def add_baseline(matrix: dict[str, Any], baseline: dict[str, Any], name: str) -> None:
    """To each cell that the baseline has too."""
    matrix["baseline"] = name
    for source, targets in matrix["cells"].items():
        for target, cell in targets.items():
            if not (other := baseline["cells"].get(source, {}).get(target)):
                continue
            ours, theirs = (np.array(c["documents"], dtype=float) for c in (cell, other))
            if other["tested"] != cell["tested"] or (ours[:, 0] != theirs[:, 0]).any():
                raise InputError(
                    f"{name}: its {source} to {target} was scored on other gold. A baseline "
                    "needs the same data, --pool, --folds and --seed, and the same layer."
                )
            cell["difference"], cell["p_value"] = (
                cell["f"] - other["f"],
                p_value(theirs, ours),
            )


def cell_text(cell: dict[str, Any] | None) -> str:
    if cell is None:
        return "-"
    text = f"{100 * cell['f']:.1f}"
    if len(cell["runs"]) > 1:
        text += f" ± {100 * np.std(cell['runs'], ddof=1):.1f}"
    if "difference" in cell:
        text += f" ({100 * cell['difference']:+.1f}{'*' * (cell['p_value'] < SIGNIFICANT)})"
    return text


def matrix_table(matrix: dict[str, Any]) -> Table:
    rows = [
        [source, *(cell_text(targets.get(target)) for target in matrix["domains"])]
        for source, targets in matrix["cells"].items()
    ]
    return Table(["source", *matrix["domains"]], rows)


def legend(matrix: dict[str, Any]) -> str:
    text = "F1, trained on the row and scored on the column. ± is the deviation over folds."
    if "baseline" in matrix:
        text += f" In brackets, the gain over {matrix['baseline']}; * is p < {SIGNIFICANT}."
    return text
