"""The records of a file, whether it is JSON, Parquet, or a table with JSON in its cells."""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from .input_file import InputFile
from .json_rows import is_json, json_rows
from .parquet import is_parquet, parquet_rows
from .rows import Row, raise_on_fault
from .tables import ABOVE_HEADER, find_table

_SAMPLE_RECORDS, _SAMPLE_CHARACTERS = 1000, 5_000_000
_JSON_CELL_STARTS = ("[{", '["', "[[", "[]", *(f"[{digit}" for digit in range(10)))


def records(file: InputFile) -> Iterator[Row]:
    """The first that cannot be read is an error."""
    return raise_on_fault(_rows(file) or json_rows(file))


@lru_cache(maxsize=1)
def sample(file: InputFile) -> list[Any]:
    """Gives the first records, to recognise a format by. Empty for a file of another kind."""
    values: list[Any] = []
    characters = 0
    for row in raise_on_fault(_rows(file) or ()):
        values.append(row.value)
        characters += len(row.content)
        if len(values) == _SAMPLE_RECORDS or characters > _SAMPLE_CHARACTERS:
            break
    return values


def _rows(file: InputFile) -> Iterator[Row] | None:
    if is_parquet(file):
        return parquet_rows(file, with_class_names=True)
    return json_rows(file) if is_json(file) else _rows_with_json_cells(file)


def _rows_with_json_cells(file: InputFile) -> Iterator[Row] | None:
    """Gives the rows of a table with JSON in its cells, as Label Studio and pandas export lists."""
    if not any(start in line for line in file.head() for start in _JSON_CELL_STARTS):
        return None
    if (table := find_table(file, lambda cells: sum(map(bool, cells)) > 1)) is None:
        return None
    first = [
        row.value for row in islice(table.text_rows(), _SAMPLE_RECORDS) if not row.fault
    ]
    filled = [list(filter(None, cells)) for cells in zip(*first, strict=True)]
    lists = {
        n for n, cells in enumerate(filled) if cells and all(map(_as_list, cells[:20]))
    }

    def parsed(row: Row) -> Row:
        if row.fault:
            return row
        cells = list(row.value)
        for column in lists:
            if cells[column] and not (found := _as_list(cells[column])):
                return row._replace(fault=f'"{table.header[column]}" is no list in JSON.')
            cells[column] = found[0] if cells[column] else None
        return table.named(row._replace(value=cells))

    rows = (row for row in table.text_rows() if row.fault != ABOVE_HEADER)
    return map(parsed, rows) if lists else None


def _as_list(cell: str) -> tuple[list[Any], ...]:
    """Gives the list that the cell holds, in a tuple that is empty if it holds none."""
    try:
        return (json.loads(cell),) if cell.lstrip().startswith("[") else ()
    except (ValueError, RecursionError):
        return ()
