"""Spans as plain values."""

from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import NamedTuple

KINDS = ("name", "nominal", "pronoun")
PROPOSAL = -1  # the label of an untyped candidate
FAINT = 0.01  # a label this much less likely than an extent's best is no runner-up


class Labelled(NamedTuple):
    start: int
    end: int
    label: int


class Scored(NamedTuple):
    start: int
    end: int
    label: int
    score: float
    kind: str | None = None
    head: int | None = None  # counted as `start` is


# For each of several segments or Docs, the spans that were found in it.
Found = list[list[Scored]]


def best_first(spans: Iterable[Scored]) -> list[Scored]:
    """Equal scores keep their order."""
    return sorted(spans, key=attrgetter("score"), reverse=True)


class Target(NamedTuple):
    """The gold of one segment, by word."""

    spans: list[Labelled]
    # Stretches that may hold further mentions: nothing inside one is a negative.
    unknown: list[tuple[int, int]]
    # The spans whose kind is known, labelled with its index in KINDS.
    kinds: list[Labelled]
    # The labels that were annotated, if not all. Any span may have one of the others.
    covered: frozenset[int] | None = None
    # The spans whose head is known, labelled with that word.
    heads: Sequence[Labelled] = ()
