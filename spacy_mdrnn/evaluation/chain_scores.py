"""MUC, B³ and CEAF (by entity) and their mean, as in the CoNLL-2012 shared task.

Mentions match by exact extent, and chains of one mention are left out on both sides.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.gold import GOLD_KEY, gold_links
from .pairs import Item, make_pair, predictions

Chains = list[set[tuple[int, int]]]
METRICS = {"muc": "MUC", "b_cubed": "B³", "ceaf": "CEAF", "mean": "their mean"}


def chain_pair(reference: Doc, predicted: list[Item]) -> tuple[Chains, Chains] | None:
    """Both sides, by character. None if the gold has no chains.

    `predicted` counts no whitespace, as `make_pair` takes it.
    """
    links = gold_links(reference)
    if links is None or (pair := make_pair(reference, GOLD_KEY, predicted)) is None:
        return None
    gold, found = defaultdict(set), defaultdict(set)
    for start, end, name in links:
        gold[name].add((reference[start].idx, reference[start:end].end_char))
    for item in pair.predicted:
        if item.chain is not None:
            found[item.chain].add(item[:2])
    return list(gold.values()), list(found.values())


def chain_scores(pairs: Iterable[tuple[Chains, Chains]]) -> dict[str, dict[str, float]]:
    """Precision, recall and F1 by each of METRICS, over the documents' (gold, predicted)."""
    sums = np.zeros((3, 2, 2))  # the metric; recall or precision; what is right, and of all
    for pair in pairs:
        sides = [[chain for chain in side if len(chain) > 1] for side in pair]
        sizes = [list(map(len, side)) for side in sides]
        home = {mention: n for n, chain in enumerate(sides[1]) for mention in chain}
        shared = Counter(
            (n, home[mention])
            for n, chain in enumerate(sides[0])
            for mention in chain
            if mention in home
        )
        likeness = {k: 2 * n / (sizes[0][k[0]] + sizes[1][k[1]]) for k, n in shared.items()}
        matched = sum(map(_best_matching, _connected(likeness)))
        for side, size in enumerate(sizes):
            sums[0, side] += shared.total() - len(shared), sum(size) - len(size)
            sums[1, side] += (
                sum(n * n / size[k[side]] for k, n in shared.items()),
                sum(size),
            )
            sums[2, side] += matched, len(size)
    recall, precision = (sums[..., 0] / np.maximum(sums[..., 1], 1)).T
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-12)
    table = np.column_stack([precision, recall, f1])
    rows = [*table.tolist(), table.mean(axis=0).tolist()]
    return {
        k: dict(zip("prf", row, strict=True)) for k, row in zip(METRICS, rows, strict=True)
    }


def _connected(likeness: dict[tuple[int, int], float]) -> Iterable[NDArray[Any]]:
    """A table for each set of chains that share mentions, as most sets are tiny."""
    neighbours = defaultdict(list)
    for gold, found in likeness:
        neighbours[gold].append(~found)
        neighbours[~found].append(gold)
    while neighbours:
        nodes = [next(iter(neighbours))]
        for node in nodes:
            nodes += neighbours.pop(node, ())
        rows, columns = {n for n in nodes if n >= 0}, {~n for n in nodes if n < 0}
        table = np.array([[likeness.get((r, c), 0.0) for c in columns] for r in rows])
        yield table if len(rows) <= len(columns) else table.T


def _best_matching(table: NDArray[Any]) -> float:
    """The Hungarian method: each row in turn takes the cheapest path to a free column."""
    rows, columns = table.shape
    row_price, price = np.zeros(rows), np.zeros(columns + 1)
    owner = np.full(columns + 1, -1)  # the last column is where each path starts
    for row in range(rows):
        owner[columns], column = row, columns
        cost, before = np.full(columns, np.inf), np.zeros(columns, int)
        is_reached = np.zeros(columns + 1, bool)
        while owner[column] >= 0:
            is_reached[column] = True
            through = -table[owner[column]] - row_price[owner[column]] - price[:-1]
            is_cheaper = ~is_reached[:-1] & (through < cost)
            cost[is_cheaper], before[is_cheaper] = through[is_cheaper], column
            column = int(np.where(is_reached[:-1], np.inf, cost).argmin())
            step = cost[column]
            row_price[owner[is_reached]] += step
            price[is_reached] -= step
            cost[~is_reached[:-1]] -= step
        while column != columns:
            owner[column], column = owner[before[column]], before[column]
    return float(sum(table[r, c] for c, r in enumerate(owner[:-1]) if r >= 0))


def score_chains(examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
    made = (chain_pair(eg.reference, _linked(eg.predicted)) for eg in examples)
    if not (pairs := [pair for pair in made if pair]):
        return dict.fromkeys(f"chains_{name}" for name in "prf")
    return {f"chains_{name}": value for name, value in chain_scores(pairs)["mean"].items()}


def _linked(doc: Doc) -> list[Item]:
    keys = [key for key, group in doc.spans.items() if "chains" in group.attrs]
    return predictions(doc, keys[0]) if keys else []


def build_chains_scorer() -> Callable[..., dict[str, Any]]:
    return score_chains
