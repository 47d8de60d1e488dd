"""The records that `predict` reads, without any gold that their files hold."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ..corpus.document import Document
from ..corpus.formats import choose_format
from ..corpus.log import ConversionLog
from ..corpus.reading import read_documents
from ..corpus.source import ReadOptions, Source, as_list, find_sources, source_of_records
from ..errors import InputError
from ..files.documents import (
    PLAIN_SUFFIXES,
    check_may_be_text,
    decoded_texts,
    needs_decoding,
    reason_of,
)
from ..files.input_file import BOM
from ..files.json_rows import is_json, json_rows
from ..files.parquet import is_parquet, parquet_rows
from ..files.rows import Row
from ..files.tables import SEPARATORS, DelimitedFile, find_table


class Record(NamedTuple):
    place: str
    document: Document  # with no annotation
    fields: dict[str, Any]  # go to the output
    size: int  # in characters, with the fields


class Reject(NamedTuple):
    place: str
    reason: str
    content: str = ""  # the record as the input had it

    @property
    def size(self) -> int:
        return len(self.content)


def find_key(keys: Iterable[str], wanted: str) -> str | None:
    """Gives the key as it is written, or else in another letter case."""
    alike = [key for key in keys if key.strip().lower() == wanted.lower()]
    return wanted if wanted in alike else next(iter(alike), None)


Records = Iterator[Record | Reject]

# Annotations beside a text, and the settings of their tool.
_STANDOFF = (".ann", ".conf", ".xml")
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_ROWS_TO_JUDGE = 100


def find_inputs(
    texts: Any,
    encoding: str,
    outputs: list[Path],
    text_key: str = "text",
    exclude: Iterable[str] = (),
) -> list[Source]:
    """Gives the sources in a file or a folder, or in texts, Docs or records in memory."""
    options = ReadOptions(encoding=encoding, skip_invalid=True, exclude=tuple(exclude))
    if not isinstance(texts, str | Path):
        plain = (item.text if isinstance(item, Doc) else item for item in as_list(texts))
        records = ({text_key: item} if isinstance(item, str) else item for item in plain)
        return [source_of_records(records, options, ConversionLog())]
    return [
        source
        for source in find_sources(
            Path(texts), options, ConversionLog(), outputs, as_documents=True
        )
        if not (source.suffix in _STANDOFF and source.beside & {".ann", ".sgm"})
    ]


def read_records(sources: list[Source], text_key: str) -> Records:
    """Gives a record for each document or row. A corpus keeps its tokens and sentences.

    In a folder, a file that cannot be read is one reject, and the others are still read.
    """
    for source in sources:
        try:
            yield from _read(source, text_key)
        except InputError as error:
            if not source.beside:
                raise
            yield Reject(str(source), reason_of(error, source))


def _read(source: Source, key: str) -> Records:
    check_may_be_text(source)
    if source.suffix != ".txt" and needs_decoding(source):
        return _decoded(source, key)
    if source.suffix in PLAIN_SUFFIXES:
        return _whole(source, key)
    is_piped = source.shown is not None and not source.suffix
    # Among documents, a table or a JSON file that has no text under the usual key is one too.
    may_be_whole = bool(source.beside) and key == "text"
    if (rows := _rows(source, key, is_piped)) is None:
        if _is_corpus(source):
            return _corpus(source, key)
        if source.suffix in (".csv", ".tsv") and source.head() and not may_be_whole:
            columns = find_table(source, lambda cells: sum(map(bool, cells)) > 1)
            raise _no_column(source, key, columns.header if columns else source.head()[:1])
        return _whole(source, key)
    may_be_whole &= source.suffix not in (".jsonl", ".ndjson", ".parquet")
    try:
        first = list(islice(rows, _ROWS_TO_JUDGE))
    except InputError:
        if source.suffix in _JSON_SUFFIXES or is_parquet(source) or is_piped:
            raise
        return _whole(source, key)  # It only opens as JSON does, as a log may.
    keys = {
        name: None for row in first if isinstance(row.value, dict) for name in row.value
    }
    if first and find_key(keys, key) is None:
        if _is_corpus(source):  # such as an export of Label Studio's
            return _corpus(source, key)
        if is_parquet(source):
            raise _no_column(source, key, list(keys))
        if may_be_whole:
            return _whole(source, key)
    return (_record(row, key) for row in chain(first, rows))


def _rows(source: Source, key: str, is_piped: bool) -> Iterator[Row] | None:
    if is_parquet(source):
        return parquet_rows(source)
    if source.suffix in _JSON_SUFFIXES or is_json(source):
        return json_rows(source, lenient=True)
    if (is_piped or source.suffix in (".csv", ".tsv")) and (table := _table(source, key)):
        return map(table.named, table.text_rows(lenient=True))
    return None


def _table(source: Source, key: str) -> DelimitedFile | None:
    separators = "\t" + SEPARATORS if source.suffix == ".tsv" else SEPARATORS
    table = find_table(source, lambda cells: find_key(cells, key) is not None, separators)
    # Under "Text" and "Tag", a row may hold one word of a sentence.
    is_words = table and key not in table.header and _format(source) == "spreadsheet"
    return None if is_words else table


def _format(source: Source) -> str | None:
    with suppress(InputError):
        return choose_format(source)
    return None


def _is_corpus(source: Source) -> bool:
    return _format(source) not in (None, "jsonl")


def _no_column(source: Source, key: str, names: list[str]) -> InputError:
    return InputError(
        f"{source}: has no column {key!r}. Name one with --text-key: {', '.join(names)[:500]}."
    )


def _record(row: Row, key: str) -> Record | Reject:
    if row.fault:
        return Reject(row.place, row.fault, row.content)
    fields = row.value if isinstance(row.value, dict) else {}
    if isinstance(text := fields.get(key if key in fields else find_key(fields, key)), str):
        return Record(row.place, Document(text=text), fields, len(row.content))
    reason = f'expected an object with a string under "{key}". --text-key names another.'
    return Reject(row.place, reason, row.content)


def _whole(source: Source, key: str) -> Records:
    try:
        text = source.text().removeprefix(BOM)
    except InputError as error:
        yield Reject(str(source), reason_of(error, source))
    else:
        yield _document(source, str(source.relative), text, key)


def _decoded(source: Source, key: str) -> Records:
    """Gives an office document, or each mail of a file. Those of a mailbox are numbered."""
    texts = decoded_texts(source)
    first = list(islice(texts, 2))
    for number, text in enumerate(chain(first, texts), 1):
        if isinstance(text, InputError):
            yield Reject(str(source), reason_of(text, source))
        else:
            id = f"{source.relative}#{number}" if len(first) > 1 else str(source.relative)
            yield _document(source, id, text, key)


def _document(source: Source, id: str, text: str, key: str) -> Record | Reject:
    return _record(Row({"id": id, key: text}, str(source), text), key)


def _corpus(source: Source, key: str) -> Records:
    for number, document in enumerate(read_documents(source), 1):
        fields = {"id": document.id, **document.fields, key: document.text}
        bare = replace(document, mentions=None, skipped=[], fields={})
        yield Record(f"{source}, document {number}", bare, fields, len(document.text))
