"""The formats that `predict` writes, from the finished shards of its job."""

import csv
import gzip
import json
import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

from spacy.tokens import DocBin

from ..errors import InputError
from ..files.parquet import require_pyarrow
from ..files.tables import as_text
from ..files.writing import atomic_write
from .brat import write_brat
from .index import EntityIndex
from .inputs import find_key
from .page import write_view
from .parquet import write_parquet
from .shards import CHAINS_KEY, OUTPUT_KEYS, Finished

_SPAN_COLUMNS = ("start", "end", "text", "label", "kind", "score", "head")


class Output(str, Enum):
    JSONL = "jsonl"
    CSV = "csv"
    TSV = "tsv"
    PARQUET = "parquet"
    SPACY = "spacy"
    HTML = "html"
    BRAT = "brat"
    LABEL_STUDIO = "label-studio"


_BY_SUFFIX = {
    ".csv": Output.CSV,
    ".tsv": Output.TSV,
    ".parquet": Output.PARQUET,
    ".spacy": Output.SPACY,
    ".html": Output.HTML,
    ".htm": Output.HTML,
}


@dataclass(frozen=True)
class Results:
    """Gives each record with its text under "text", and can do so again."""

    files: list[Path]
    text_key: str
    has_ents: bool  # whether the pipeline has given each record "ents" beside its "spans"

    def shards(self) -> Iterator[Finished]:
        return (Finished.from_bytes(file.read_bytes()) for file in self.files)

    def rejects(self) -> Iterator[dict[str, str]]:
        return (json.loads(line) for s in self.shards() for line in s.rejects.splitlines())

    @cached_property
    def index(self) -> EntityIndex:
        return EntityIndex(self, self.has_ents)

    def layers(self, record: dict[str, Any]) -> list[dict[str, Any]]:
        """Gives a record's spans, and if it has entities too, each with the name of its `layer`."""
        if not self.has_ents:
            return record["spans"]
        named = {"entity": record["ents"], "mention": record["spans"]}
        spans = (span | {"layer": name} for name, layer in named.items() for span in layer)
        return sorted(spans, key=lambda span: span["start"])

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for shard in self.shards():
            for record in map(json.loads, shard.records.splitlines()):
                key = find_key(record, self.text_key)
                if key != "text" and "text" in record:
                    record["input_text"] = record.pop("text")
                yield {("text" if k == key else k): v for k, v in record.items()}


def format_of(path: Path) -> Output:
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    return _BY_SUFFIX.get(suffix, Output.JSONL)


def check_output(path: Path, format: Output) -> None:
    if format == Output.PARQUET:
        require_pyarrow(path)
    if format != Output.BRAT and path.is_dir():
        raise InputError(
            f"{path}: is a folder. Name a file to write, or pass --format brat."
        )
    if format == Output.BRAT and (path.is_file() or any(path.glob("*"))):
        raise InputError(
            f"{path}: exists already, and may hold corrections. Name a new or an empty folder."
        )


def write_output(results: Results, path: Path, format: Output) -> None:
    """A name that ends in .gz is compressed."""
    if format == Output.BRAT:
        return write_brat(results, path)
    with atomic_write(path) as file:
        if path.suffix.lower() != ".gz":
            return _WRITERS[format](results, file)
        with tempfile.TemporaryDirectory(prefix=".", dir=file.parent) as scratch:
            _WRITERS[format](results, plain := Path(scratch, "output"))
            with (
                plain.open("rb") as content,
                file.open("wb") as stream,
                # Without a name and a time, the same result gives the same bytes.
                gzip.GzipFile("", "wb", 6, stream, mtime=0) as compressed,
            ):
                shutil.copyfileobj(content, compressed)


def _text_file(path: Path, encoding: str = "utf-8") -> IO[str]:
    # Half an emoji has no UTF-8 form; this handler writes its JSON escape.
    return path.open("w", encoding=encoding, errors="backslashreplace", newline="")


def _write_jsonl(results: Results, path: Path) -> None:
    with path.open("wb") as stream:
        stream.writelines(shard.records for shard in results.shards())


def _write_table(results: Results, path: Path, *, encoding: str, **dialect: Any) -> None:
    keys = dict.fromkeys(key for record in results for key in record)
    columns = [*_SPAN_COLUMNS, *["chain"] * (CHAINS_KEY in keys)]
    columns += ["layer"] * results.has_ents + ["link_score"] * (CHAINS_KEY in keys)
    span_columns = ["record", "id", *columns]
    fields = [key for key in keys if key not in ("id", "text", *OUTPUT_KEYS)]
    with _text_file(path, encoding) as stream:
        writer = csv.writer(stream, **dialect)
        writer.writerow(
            map(
                as_text,
                span_columns + [f"input_{k}" if k in span_columns else k for k in fields],
            )
        )
        for number, record in enumerate(results, 1):
            for span in results.layers(record):
                if head := span.get("head"):
                    span["head"] = record["text"][head["start"] : head["end"]]
                cells = [number, record.get("id"), *map(span.get, columns)]
                writer.writerow(map(as_text, [*cells, *map(record.get, fields)]))


def _write_spacy(results: Results, path: Path) -> None:
    docbin = DocBin(store_user_data=True)
    for shard in results.shards():
        docbin.merge(DocBin(store_user_data=True).from_bytes(shard.docs))
    path.write_bytes(docbin.to_bytes())


def _write_html(results: Results, path: Path) -> None:
    write_view(path, results, results.index, results.has_ents, results.rejects())


def _write_label_studio(results: Results, path: Path) -> None:
    with _text_file(path) as stream:
        stream.write("[")
        for number, record in enumerate(results):
            task = json.dumps(label_studio_task(record), ensure_ascii=False)
            stream.write(f"{',' if number else ''}\n{task}")
        stream.write("\n]\n")


def label_studio_task(record: dict[str, Any]) -> dict[str, Any]:
    results: list[dict[str, Any]] = [
        {
            "id": f"span{number}",
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {key: span[key] for key in ("start", "end", "text")}
            | {"labels": [span["label"]]},
        }
        | ({} if span["score"] is None else {"score": span["score"]})
        for number, span in enumerate(record["spans"], 1)
    ]
    score = min((result["score"] for result in results if "score" in result), default=1.0)
    return {
        "data": {key: value for key, value in record.items() if key not in OUTPUT_KEYS},
        "predictions": [
            {"model_version": "spacy-mdrnn", "score": score, "result": results}
        ],
    }


_WRITERS: dict[Output, Callable[[Results, Path], None]] = {
    Output.JSONL: _write_jsonl,
    # Without the byte order mark, Excel takes the file for one of a legacy encoding.
    Output.CSV: partial(_write_table, encoding="utf-8-sig"),
    Output.TSV: partial(
        _write_table, encoding="utf-8", delimiter="\t", lineterminator="\n"
    ),
    Output.PARQUET: write_parquet,
    Output.SPACY: _write_spacy,
    Output.HTML: _write_html,
    Output.LABEL_STUDIO: _write_label_studio,
}
