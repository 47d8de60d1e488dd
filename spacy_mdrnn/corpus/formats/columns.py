"""Column files: a token a line, with one column of tags for each layer of nesting."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from ...spans.tags import is_outside, split_tag
from ..document import Document, InputError, TokenText
from ..source import Source
from ..tagged import Tagged, TagReader, is_tag, split_cells

_DOCUMENT_MARK = "-DOCSTART-"
_SEPARATORS = (None, ",", ";", "|", "\t")  # None is tabs or else spaces, with no quoting
_BLANK_TOKEN = re.compile(r" *\t\S+\s*")
_LAYOUT_LINES = 20_000
_CHUNK_LABELS = {
    *("NP", "VP", "PP", "ADJP", "ADVP", "SBAR"),
    *("PRT", "CONJP", "INTJ", "LST", "UCP"),
}


def recognise(source: Source) -> bool:
    return _share_of_tags(source, _separator(source)) >= 0.25


def read(source: Source) -> Iterator[Document]:
    separator = _separator(source)
    lines = ((number, _cells(line, separator)) for number, line in source.lines())
    first = list(islice(lines, _LAYOUT_LINES))
    layout = _Layout(source, [cells for _, cells in first])
    text, sentence = TokenText(), []
    for number, cells in chain(first, lines, [(0, [_DOCUMENT_MARK])]):
        if cells and not _is_mark(cells):
            if not layout.is_comment(cells):
                sentence.append(layout.tagged(cells, f"{source}, line {number}"))
            continue
        layout.tags.add_sentence(text, sentence)
        sentence = []
        if text.tokens and (cells or text.is_full):
            yield text.document()
            text = TokenText()


def _separator(source: Source) -> str | None:
    return max(_SEPARATORS, key=lambda separator: _share_of_tags(source, separator))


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


class _Layout:
    """Which columns hold the word and the tags, judged from the file's first lines."""

    def __init__(self, source: Source, lines: list[list[str]]) -> None:
        rows = [cells for cells in lines if cells and not _is_mark(cells)]
        self._last_cells = {cells[-1] for cells in rows if cells[0][:1] != "#"}
        rows = [cells for cells in rows if not self.is_comment(cells)]
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        self._width = max(widths, key=widths.__getitem__, default=2)
        rows = [cells for cells in rows if len(cells) == self._width]
        self._word = int(self._width > 2 and _is_numbered(rows))
        self._layers = self._tag_columns(rows)
        self.tags = TagReader(source, [row[n] for row in rows for n in self._layers])

    def is_comment(self, cells: list[str]) -> bool:
        # "#" and "#hashtag" are tokens when a tag follows.
        if not cells[0].startswith("#"):
            return False
        return len(cells) == 1 or not (is_tag(cells[-1]) or cells[-1] in self._last_cells)

    def tagged(self, cells: list[str], place: str) -> Tagged:
        if len(cells) != self._width:
            raise InputError(
                f"{place}: expected {self._width} columns, found {len(cells)}: "
                f"{' '.join(cells)[:80]!r}."
            )
        # A token that is a space has lost it by now, if the file's maker has not trimmed it.
        return Tagged(cells[self._word] or " ", [cells[n] for n in self._layers], place)

    def _tag_columns(self, rows: list[list[str]]) -> list[int]:
        """The last column and the columns of tags just before it, unless they are chunks."""
        last = self._width - 1
        layers: list[int] = []
        for column in range(last, self._word, -1):
            tags = Counter(row[column] for row in rows)
            if column < last and sum(n for t, n in tags.items() if is_tag(t)) * 2 <= len(
                rows
            ):
                break
            labels = {split_tag(tag)[1].upper() for tag in tags if not is_outside(tag)}
            if not ("NP" in labels and labels <= _CHUNK_LABELS):
                layers.insert(0, column)
        return layers


def _is_numbered(rows: list[list[str]]) -> bool:
    """Whether the first column counts the tokens, as in GermEval. A few may be damaged."""
    numbers = sum(bool(re.fullmatch(r"\d[\d.E+]*", row[0])) for row in rows)
    return numbers > 0.9 * len(rows)
