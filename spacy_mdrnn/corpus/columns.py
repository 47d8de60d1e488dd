"""Column files: a token a line, with one column of tags for each layer of nesting."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..spans.tags import is_outside, split_tag, tags_to_spans
from .document import Document, InputError, TokenText

_DOCUMENT_MARK = "-DOCSTART-"
_CHUNK_LABELS = {
    *("NP", "VP", "PP", "ADJP", "ADVP", "SBAR"),
    *("PRT", "CONJP", "INTJ", "LST", "UCP"),
}


class _Row(NamedTuple):
    line: int
    cells: list[str]


def recognise(lines: list[str]) -> bool:
    rows = [_cells(line) for line in lines[:2000] if not line.startswith("#")]
    tags = [cells[-1] for cells in rows if len(cells) > 1]
    return any(map(_is_tag, tags)) and sum(map(_is_tag, tags)) * 4 >= len(tags)


def read(path: Path, lines: list[str]) -> Iterator[Document]:
    documents = _split(lines)
    rows = [row for document in documents for sentence in document for row in sentence]
    if not rows:
        return
    _check_widths(path, rows)
    word_column = int(_is_numbered(rows))
    layers = _tag_columns(path, rows, word_column)
    for number, document in enumerate(documents, 1):
        text = TokenText()
        for sentence in document:
            text.start_sentence()
            first = len(text.tokens)
            for line, cells in sentence:
                if not cells[word_column]:
                    raise InputError(f"{path}, line {line}: the token is empty.")
                text.add_token(cells[word_column])
            for layer in layers:
                for start, end, label in tags_to_spans([r.cells[layer] for r in sentence]):
                    text.mentions.append(text.mention(first + start, first + end, label))
        yield text.document(path.stem if len(documents) == 1 else f"{path.name}:{number}")


def _cells(line: str) -> list[str]:
    # Only tabs separate where there are any: "San Remo" is then one token.
    if not line.strip():
        return []
    if "\t" in line.strip(" \t"):
        return [cell.strip(" ") for cell in line.rstrip(" \t").split("\t")]
    return re.split(" +", line.strip(" \t"))


def _is_tag(cell: str) -> bool:
    return is_outside(cell) or bool(split_tag(cell)[0])


def _split(lines: list[str]) -> list[list[list[_Row]]]:
    """The rows of each sentence of each document, without comments."""
    rows = [_Row(number, _cells(line)) for number, line in enumerate(lines, 1)]
    last_cells = {r.cells[-1] for r in rows if r.cells and r.cells[0][:1] != "#"}

    def is_comment(cells: list[str]) -> bool:
        # "#" and "#hashtag" are tokens when a tag follows.
        tagged = len(cells) > 1 and (_is_tag(cells[-1]) or cells[-1] in last_cells)
        return bool(cells) and cells[0].startswith("#") and not tagged

    def is_mark(row: _Row) -> bool:
        return bool(row.cells) and row.cells[0].upper().startswith(_DOCUMENT_MARK)

    documents = [
        [list(run) for filled, run in groupby(part, lambda r: bool(r.cells)) if filled]
        for mark, part in groupby((r for r in rows if not is_comment(r.cells)), is_mark)
        if not mark
    ]
    return [document for document in documents if document]


def _check_widths(path: Path, rows: list[_Row]) -> None:
    width = max(2, Counter(len(row.cells) for row in rows).most_common(1)[0][0])
    for line, cells in rows:
        if len(cells) != width:
            raise InputError(
                f"{path}, line {line}: expected {width} columns, found {len(cells)}: "
                f"{' '.join(cells)[:80]!r}."
            )


def _is_numbered(rows: list[_Row]) -> bool:
    """Whether the first column counts the tokens, as in GermEval. A few may be damaged."""
    numbers = sum(bool(re.fullmatch(r"\d[\d.E+]*", row.cells[0])) for row in rows)
    return len(rows[0].cells) > 2 and numbers > 0.9 * len(rows)


def _tag_columns(path: Path, rows: list[_Row], word_column: int) -> list[int]:
    """The last column and the columns of tags just before it, unless they are chunks."""
    last = len(rows[0].cells) - 1
    layers: list[int] = []
    for column in range(last, word_column, -1):
        tags = Counter(row.cells[column] for row in rows)
        if column < last and sum(n for t, n in tags.items() if _is_tag(t)) * 2 < len(rows):
            break
        labels = {split_tag(tag)[1] for tag in tags if not is_outside(tag)}
        if "NP" in labels and labels <= _CHUNK_LABELS:
            continue
        _check_tags(path, rows, column, tags)
        layers.insert(0, column)
    return layers


def _check_tags(path: Path, rows: list[_Row], column: int, tags: Counter[str]) -> None:
    """Refuse what would be read as a bare label but is a slip, such as 0 or B_PER."""
    prefixed = any(split_tag(tag)[0] for tag in tags)
    slips = {
        tag
        for tag in tags
        if not _is_tag(tag) and (prefixed or not re.match(r"(?![BI]_)[^\W\d_]", tag))
    }
    for line, cells in rows if slips else ():
        if cells[column] in slips:
            raise InputError(
                f"{path}, line {line}, column {column + 1}: {cells[column]!r} is no tag. "
                "Expected O, or a prefix and a label, such as B-PER."
            )
