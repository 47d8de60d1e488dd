"""Spans as plain values."""

from typing import NamedTuple


class Labelled(NamedTuple):
    start: int
    end: int
    label: int


class Scored(NamedTuple):
    start: int
    end: int
    label: int
    score: float


class Target(NamedTuple):
    """The gold of one segment, by word."""

    spans: list[Labelled]
    # Stretches that may hold further mentions: nothing inside one is a negative.
    unknown: list[tuple[int, int]]
