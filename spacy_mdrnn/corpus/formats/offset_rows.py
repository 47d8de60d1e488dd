"""CSV or TSV with a mention a row: a text, and a start, an end and a label in it."""

import re
from collections.abc import Iterator
from itertools import islice

from ...errors import InputError
from ...files.tables import DelimitedFile, find_table
from ..document import Document, Mention
from ..offsets import locate
from ..source import Source
from .common.fields import Fields
from .common.headers import DOCUMENT_ID, TEXT, body, find_columns
from .common.tagged import is_tag

_OF = "(entity|span|mention|char)?"
_PLACE = "(char|offset|pos|position|idx|index)?"
_START, _END = (
    re.compile(f"{_OF}(start|begin){_PLACE}"),
    re.compile(f"{_OF}(end|stop){_PLACE}"),
)
_LABEL = re.compile(f"{_OF}(label|type|tag|class|category)|entity")
_MENTION = re.compile("(entity|span|mention)(text|value|name)?|surface|value|word|text")
_ROWS_TO_JUDGE = 100


def recognise(source: Source) -> bool:
    if (table := _table(source)) is None:
        return False
    # A table of words may give their offsets beside their tags.
    label = _label_column(source, table.header)
    rows = [row for row in islice(table.text_rows(), _ROWS_TO_JUDGE) if not row.fault]
    return not any(row.value[label].strip() == "O" for row in rows) and not (
        rows and all(is_tag(row.value[label]) for row in rows)
    )


def read(source: Source) -> Iterator[Document]:
    """Rows with the same text are one document. One without offsets has no mention."""
    if (table := _table(source)) is None:
        raise InputError(
            f"{source}: no header with columns such as text, start, end and label. "
            "--text-key and --spans-key name those of the text and the label."
        )
    header, rows = table.header, list(body(source, table.text_rows()))
    edges = {"start": find_columns(header, _START)[0], "end": find_columns(header, _END)[0]}
    columns = edges | {"label": _label_column(source, header)}
    texts = find_columns(header, TEXT, source.options.text_key)
    text = max(texts, key=lambda column: sum(len(row.value[column]) for row in rows))
    stated = [
        n for n in find_columns(header, _MENTION) if n not in (text, columns["label"])
    ]
    ids = [n for n in find_columns(header, DOCUMENT_ID) if n != text]
    names = ", ".join(repr(header[column]) for column in columns.values())
    source.log.read_as(f"a mention a row, with {names} in the text under {header[text]!r}")

    documents: dict[str, tuple[Document, list[Mention]]] = {}
    for cells, place, *_ in rows:
        id = cells[ids[0]].strip() or None if ids else None
        new = Document(id=id, group=id, text=cells[text])
        _, claims = documents.setdefault(cells[text], (new, []))
        values = {name: cells[column].strip() or None for name, column in columns.items()}
        if any(values.values()):
            span = Fields(values, place)
            start, end = span.need(int, "start"), span.need(int, "end")
            words = cells[stated[0]] if stated else None
            claims.append(
                Mention(start, end, span.label(source, "label"), place=place, text=words)
            )
    _check_that_texts_are_whole(source, header[text], documents)
    for document, claims in documents.values():
        yield locate(source, document, claims)


def _table(source: Source) -> DelimitedFile | None:
    def is_header(cells: list[str]) -> bool:
        options = source.options
        wanted = (
            (_START, None),
            (_END, None),
            (TEXT, options.text_key),
            (_LABEL, options.spans_key),
        )
        return all(find_columns(cells, *names) for names in wanted)

    return find_table(source, is_header)


def _label_column(source: Source, header: list[str]) -> int:
    """Beside "label", "entity" holds the mention's words."""
    columns = find_columns(header, _LABEL, source.options.spans_key)
    return min(columns, key=lambda column: header[column].lower() == "entity")


def _check_that_texts_are_whole(
    source: Source, name: str, documents: dict[str, tuple[Document, list[Mention]]]
) -> None:
    claims = [(text, claim) for text, (_, found) in documents.items() for claim in found]
    are_mentions = all(claim.end - claim.start == len(text) for text, claim in claims)
    if are_mentions and any(claim.start for _, claim in claims):
        raise InputError(
            f"{source}: the column {name!r} holds each mention's own words, and not the text "
            "that its offsets count. Name the column of that text with --text-key."
        )
