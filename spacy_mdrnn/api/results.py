"""What all results have in common: they print as a command would, and render in a notebook."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language

from ..evaluation.tables import Table

_ROWS_SHOWN = 20


@dataclass(frozen=True, kw_only=True, repr=False)
class Result:
    summary: list[str] = field(default_factory=list)

    def parts(self) -> list[str | Table]:
        """Paragraphs and tables, in the order in which they are shown."""
        return ["\n".join(self.summary)]

    def __str__(self) -> str:
        return "\n\n".join(str(part) for part in self.parts() if part)

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return "\n".join(_as_html(part) for part in self.parts() if part)


@dataclass(frozen=True, kw_only=True, repr=False)
class Written(Result):
    """The result of a job whose product is a file or a folder."""

    path: Path


@dataclass(frozen=True, kw_only=True, repr=False)
class Trained(Written):
    """`path` is the folder of the trained pipeline."""

    def load(self) -> Language:
        return spacy.load(self.path)


def first_rows(header: list[str], rows: Iterable[Iterable[Any]]) -> list[str | Table]:
    """Gives the start of a long table, and how much of it is left out."""
    cells = [[_cell(value) for value in row] for row in rows]
    more = len(cells) - _ROWS_SHOWN
    table: list[str | Table] = [Table(header, cells[:_ROWS_SHOWN])] if cells else []
    return [*table, f"… and {more:,} more"] if more > 0 else table


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.2f}"
    text = " ".join(("" if value is None else str(value)).split())
    return text if len(text) <= 60 else text[:59] + "…"


def _as_html(part: str | Table) -> str:
    if isinstance(part, str):
        return f"<pre>{escape(part)}</pre>"
    rows = [("th", part.header), *(("td", row) for row in part.rows)]
    lines = ("".join(f"<{tag}>{escape(c)}</{tag}>" for c in row) for tag, row in rows)
    return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"
