"""One layer's scores, taken apart."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np

from ..spans.overlap import inner
from .errors import ERRORS, find_errors
from .pairs import Item, Pair, recall_row, row
from .statistics import intervals

_GOLD, _PREDICTED, _CORRECT = range(3)
_LENGTHS = {"1": 1, "2": 2, "3-5": 5, "6-10": 10, "11+": np.inf}
TABLES = ("labels", "kinds", "lengths", "nesting", "seen", "domains")

Cell = tuple[str, str, int]  # a table, its row, and which of the three counts


def words_of(text: str) -> str:
    """Gives the words that make two mentions the same one, for seen against unseen."""
    return "".join(text.split())


def break_down(pairs: list[Pair], seen: Collection[str] | None = None) -> dict[str, Any]:
    """`seen` has the `words_of` each mention in the training set."""
    cells = [Counter(_cells(pair, seen)) for pair in pairs]
    names = sorted(
        {("", ""), *(cell[:2] for counted in cells for cell in counted)}, key=_order
    )
    index = {name: position for position, name in enumerate(names)}
    counts = np.zeros((len(pairs), len(names), 3))
    for document, counted in enumerate(cells):
        for (table, name, column), count in counted.items():
            counts[document, index[table, name], column] = count
    rows: list[dict[str, Any]] = [row(*map(int, totals)) for totals in counts.sum(axis=0)]
    for scores, interval in zip(
        rows, intervals(counts) if len(pairs) > 1 else (), strict=False
    ):
        if interval:
            scores["interval"] = interval
    section: dict[str, Any] = rows[0] | {table: {} for table in TABLES}
    for (table, name), scores in zip(names[1:], rows[1:], strict=True):
        section[table][name] = scores
    section["kinds"] = _kinds_that_tell(section["kinds"])
    inside = section["nesting"].get("inner", row(0, 0, 0))
    section["inner"] = recall_row(inside["gold"], inside["correct"])
    return section | _errors(pairs, section)


def _order(name: tuple[str, str]) -> tuple[str, float, str]:
    return name[0], _LENGTHS[name[1]] if name[0] == "lengths" else 0, name[1]


def _cells(pair: Pair, seen: Collection[str] | None) -> Iterator[Cell]:
    gold = {item[:3]: item for item in pair.gold}
    # A right prediction is inner if its gold is, and a wrong one if another holds it.
    nested = {item[:3] for item in inner(pair.gold)}
    nested |= {item[:3] for item in inner(pair.predicted)} - set(gold)
    tables: dict[str, Callable[[Item], str]] = {
        "": lambda item: "",
        "labels": lambda item: item.label,
        "lengths": lambda item: next(
            k for k, most in _LENGTHS.items() if item.words <= most
        ),
        "nesting": lambda item: "inner" if item[:3] in nested else "outer",
    }
    if seen is not None:
        tables["seen"] = lambda item: (
            "seen" if words_of(pair.text[item.start : item.end]) in seen else "unseen"
        )
    if domain := pair.domain:
        tables["domains"] = lambda item: str(domain)
    for table, name in tables.items():
        yield from ((table, name(item), _GOLD) for item in pair.gold)
        yield from ((table, name(item), _PREDICTED) for item in pair.predicted)
        yield from (
            (table, name(item), _CORRECT) for item in pair.predicted if item[:3] in gold
        )
    yield from (("kinds", item.kind, _GOLD) for item in pair.gold if item.kind)
    for item in pair.predicted:
        # A match must have the right kind too; for a model without kinds, only the label.
        match = gold.get(item[:3])
        if match and match.kind and item.kind in (match.kind, None):
            yield "kinds", match.kind, _CORRECT
        if item.kind and (not match or match.kind):
            yield "kinds", item.kind, _PREDICTED


def _kinds_that_tell(rows: dict[str, Any]) -> dict[str, Any]:
    """Empty if the gold has no kinds. Precision needs a model that predicts them."""
    if not any(scores["gold"] for scores in rows.values()):
        return {}
    if any(scores["predicted"] for scores in rows.values()):
        return rows
    return {
        kind: recall_row(scores["gold"], scores["correct"]) for kind, scores in rows.items()
    }


def _errors(pairs: list[Pair], section: dict[str, Any]) -> dict[str, Any]:
    counts = Counter(dict.fromkeys(ERRORS, 0))
    # By gold label, then by predicted label, on the same extent. "" stands for none.
    confusion: dict[str, Counter[str]] = defaultdict(Counter)
    for label, scores in section["labels"].items():
        confusion[label][label] = scores["correct"]
    for name, gold, predicted in (error for pair in pairs for error in find_errors(pair)):
        counts[name] += 1
        if gold:
            confusion[gold.label][
                predicted.label if predicted and name == "label" else ""
            ] += 1
        if predicted and name != "label":
            confusion[""][predicted.label] += 1
    lenient = row(
        section["gold"], section["predicted"], section["correct"] + counts["boundary"]
    )
    matrix = {label: dict(counted) for label, counted in confusion.items()}
    return {"lenient": lenient, "errors": dict(counts), "confusion": matrix}
