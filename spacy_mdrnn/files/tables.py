"""CSV and TSV: finding the header, and reading the rows under it."""

import csv
import json
import re
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..errors import InputError
from . import limits
from .input_file import InputFile
from .rows import Row

TITLE_LINES = 20  # that may stand above a header
_LINES_TO_JUDGE = 5000
SEPARATORS = ",;\t|"
ABOVE_HEADER = "stands above the header."
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


def as_text(cell: Any) -> Any:
    """A cell to write. A spreadsheet would run what starts like a formula."""
    if isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False)
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def from_text(cell: str) -> str:
    """Gives the value for which `as_text` has written this cell."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def split_cells(line: str, separator: str) -> list[str]:
    """Gives one line's cells, trimmed. Where quotation marks are not CSV's, they are text."""
    if separator == " ":
        return line.split()
    cells = line.split(separator)
    if '"' in line:
        with suppress(csv.Error):
            parsed = next(csv.reader([line], delimiter=separator, strict=True))
            cells = cells if any("\t" in cell for cell in parsed) else parsed
    return [cell.strip() for cell in cells]


def find_table(
    file: InputFile, is_header: Callable[[list[str]], bool], separators: str = SEPARATORS
) -> "DelimitedFile | None":
    """Under the first line that some separator cuts into a header."""
    for line in file.head(lenient=True)[:TITLE_LINES]:
        # A column file may name its columns in a comment, and has rules of its own.
        if line.startswith("# "):
            continue
        for separator in separators:
            if is_header(header := split_cells(line, separator)):
                # A spreadsheet may export empty columns after its last.
                while not header[-1]:
                    header.pop()
                return DelimitedFile(file, separator, header)
    return None


@dataclass(frozen=True)
class DelimitedFile:
    """Each row's value is a list of as many cells as the header has."""

    file: InputFile
    separator: str
    header: list[str]

    def word_rows(self) -> Iterator[Row]:
        """Gives rows whose cells hold no line break. They are trimmed, and blank rows are kept."""
        return self._under_header(
            Row(split_cells(line, self.separator), f"{self.file}, line {number}", line)
            for number, line in self.file.lines()
        )

    def text_rows(self, *, lenient: bool = False) -> Iterator[Row]:
        """Gives rows with cells of any text, which stay as they are. Blank rows are left out.

        lenient: Bytes that do not decode are a fault of their row, and not of the file.
        """
        rows = self._under_header(self._parsed(lenient))
        return (row for row in rows if row.fault or any(row.value))

    def named(self, row: Row) -> Row:
        """Gives the row with a dict of its cells. A column without a name takes its number."""
        names = [name or f"column {n}" for n, name in enumerate(self.header, 1)]
        if len(set(names)) < len(names):
            raise InputError(f"{self.file}: two columns have the same name.")
        return (
            row
            if row.fault
            else row._replace(value=dict(zip(names, row.value, strict=True)))
        )

    def _under_header(self, rows: Iterator[Row]) -> Iterator[Row]:
        width, has_started = len(self.header), False
        for row in rows:
            cells = row.value or []
            if [cell.strip() for cell in cells[:width]] == self.header:
                has_started = True  # or the header is repeated, as in joined files
            elif not has_started:
                if any(cells or row.content):
                    yield row._replace(fault=ABOVE_HEADER)
            elif row.fault:
                yield row
            elif not "".join(cells).strip():
                yield row._replace(value=[""] * width)
            elif len(cells) < width or "".join(cells[width:]).strip():
                found = f"found {len(cells)}: {row.content.strip()[:80]!r}."
                yield row._replace(fault=f"expected {width} columns, {found}")
            else:
                yield row._replace(value=cells[:width])

    def _parsed(self, lenient: bool) -> Iterator[Row]:
        csv.field_size_limit(limits.RECORD_CHARACTERS)
        unread = self.file.lines(lenient=lenient, keep_ends=True)
        returned: deque[tuple[int, str]] = deque()

        def lines(taken: list[tuple[int, str]]) -> Iterator[str]:
            while line := returned.popleft() if returned else next(unread, None):
                taken.append(line)
                yield line[1]

        has_quoting = self.separator != "\t" or self._tabs_have_quoting()
        while first := returned.popleft() if returned else next(unread, None):
            taken, fault = [first], None
            cells = first[1].rstrip("\r\n").split(self.separator)
            if has_quoting and '"' in first[1]:
                returned.appendleft(taken.pop())
                try:
                    cells = next(
                        csv.reader(lines(taken), delimiter=self.separator, strict=True)
                    )
                except csv.Error as error:
                    # The quotation mark has swallowed the later lines. They get a new start.
                    returned.extendleft(reversed(taken[1:]))
                    del taken[1:]
                    fault = None if self.separator == "\t" else f"not valid CSV ({error})."
            content = "".join(line for _, line in taken)
            fault = self.file.decoding_fault(content) or fault
            yield Row(cells, f"{self.file}, line {first[0]}", content, fault)

    def _tabs_have_quoting(self) -> bool:
        """Most programs write TSV without quoting. Spreadsheets and pandas quote as in CSV."""
        lines = self.file.head(lenient=True)[:_LINES_TO_JUDGE]
        # The last line may be cut short.
        lines = lines[:-1] if len(lines) > TITLE_LINES else lines
        reader = csv.reader(lines, delimiter="\t", strict=True)
        widths: list[int] = []
        while reader.line_num < len(lines):
            try:
                widths.append(len(next(reader)))
            except csv.Error:
                widths.append(0)
        is_header_quoted = any(f'"{self.header[0]}"' in line for line in lines[:1])
        if is_header_quoted or (len(widths) == len(lines) and all(widths)):
            return True
        # A mark has swallowed lines, or is not CSV's. Which reading leaves fewer broken rows?
        plain = [line.count("\t") + 1 for line in lines]
        usual = max(len(self.header), max(plain[:1], default=0))
        return sum(n != usual for n in widths) < sum(n != usual for n in plain)
