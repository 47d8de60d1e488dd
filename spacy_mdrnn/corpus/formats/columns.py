"""Column files: a token a line, with one column of tags for each layer of nesting."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from ...files.tables import split_cells
from ..document import Document, TokenText
from ..source import Source
from .common.column_layout import ColumnLayout, in_layers
from .common.tagged import Tagged, is_tag

_DOCUMENT_MARK = "-DOCSTART-"
_SEPARATORS = (None, ",", ";", "|", "\t")  # None is tabs or else spaces, with no quoting
_BLANK_TOKEN = re.compile(r" *\t\S+\s*")
_LAYOUT_LINES = 20_000


def recognise(source: Source) -> bool:
    return _share_of_tags(source, _separator(source)) >= 0.25


def read(source: Source) -> Iterator[Document]:
    separator = _separator(source)
    lines = ((number, _cells(line, separator)) for number, line in source.lines())
    first = list(islice(lines, _LAYOUT_LINES))
    layout = ColumnLayout(source, [row for _, row in first if row and not _is_mark(row)])
    source.log.read_as(str(layout))
    text, sentence, ids = TokenText(), list[Tagged](), list[str]()
    for number, cells in chain(first, lines, [(0, [_DOCUMENT_MARK])]):
        row = None
        if cells and not _is_mark(cells):
            if layout.is_comment(cells):
                continue
            row = layout.tagged(cells, f"{source}, line {number}")
            earlier, ids = (
                ids,
                layout.sentence_id(cells) if all(layout.sentence_id(cells)) else ids,
            )
        if row is None or ids != earlier:
            layout.tags.add_sentence(
                text, in_layers(sentence) if layout.is_ragged else sentence
            )
            sentence = []
            if text.tokens and ((cells and row is None) or text.is_full):
                yield text.document()
                text = TokenText()
        sentence += [row] if row else []


def _separator(source: Source) -> str | None:
    shares = {separator: _share_of_tags(source, separator) for separator in _SEPARATORS}
    # In "Ilse, B-PER", spaces part the cells as well as commas do, and commas are meant.
    return max(
        shares, key=lambda mark: (shares[mark], shares[mark] and mark in (",", ";", "|"))
    )


def _share_of_tags(source: Source, separator: str | None) -> float:
    rows = [_cells(line, separator) for line in source.head()[:500] if line[0] != "#"]
    numbered = source.options.label_names
    tagged = sum(
        len(row) > 1 and (is_tag(row[-1]) or bool(numbered and row[-1].isdecimal()))
        for row in rows
    )
    return tagged / max(1, sum(map(bool, rows)))


def _cells(line: str, separator: str | None) -> list[str]:
    if not line.strip():
        return []
    if separator:
        cells = split_cells(line, separator)
        while cells and not cells[-1]:
            cells.pop()
        return cells
    # Only tabs separate where there are any: "San Remo" is then one token.
    if "\t" in line.strip(" \t") or _BLANK_TOKEN.fullmatch(line):
        return [cell.strip(" ") for cell in line.rstrip(" \t").split("\t")]
    cells = re.split(" +", line.strip(" \t"))
    return (
        ["", *cells] if line[0] == " " and len(cells) == 1 and is_tag(cells[0]) else cells
    )


def _is_mark(cells: list[str]) -> bool:
    return cells[0].upper().startswith(_DOCUMENT_MARK)
