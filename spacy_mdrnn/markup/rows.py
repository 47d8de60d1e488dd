"""Finding the edges of cells in rows, as CSV and TSV files have them."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from .marks import ADDRESS, CELLS, Mark, Markup

# A delimiter as prose never has it: with no space after it, and not inside a number.
_TIGHT = re.compile(r"""[,;](?:(?<=[^\s\d].)|(?=\D))(?=[\w,;@+$]|"\w)|\t(?<=\S\t)""")
_LINE = re.compile(r"[^\r\n]+")
_ADDRESS = re.compile(ADDRESS)
_CELLS = {
    delimiter: re.compile(rf'"((?:[^"]|"")*)"(?={delimiter}|\Z)|([^{delimiter}]*)')
    for delimiter in ",;\t"
}
_BEFORE_A_CAPITAL = re.compile(r"(?<=[^\W_]{2})[,;](?=[^\W\d_]{2})")
_COLUMN_NAME = re.compile(r"[^\W\d_][\w .#/()-]{0,30}")
_MOST_WORDS = 6  # in a short cell


class _Row(NamedTuple):
    start: int
    end: int
    delimiter: str
    cells: list[tuple[int, int]]  # without their quotation marks


def cell_edges(text: str) -> Markup | None:
    """A line is a row if it has as many cells as its neighbour, or if it plainly is one."""
    if not _TIGHT.search(text):
        return None
    text = _ADDRESS.sub(lambda address: "x" * len(address[0]), text)
    found = Markup()
    rows = (_row(text, *line.span()) for line in _LINE.finditer(text))
    for _, alike in groupby(rows, lambda row: (row.delimiter, len(row.cells))):
        table = list(alike)
        found.captions |= _captions(text, table)
        for row in table:
            if row.cells and (len(table) > 1 or _is_plain_row(text, row)):
                found.marks += _edges(row)
            else:
                found.marks += [
                    Mark(*comma.span(), CELLS, True)
                    for comma in _BEFORE_A_CAPITAL.finditer(text, row.start, row.end)
                    if text[comma.end()].isupper() and text[comma.end() + 1].islower()
                ]
    return found


def _row(text: str, start: int, end: int) -> _Row:
    """A line with no tight delimiter has no cells."""
    counts = Counter(match[0] for match in _TIGHT.finditer(text, start, end))
    if not counts:
        return _Row(start, end, "", [])
    delimiter = "\t" if "\t" in counts else counts.most_common(1)[0][0]
    cells, at = [], start
    while at <= end and (cell := _CELLS[delimiter].match(text, at, end)):
        cells.append(cell.span(cell.lastindex or 0))
        at = cell.end() + 1
    is_prose = delimiter != "\t" and any(text.startswith(" ", a) for a, _ in cells[1:])
    return _Row(start, end, delimiter, [] if is_prose else cells)


def _is_plain_row(text: str, row: _Row) -> bool:
    """`N,N-dimethyl` and `Hi,I paid $1,000 today.` are none."""
    cells = [text[start:end] for start, end in row.cells]
    is_quoted = all(text[start - 1 : start] == '"' for start, _ in row.cells)
    return (
        row.delimiter == "\t"
        or is_quoted
        or (
            len(cells) > 2
            and all(len(cell.split()) <= _MOST_WORDS for cell in cells)
            and not any(re.search(r"\b[^\W\d]\Z", cell) for cell in cells[:-1])
            and not cells[-1].endswith((".", "!", "?"))
        )
    )


def _captions(text: str, table: list[_Row]) -> dict[int, str]:
    """Gives the name of its column, for each short cell with letters under a header."""
    names = [text[start:end] for start, end in table[0].cells]
    if not all(map(_COLUMN_NAME.fullmatch, filter(None, names))):
        return {}
    return {
        start: name
        for row in table[1:]
        for name, (start, end) in zip(names, row.cells, strict=True)
        if name
        and len(text[start:end].split()) <= _MOST_WORDS
        and any(map(str.isalpha, text[start:end]))
    }


def _edges(row: _Row) -> Iterator[Mark]:
    """Gives all that lies between the cells, with the quotation marks."""
    at = row.start
    for start, end in [*row.cells, (row.end, row.end)]:
        if start < end or end == row.end:
            yield Mark(at, start, CELLS, True)
            at = end
