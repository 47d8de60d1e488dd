"""Errors as flat rows, which a DataFrame or a JSONL file can hold."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from .errors import extent, find_errors
from .pairs import Item, Pair
from .systems import Layer

_CONTEXT = 40  # characters on each side


class ErrorRow(NamedTuple):
    """Offsets count the characters of the gold's text. A side that is absent is all None."""

    document: str | None  # its id
    layer: str
    error: str  # label, boundary, label and boundary, missed or spurious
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


def side(pair: Pair, item: Item | None) -> tuple[Any, Any, Any, Any]:
    """Gives a mention's start, end, text and label."""
    if item is None:
        return None, None, None, None
    return item.start, item.end, pair.text[item.start : item.end], item.label


def context(text: str, start: int, end: int) -> str:
    return text[max(0, start - _CONTEXT) : end + _CONTEXT]
