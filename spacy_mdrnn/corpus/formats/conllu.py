"""CoNLL-U, with CorefUD's `Entity=` brackets or with tags in the MISC column."""

import re
from collections.abc import Iterable, Iterator

from ..document import Document
from ..source import Source
from .conllu_document import ROW, GrowingDocument

_DEFAULT_FIELDS = "eid-etype-head-other"


def recognise(source: Source) -> bool:
    row = next((line for line in source.head() if line[0] != "#"), "")
    # A column file may be ten wide too, but its seventh column is no head index.
    return bool(ROW.fullmatch(row.rstrip())) and bool(
        re.fullmatch(r"\d+|_", row.split("\t")[6])
    )


def read(source: Source) -> Iterator[Document]:
    return read_lines(source, source.lines())


def read_lines(source: Source, lines: Iterable[tuple[int, str]]) -> Iterator[Document]:
    part = GrowingDocument(source)
    fields = _DEFAULT_FIELDS.split("-")
    for number, line in lines:
        if not line.strip():
            part.end_sentence()
            if part.text.is_full and not part.has_open_mention:
                yield from part.finish()
                part = GrowingDocument(source, part.id, part.domain)
        elif line.startswith("#"):
            key, _, value = (piece.strip() for piece in line[1:].partition("="))
            if key in ("newdoc", "newdoc id"):
                yield from part.finish()
                part = GrowingDocument(source, value or None)
            elif key == "global.Entity" and value:
                fields = value.split("-")
            elif key == "meta::genre":
                part.domain = value
        else:
            part.add_row(number, line.rstrip(), fields)
    yield from part.finish()
