"""CSV or TSV with a sentence a row: its words in one cell, and as many tags in another."""

import re
from collections.abc import Iterator
from itertools import islice

from ...errors import InputError
from ..document import Document, TokenText
from ..source import Source
from .common.headers import DOCUMENT_ID, TEXT, body, find_columns, tagged_table
from .common.tagged import Tagged, TagReader, is_tag

_ROWS_TO_JUDGE = 100


def recognise(source: Source) -> bool:
    if (found := tagged_table(source, TEXT)) is None:
        return False
    table, _, [column, *_] = found
    rows = islice(table.text_rows(), _ROWS_TO_JUDGE)
    cells = [_tags(row.value[column]) for row in rows if not row.fault]
    numbered = source.options.label_names
    several = [
        tags for tags in cells if tags[1:] and all(is_tag(t) or numbered for t in tags)
    ]
    return 3 * len(several) > len(cells)


def read(source: Source) -> Iterator[Document]:
    if (found := tagged_table(source, TEXT)) is None:
        raise InputError(
            f"{source}: no header with columns such as text and tags. --text-key and "
            "--spans-key name others."
        )
    table, column, layers = found
    names = ", ".join(repr(table.header[layer]) for layer in layers)
    source.log.read_as(
        f"a sentence a row, under {table.header[column]!r}, with tags under {names}"
    )
    reader = TagReader(source)
    ids = [n for n in find_columns(table.header, DOCUMENT_ID) if n != column]
    for cells, place, *_ in body(source, table.text_rows()):
        words, tags = cells[column].split(), [_tags(cells[layer]) for layer in layers]
        if wrong := [len(layer) for layer in tags if len(layer) != len(words)]:
            raise InputError(f"{place}: has {len(words)} words but {wrong[0]} tags.")
        text, rows = TokenText(), zip(words, *tags, strict=True)
        reader.add_sentence(text, [Tagged(word, row, place) for word, *row in rows])
        yield text.document(group=cells[ids[0]].strip() or None if ids else None)


def _tags(cell: str) -> list[str]:
    return re.findall(r"[^\s,]+", cell)
