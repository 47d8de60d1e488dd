"""The spans of a batch of Docs as one array, so that numpy can choose among them.

Offsets are positions in the batch, as in `TokenTable`. A table is in reading order, and the
spans on one extent have the best first.
"""

from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import LOWER
from spacy.strings import get_string_id

from .overlap import Overlap, select
from .records import KINDS, Scored

NONE = -1  # for a kind or a head
# The fields of `Scored`, as the kernel lays them out. A kind is its index in KINDS.
SPAN = np.dtype(
    [*((name, "i4") for name in ("start", "end", "label", "kind", "head")), ("score", "f4")]
)
SpanTable = NDArray[Any]


class TokenColumns(Protocol):
    """The attributes of a batch's tokens, which the offsets of a table index."""

    def __getitem__(self, attribute: int) -> NDArray[np.int64]: ...

    def doc_numbers(self, positions: NDArray[Any]) -> NDArray[np.int64]: ...


def is_among(
    tokens: TokenColumns, positions: NDArray[Any], words: Iterable[str]
) -> NDArray[np.bool_]:
    """Whether the token at each position is one of the words, in lower case."""
    keys = _sorted_keys(words if isinstance(words, frozenset) else frozenset(words))
    found = tokens[LOWER].take(positions, mode="clip")
    return keys.take(keys.searchsorted(found), mode="clip") == found


@cache
def _sorted_keys(words: frozenset[str]) -> NDArray[np.int64]:
    return np.sort(np.fromiter(map(get_string_id, words), np.uint64).view(np.int64))


def span_table(spans: Iterable[Scored]) -> SpanTable:
    rows = [
        (
            start,
            end,
            label,
            KINDS.index(kind) if kind else NONE,
            NONE if head is None else head,
            score,
        )
        for start, end, label, score, kind, head in spans
    ]
    return in_order(np.array(rows, SPAN))


def in_order(spans: SpanTable) -> SpanTable:
    if len(spans) < 2:
        return spans
    extents = (spans["start"].astype(np.int64) << 32) - spans["end"]
    # Scores are not negative, so their bits are in their order.
    ranks = spans["label"] - (spans["score"].view(np.int32).astype(np.int64) << 32)
    return spans.take(np.lexsort((ranks, extents)))


def is_best(spans: SpanTable) -> NDArray[np.bool_]:
    """Gives for each span whether it is the first on its extent."""
    starts, ends, is_first = spans["start"], spans["end"], np.ones(len(spans), bool)
    is_first[1:] = (starts[1:] != starts[:-1]) | (ends[1:] != ends[:-1])
    return is_first


def positions_in(spans: SpanTable) -> NDArray[np.int64]:
    """Gives the positions of each span's tokens, end to end."""
    lengths = spans["end"] - spans["start"]
    firsts = lengths.cumsum() - lengths
    return np.arange(lengths.sum()) + (spans["start"] - firsts).repeat(lengths)


class _Row(NamedTuple):
    start: int
    end: int
    row: int


def without_conflicts(spans: SpanTable, overlap: Overlap) -> SpanTable:
    """Gives the spans that the policy keeps.

    Only the few clusters that hold a conflict need `select`.
    """
    if overlap == "flat":
        spans = spans.compress(is_best(spans))
    if overlap == "any" or len(spans) < 2:
        return spans
    starts, ends = spans["start"], spans["end"]
    opens_cluster = np.ones(len(spans), bool)
    opens_cluster[1:] = starts[1:] >= np.maximum.accumulate(ends)[:-1]
    in_conflict = ~opens_cluster if overlap == "flat" else _is_unmatched(starts, ends)
    if not in_conflict.any():
        return spans
    clusters = opens_cluster.cumsum()
    is_contested = np.bincount(clusters, in_conflict)[clusters] > 0
    rows = is_contested.nonzero()[0]
    rows = rows[np.lexsort((ends[rows], starts[rows], -spans["score"][rows]))]
    ranked = map(_Row, starts[rows].tolist(), ends[rows].tolist(), rows.tolist())
    is_contested[[kept.row for kept in select(ranked, overlap)]] = False
    return spans.compress(~is_contested)


def _is_unmatched(starts: NDArray[Any], ends: NDArray[Any]) -> NDArray[np.bool_]:
    """Spans nest as brackets do if each closes at the depth at which it has opened."""
    rows = np.arange(len(starts))
    closing = np.lexsort((-rows, ends))
    depths_before = rows - ends[closing].searchsorted(starts, "right")
    depths_after = np.empty_like(rows)
    depths_after[closing] = starts.searchsorted(ends[closing]) - rows - 1
    return depths_before != depths_after
