"""Reading a file of `entity_ruler` patterns, or a table of terms and their labels."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ..errors import InputError
from ..progress import logger
from .finding import find_files
from .input_file import InputFile
from .json_rows import is_json, json_rows
from .rows import raise_on_fault
from .tables import ABOVE_HEADER, find_table, from_text, split_cells

_TERM_KEYS = ("pattern", "term", "text", "word", "name", "phrase", "keyword", "synonym")
_LABEL_KEYS = ("label", "type", "tag", "category", "categories", "class", "entity", "kind")
# A comma inside a number or before a space is more often a part of the term.
_COLUMN_COMMA = re.compile(r"(?<!\d),(?! )|,(?![\d ])")


class Pattern(NamedTuple):
    label: str
    pattern: str | list[dict[str, Any]]  # as `entity_ruler` takes it
    is_term: bool  # it comes from a list, in which letter case says little
    place: str


def read_patterns(
    path: Path, label: str | None = None, encoding: str = "utf-8"
) -> list[Pattern]:
    """`label` is for the terms that have none."""
    patterns: list[Pattern] = []
    for file in find_files(path, encoding):
        patterns += _from_json(file, label) if is_json(file) else _from_table(file, label)
    if not patterns:
        raise InputError(f"{path}: holds no pattern and no term.")
    return patterns


def _from_json(file: InputFile, label: str | None) -> Iterator[Pattern]:
    for row in raise_on_fault(json_rows(file)):
        yield _pattern(row.value if isinstance(row.value, dict) else {}, label, row.place)


def _from_table(file: InputFile, label: str | None) -> Iterator[Pattern]:
    def is_header(cells: list[str]) -> bool:
        """Whether a row is a header.

        In a list with the label TYPE, the row of the term "text" is none.
        """
        names = [cell for cell in cells if _is_one_of(cell, _LABEL_KEYS)]
        has_terms = any(_is_one_of(cell, _TERM_KEYS) for cell in cells)
        others = [
            line for line in file.head() if names and line.rstrip().endswith(names[0])
        ]
        return has_terms and bool(names) and (len(cells) > 2 or len(set(others)) < 2)

    if table := find_table(file, is_header):
        rows = (row for row in table.text_rows() if row.fault != ABOVE_HEADER)
        for row in map(table.named, raise_on_fault(rows)):
            yield _pattern(row.value, label, row.place)
        return
    lines = {f"{file}, line {n}": line for n, line in file.lines() if line.strip()}
    separator = _separator(file, lines, label)
    cells = {place: split_cells(line, separator) for place, line in lines.items()}
    cells = {place: row for place, row in cells.items() if any(row)}
    if _has_header(file, list(cells.values()), label):
        place = next(iter(cells))
        logger.info(f"{place}: took {' '.join(cells.pop(place))!r} for a header")
    for place, values in cells.items():
        if any(values[2:]):
            raise InputError(
                f"{place}: has more than a term and a label. Give the table a header that "
                "names the columns term and label."
            )
        yield _pattern(dict(zip(("term", "label"), values, strict=False)), label, place)


def _separator(file: InputFile, lines: dict[str, str], label: str | None) -> str:
    """Gives a tab, unless the file is a CSV whose second column holds labels."""
    if file.suffix != ".csv" or any("\t" in line for line in lines.values()):
        return "\t"
    for separator in ";,":
        rows = [split_cells(line, separator) for line in lines.values()]
        if not rows or min(map(len, rows)) < 2:
            continue
        seconds = [row[1] for row in rows]
        below = seconds[1:] or seconds  # the first may be a header
        repeat = 2 * len(set(below)) <= len(below) or not any(seconds)
        is_tight = separator == ";" or all(map(_COLUMN_COMMA.search, lines.values()))
        if (is_tight or not label) and (repeat or all(map(str.isupper, below))):
            return separator
        if is_tight and not label:
            return separator
        if is_tight:
            raise InputError(
                f"{next(iter(lines))}: the {separator!r} may be a part of the term, or stand "
                "before its label. Give the table a header that names the columns term and "
                "label, or save a plain list as .txt."
            )
    return "\t"


def _has_header(file: InputFile, rows: list[list[str]], label: str | None) -> bool:
    """Whether the first row names the columns, by its words or by being unlike the others."""
    if len(rows) < 2:
        return False
    (term, *rest), others = rows[0], rows[1:]
    if rest and rest[0]:
        labels = {row[1] for row in others if row[1:]}
        is_unlike = all(map(str.isupper, labels)) and not rest[0].isupper()
        return rest[0] not in labels and (is_unlike or _is_one_of(rest[0], _LABEL_KEYS))
    if file.suffix not in (".csv", ".tsv"):
        return False
    is_unlike = (
        not term.islower() and len(others) > 3 and all(r[0].islower() for r in others)
    )
    return is_unlike or _is_one_of(term, (*_TERM_KEYS, file.stem.rstrip("s"), label or ""))


def _is_one_of(name: str, keys: Iterable[str]) -> bool:
    """Whether a cell is one of the names, in any letter case, in the plural, and as the end of
    a name such as "Drug name".
    """
    word = re.split(r"[ _]", name.strip().lower())[-1]
    return any(word in (key.lower(), f"{key.lower()}s") for key in keys if key)


def _pattern(fields: dict[str, Any], label: str | None, place: str) -> Pattern:
    def find(keys: tuple[str, ...]) -> str | None:
        exact = {name.strip().lower(): name for name in fields if fields[name]}
        alike = (name for name in exact.values() if _is_one_of(name, keys))
        return next((exact[key] for key in keys if key in exact), next(alike, None))

    key, label_key = find(_TERM_KEYS), find(_LABEL_KEYS)
    label = fields[label_key] if label_key else label
    value = fields[key] if key else None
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
    if "\0" in value:
        raise InputError(
            f"{place}: is not plain text. Save it as UTF-8, or name its encoding."
        )
    if is_term := str(key).strip().lower() != "pattern" and isinstance(value, str):
        value = " ".join(from_text(str(value)).split())
    return Pattern(label.strip(), value, is_term, place)
