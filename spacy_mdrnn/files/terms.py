"""Reading a file of `entity_ruler` patterns, or a table of terms and their labels."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from ..errors import InputError
from .input_file import InputFile
from .json_rows import is_json, json_rows
from .rows import raise_on_fault
from .tables import ABOVE_HEADER, find_table, split_cells

_TERM_KEYS = ("pattern", "term", "text", "word", "name")
_LABEL_KEYS = ("label", "type", "tag")


class Pattern(NamedTuple):
    label: str
    pattern: str | list[dict[str, Any]]  # as `entity_ruler` takes it
    is_term: bool  # it comes from a list, in which letter case says little
    place: str


def read_patterns(file: InputFile, label: str | None = None) -> list[Pattern]:
    """`label` is for the terms that have none."""
    patterns = list(_from_json(file, label) if is_json(file) else _from_table(file, label))
    if not patterns:
        raise InputError(f"{file}: holds no pattern and no term.")
    return patterns


def _from_json(file: InputFile, label: str | None) -> Iterator[Pattern]:
    for row in raise_on_fault(json_rows(file)):
        yield _pattern(row.value if isinstance(row.value, dict) else {}, label, row.place)


def _from_table(file: InputFile, label: str | None) -> Iterator[Pattern]:
    def is_header(cells: list[str]) -> bool:
        names = {cell.strip().lower() for cell in cells}
        return not names.isdisjoint(_TERM_KEYS) and not names.isdisjoint(_LABEL_KEYS)

    if table := find_table(file, is_header):
        rows = (row for row in table.text_rows() if row.fault != ABOVE_HEADER)
        for row in map(table.named, raise_on_fault(rows)):
            yield _pattern(row.value, label, row.place)
        return
    for number, line in file.lines():
        separator = "," if file.suffix == ".csv" and "\t" not in line else "\t"
        cells, place = split_cells(line, separator), f"{file}, line {number}"
        if any(cells[2:]):
            raise InputError(
                f"{place}: has more than a term and a label. Give the table a header that "
                "names the columns term and label."
            )
        if any(cells):
            yield _pattern(dict(zip(("term", "label"), cells, strict=False)), label, place)


def _pattern(fields: dict[str, Any], label: str | None, place: str) -> Pattern:
    named = {str(key).strip().lower(): value for key, value in fields.items()}
    key = next((key for key in _TERM_KEYS if named.get(key)), None)
    label = next((named[key] for key in _LABEL_KEYS if named.get(key)), label)
    value = named.get(key or "")
    is_tokens = isinstance(value, list) and all(isinstance(token, dict) for token in value)
    if not (is_tokens or isinstance(value, str)):
        raise InputError(
            f'{place}: expected a term, or a "pattern" that is a text or a list of tokens.'
        )
    if not isinstance(label, str) or not label.strip():
        raise InputError(
            f"{place}: has no label. Put one after a tab, or give all terms one with --label."
        )
    assert value is not None
    if is_term := key != "pattern" and isinstance(value, str):
        value = " ".join(str(value).split())
    return Pattern(label.strip(), value, is_term, place)
