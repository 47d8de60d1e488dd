"""Spans as plain values."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

from numpy.typing import NDArray

IndexT = TypeVar("IndexT", int, NDArray[Any])

KINDS = ("name", "nominal", "pronoun")
PERSON_LABELS = ("PERSON", "PER", "person")
PROPOSAL = -1  # the label of an untyped candidate
FIRST_NAME = -2  # bare names have labels of their own, which count down from here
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


# For each of several segments, the spans that were found in it.
Found = list[list[Scored]]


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
    # The bare names, by their own labels. None if they are unknown.
    names: "Target | None" = None


def name_label(index: IndexT) -> IndexT:
    """From a bare name's place among its labels to its `Scored.label`, and back."""
    return FIRST_NAME - index


def split_names(spans: list[Scored]) -> tuple[list[Scored], list[Scored]]:
    """The mentions, and the bare names with their labels counted from 0."""
    names = [
        Scored(span.start, span.end, name_label(span.label), span.score, "name", span.head)
        for span in spans
        if span.label <= FIRST_NAME
    ]
    return [span for span in spans if span.label > FIRST_NAME] if names else spans, names
