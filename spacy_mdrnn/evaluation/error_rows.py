"""Errors as flat rows, which a DataFrame or a JSONL file can hold."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from .errors import extent, find_errors
from .links import link_errors
from .pairs import Item, Pair
from .systems import Layer

_CONTEXT = 40  # characters on each side
_LONGEST_LINK = 400  # characters between its ends, that are shown whole
GAP = " […] "


class ErrorRow(NamedTuple):
    """Offsets count the characters of the gold's text. A side that is absent is all None.

    For a wrong link, the predicted side is the mention, and `linked_` is the other end.
    """

    document: str | None  # its id
    layer: str
    error: str  # one of ERRORS or of LINK_ERRORS
    gold_start: int | None
    gold_end: int | None
    gold_text: str | None
    gold_label: str | None
    predicted_start: int | None
    predicted_end: int | None
    predicted_text: str | None
    predicted_label: str | None
    score: float | None
    context: str
    link_score: float | None = None
    linked_start: int | None = None
    linked_end: int | None = None
    linked_text: str | None = None


def error_rows(layer: Layer) -> Iterator[ErrorRow]:
    for pair in layer.pairs:
        for error in find_errors(pair):
            yield ErrorRow(
                pair.id,
                layer.name,
                error.name,
                *side(pair, error.gold),
                *side(pair, error.predicted),
                error.predicted.score if error.predicted else None,
                context(pair.text, *extent(error)),
            )
    for linked in layer.linked:
        pair = linked.pair
        for name, mention, other in link_errors(linked):
            passage = GAP.join(
                pair.text[slice(*each)] for each in link_passages(pair.text, mention, other)
            )
            yield ErrorRow(
                pair.id,
                layer.name,
                name,
                *side(pair, None),
                *side(pair, mention),
                mention.score,
                passage,
                mention.link,
                *side(pair, other)[:3],
            )


def link_passages(text: str, one: Item, other: Item) -> list[tuple[int, int]]:
    """Gives the passage with both ends of a link, or one for each if they are far apart."""
    first, last = sorted((one, other), key=lambda item: item.start)
    start, end = (
        max(0, first.start - _CONTEXT),
        min(len(text), max(first.end, last.end) + _CONTEXT),
    )
    if last.start - first.end < _LONGEST_LINK:
        return [(start, end)]
    return [(start, first.end + _CONTEXT), (last.start - 3 * _CONTEXT, end)]


def side(pair: Pair, item: Item | None) -> tuple[Any, Any, Any, Any]:
    """Gives a mention's start, end, text and label."""
    if item is None:
        return None, None, None, None
    return item.start, item.end, pair.text[item.start : item.end], item.label


def context(text: str, start: int, end: int) -> str:
    return text[max(0, start - _CONTEXT) : end + _CONTEXT]
