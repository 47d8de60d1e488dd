"""Spans as plain values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

SpansT = TypeVar("SpansT")
OtherT = TypeVar("OtherT")

KINDS = ("name", "nominal", "pronoun")
PERSON_LABELS = ("PERSON", "PER", "person")
PLACE_LABELS = ("LOC", "GPE", "place")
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


class Candidate(NamedTuple):
    """A span that a network finds possible, by character."""

    start: int
    end: int
    label: str
    score: float
    kind: str | None = None
    is_bare: bool = True  # a bare name, and no whole mention


# For each of several segments, the spans that were found in it.
Found = list[list[Scored]]


@dataclass(frozen=True)
class Findings(Generic[SpansT]):
    """All that a network finds: three tables or lists of spans, each with its own labels."""

    mentions: SpansT
    names: SpansT  # the bare names, if the network has a tagger for them
    proposals: SpansT  # the candidates for mentions, on request. All have the label 0.

    def map(self, change: Callable[[SpansT], OtherT]) -> "Findings[OtherT]":
        """Gives the result of applying a function to each of the three."""
        return Findings(change(self.mentions), change(self.names), change(self.proposals))


# The findings of one segment, by its own words.
InSegment = Findings[list[Scored]]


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
