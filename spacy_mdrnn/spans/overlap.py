"""Policies that decide which spans may stand together."""

from collections.abc import Iterable
from typing import Literal, Protocol, TypeVar

Overlap = Literal["nested", "any", "flat"]


class Extent(Protocol):
    """Anything with a start and an exclusive end."""

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


ExtentT = TypeVar("ExtentT", bound=Extent)


def reading_order(span: Extent) -> tuple[int, int]:
    """Sort key: from left to right, and an outer span before those inside it."""
    return span.start, -span.end


def select(ranked: Iterable[ExtentT], overlap: Overlap) -> list[ExtentT]:
    """Take spans best first, and drop each that conflicts with one already kept.

    "any" sees no conflicts, "nested" forbids crossing, and "flat" forbids a shared
    position. The result is in reading order; spans on one extent keep their rank.
    """
    ranked = list(ranked)
    if overlap == "any" or (overlap in ("nested", "flat") and len(ranked) < 2):
        kept = ranked
    elif overlap == "nested":
        kept = _without_crossing(ranked)
    elif overlap == "flat":
        kept = _without_sharing(ranked)
    else:
        raise ValueError(f"overlap must be 'nested', 'any' or 'flat', not {overlap!r}.")
    return sorted(kept, key=reading_order)


def outermost(spans: Iterable[ExtentT]) -> list[ExtentT]:
    """Gives the flat layer of nested spans: longest first, then leftmost, then as given."""
    return select(sorted(spans, key=lambda s: (s.start - s.end, s.start)), "flat")


def inner(spans: Iterable[ExtentT]) -> list[ExtentT]:
    """Gives the spans that lie inside a longer one, in reading order."""
    found, reach = [], (0, 0)  # the span so far that ends last, as its end and its start
    for span in sorted(spans, key=reading_order):
        if span.end > reach[0]:
            reach = span.end, span.start
        elif (span.end, span.start) != reach:
            found.append(span)
    return found


def _without_sharing(ranked: Iterable[ExtentT]) -> list[ExtentT]:
    kept = []
    taken: set[int] = set()
    for span in ranked:
        positions = range(span.start, span.end)
        if taken.isdisjoint(positions):
            taken.update(positions)
            kept.append(span)
    return kept


def _without_crossing(ranked: Iterable[ExtentT]) -> list[ExtentT]:
    kept = []
    # A kept span crosses a new one if it has one edge strictly inside it and the other
    # strictly outside, so the farthest reach from each edge is all that matters.
    farthest_end: dict[int, int] = {}
    farthest_start: dict[int, int] = {}
    for span in ranked:
        start, end = span.start, span.end
        if end - start == 1:  # it crosses nothing, and nothing crosses it
            kept.append(span)
            continue
        for inside in range(start + 1, end):
            if farthest_end.get(inside, end) > end:
                break
            if farthest_start.get(inside, start) < start:
                break
        else:
            farthest_end[start] = max(end, farthest_end.get(start, end))
            farthest_start[end] = min(start, farthest_start.get(end, start))
            kept.append(span)
    return kept
