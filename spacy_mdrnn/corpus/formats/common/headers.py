"""Tables with a header: telling their columns by name, and the rows below."""

import re
from collections.abc import Iterable, Iterator

from ....files.rows import Row, raise_on_fault
from ....files.tables import ABOVE_HEADER, SEPARATORS, DelimitedFile, find_table
from ...source import Source

# These match a name in lower case, and with letters only.
_ID = "(id|idx|index|no|nr|num|number)"
WORD = re.compile("(word|token|form|text)s?")
TEXT = re.compile("(full|raw)?text|sentence|document|content|context|body|words|tokens")
TAG = re.compile(
    "(outer|inner|nested)?((ner?|bio|iob|entity|word)(tag|label)?|tag|label)s?"
)
SENTENCE_ID = re.compile(f"sent(ence)?{_ID}?")
DOCUMENT_ID = re.compile(f"(doc(ument)?|article|file)({_ID}|name)?")


def find_columns(
    cells: list[str], usual: re.Pattern[str], chosen: str | None = None
) -> list[int]:
    """Gives the columns with a usual name, or with the one that the user has chosen."""
    if chosen:
        return [n for n, cell in enumerate(cells) if cell.lower() == chosen.lower()]
    names = (re.sub(r"[\W\d_]", "", cell.lower()) for cell in cells)
    return [n for n, name in enumerate(names) if usual.fullmatch(name)]


def tag_columns(source: Source, cells: list[str], words: list[int]) -> list[int]:
    tags = [n for n in find_columns(cells, TAG, source.options.spans_key) if n not in words]
    # Beside "NER", a plain "Tag" is a part of speech.
    return [n for n in tags if cells[n].lower() not in ("tag", "tags")] or tags


def tagged_table(
    source: Source, usual: re.Pattern[str], separators: str = SEPARATORS
) -> tuple[DelimitedFile, int, list[int]] | None:
    """Gives a table with words under a `usual` name and with tags; and the columns of each."""

    def is_header(cells: list[str]) -> bool:
        words = find_columns(cells, usual, source.options.text_key)
        return bool(words and tag_columns(source, cells, words))

    table = find_table(source, is_header, separators)
    if table is None or (table.separator == " " and len(table.header) > 6):
        return None
    words = find_columns(table.header, usual, source.options.text_key)
    return table, words[-1], tag_columns(source, table.header, words)


def body(source: Source, rows: Iterable[Row]) -> Iterator[Row]:
    """A title above the header is counted, and any other fault is an error."""
    for row in rows:
        if row.fault == ABOVE_HEADER:
            source.log.note("lines above a header", row.place)
        else:
            yield from raise_on_fault([row])
