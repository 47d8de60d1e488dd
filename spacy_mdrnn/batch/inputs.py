"""The records that `predict` reads, without any gold that their files hold."""

import csv
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from ..corpus import json_stream, limits
from ..corpus.document import Document, InputError
from ..corpus.formats import choose_format
from ..corpus.options import ReadOptions
from ..corpus.reading import read_documents
from ..corpus.source import BOM, Source
from ..corpus.tally import Tally
from ..corpus.walk import find_sources
from .parquet import parquet_rows
from .records import Record, Reject

Records = Iterator[Record | Reject]

# Annotations beside a text, and the settings of their tool.
_STANDOFF = (".ann", ".conf", ".xml")
_UNDECODED = re.compile("[\udc80-\udcff]")
_LINES_TO_JUDGE = 100


def find_inputs(path: Path, encoding: str, exclude: list[Path]) -> list[Source]:
    options = ReadOptions(encoding=encoding, skip_invalid=True)
    return [
        source
        for source in find_sources(path, options, Tally(), exclude)
        if not (source.suffix in _STANDOFF and source.beside & {".ann", ".sgm"})
    ]


def read_records(sources: list[Source], text_key: str) -> Records:
    """Plain text is one record a file. A corpus keeps its tokens and sentences."""
    for source in sources:
        yield from _read(source, text_key)


def _read(source: Source, text_key: str) -> Records:
    if source.suffix in (".txt", ".md"):
        return _whole(source, text_key)
    if source.suffix == ".parquet":
        return (
            _record(place, row, text_key) for place, row in parquet_rows(source, text_key)
        )
    if source.suffix in (".csv", ".tsv") and (separator := _separator(source, text_key)):
        return _rows(source, separator, text_key)
    if source.suffix in (".jsonl", ".ndjson", ".json"):
        return _json(source, text_key)
    return _corpus(source, text_key)


def _record(place: str, value: Any, key: str, size: int | None = None) -> Record | Reject:
    if isinstance(value, dict) and isinstance(text := value.get(key), str):
        return Record(place, Document(text=text), value, size or len(str(value)))
    reason = f'expected an object with a string under "{key}". --text-key names another.'
    return Reject(place, reason, json.dumps(value, ensure_ascii=False))


def _undecoded(source: Source, place: str, content: str) -> Reject | None:
    if not _UNDECODED.search(content):
        return None
    reason = f"not valid {source.options.encoding}. Name the encoding with --encoding."
    return Reject(place, reason, content)


def _whole(source: Source, key: str) -> Records:
    try:
        text = source.text().removeprefix(BOM)
    except InputError as error:
        yield Reject(str(source), str(error).removeprefix(str(source)).lstrip(",: "))
    else:
        yield _record(str(source), {"id": str(source.relative), key: text}, key, len(text))


def _json(source: Source, key: str) -> Records:
    lines = (line for _, line in source.lines(errors="surrogateescape") if line.strip())
    # An array on one line may be far longer than a record.
    is_lines = source.first_bytes().lstrip(b"\xef\xbb\xbf \t\r\n")[:1] != b"["
    values = [_parse(line)[0] for line in islice(lines, _LINES_TO_JUDGE * is_lines)]
    objects = [value for value in values if isinstance(value, dict)]
    if source.suffix == ".json" and not (values and isinstance(values[0], dict)):
        is_lines = False
    if not is_lines:
        objects = [value for value in json_stream.sample(source) if isinstance(value, dict)]
    if not any(key in value for value in objects):
        with suppress(InputError):  # it may be an export, such as Label Studio's
            if choose_format(source) not in (None, "jsonl"):
                return _corpus(source, key)
    if is_lines:
        return _lines(source, key)
    return (
        _record(r.place, r.value, key, r.characters) for r in json_stream.records(source)
    )


def _parse(line: str) -> tuple[Any, str | None]:
    """The value, or why there is none."""
    try:
        value = json.loads(line)
    except ValueError as error:
        return None, f"not valid JSON ({error})."
    except RecursionError:
        return None, json_stream.TOO_DEEP
    return (None, json_stream.TOO_DEEP) if json_stream.is_too_deep(value) else (value, None)


def _lines(source: Source, key: str) -> Records:
    for number, line in source.lines(errors="surrogateescape"):
        if line.strip():
            place, (value, fault) = f"{source}, line {number}", _parse(line)
            reject = _undecoded(source, place, line) or fault and Reject(place, fault, line)
            yield reject or _record(place, value, key, len(line))


def _separator(source: Source, key: str) -> str | None:
    """None for a table without that column, which may be a corpus."""
    lines = (line for _, line in source.lines(errors="surrogateescape") if line.strip())
    header = next(lines, "")[:100_000]
    order = "\t,;|" if source.suffix == ".tsv" else ",;\t|"
    return next((s for s in order if key in next(csv.reader([header], delimiter=s))), None)


def _rows(source: Source, separator: str, key: str) -> Records:
    csv.field_size_limit(limits.RECORD_CHARACTERS)
    with source.open_text(newline="", errors="surrogateescape") as stream:
        held: list[str] = []  # the lines of the row that is being read

        def lines() -> Iterator[str]:
            for number, line in enumerate(stream):
                held.append(line if number else line.removeprefix(BOM))
                yield held[-1]

        reader = csv.reader(lines(), delimiter=separator, strict=True)
        header: list[str] = []
        while True:
            place, fault, row = f"{source}, line {reader.line_num + 1}", None, []
            try:
                row = next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                fault = f"not valid CSV ({error}), in {len(held)} lines."
            content, held[:] = "".join(held), []
            if not header and key in row:
                if len(set(header := row)) < len(row):
                    raise InputError(f"{place}: two columns have the same name.")
            elif content.strip():
                if not fault and len(row) != len(header):
                    fault = f"expected {len(header)} columns, found {len(row)}."
                reject = (
                    _undecoded(source, place, content)
                    or fault
                    and Reject(place, fault, content)
                )
                yield reject or _record(
                    place, dict(zip(header, row, strict=True)), key, len(content)
                )


def _corpus(source: Source, key: str) -> Records:
    for number, document in enumerate(read_documents(source), 1):
        fields = {"id": document.id, **document.fields, key: document.text}
        bare = replace(document, mentions=None, skipped=[], fields={})
        yield Record(f"{source}, document {number}", bare, fields, len(document.text))
