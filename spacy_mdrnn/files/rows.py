"""What the readers of JSON, tables and Parquet all give."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..errors import InputError

_SURROGATE = re.compile("[\ud800-\udfff]")


class Row(NamedTuple):
    """One record of a file. One that cannot be read has a fault, and the file goes on."""

    value: Any
    place: str
    content: str  # as the file has it
    fault: str | None = None


def raise_on_fault(rows: Iterable[Row]) -> Iterator[Row]:
    """Gives the rows, and stops at the first fault."""
    for row in rows:
        if row.fault:
            raise InputError(f"{row.place}: {row.fault}")
        yield row


def without_surrogates(text: str) -> str:
    """Replace each half of an emoji, which spaCy cannot store, keeping the offsets."""
    return _SURROGATE.sub("\ufffd", text)
