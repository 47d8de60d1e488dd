"""The formats that `predict` writes. Each writer takes records that have `text` and `spans`."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import IO, Any

from spacy.tokens import Doc, SpanGroup

from ..corpus.docbin import write_docbin
from ..corpus.document import InputError
from ..corpus.files import without_surrogates, written_whole
from ..pages import drawn, write_page
from ..spans.gold import FORMAT_VERSION, GOLD_KEY, VERSION_ATTR
from .brat import write_brat

Predicted = Iterable[tuple[Doc, dict[str, Any]]]

_SPAN_COLUMNS = ("start", "end", "text", "label", "kind", "score")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")


class Output(str, Enum):
    JSONL = "jsonl"
    CSV = "csv"
    SPACY = "spacy"
    HTML = "html"
    BRAT = "brat"
    LABEL_STUDIO = "label-studio"


def choose_output(path: Path, forced: Output | None) -> Output:
    by_suffix = {".csv": Output.CSV, ".spacy": Output.SPACY, ".html": Output.HTML}
    if forced is None and path.is_dir():
        raise InputError(
            f"{path}: is a folder. Name a file to write, or pass --format brat."
        )
    return forced or by_suffix.get(path.suffix.lower(), Output.JSONL)


@contextmanager
def _text_file(path: Path, encoding: str = "utf-8") -> Iterator[IO[str]]:
    with (
        written_whole(path) as partial,
        # Half an emoji has no UTF-8 form; this handler writes its JSON escape.
        partial.open(
            "w", encoding=encoding, errors="backslashreplace", newline=""
        ) as stream,
    ):
        yield stream


def _write_jsonl(predicted: Predicted, path: Path) -> None:
    with _text_file(path) as stream:
        for _, record in predicted:
            stream.write(json.dumps(record, ensure_ascii=False) + "\n")


def _write_csv(predicted: Predicted, path: Path) -> None:
    # Without the byte order mark, Excel takes the file for one of a legacy encoding.
    with _text_file(path, "utf-8-sig") as stream:
        writer = csv.writer(stream)
        writer.writerow(["record", "id", *_SPAN_COLUMNS])
        for number, (_, record) in enumerate(predicted, 1):
            for span in record["spans"]:
                cells = [number, record.get("id"), *map(span.get, _SPAN_COLUMNS)]
                writer.writerow(map(_as_text, cells))


def _as_text(cell: Any) -> Any:
    """A spreadsheet would run what starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _write_spacy(predicted: Predicted, path: Path) -> None:
    def with_id(doc: Doc, record: dict[str, Any]) -> Doc:
        """Any pipeline's Docs become a corpus, with their mentions in the gold group."""
        if not doc.spans or (
            doc.ents and len(doc.spans) == 1 and GOLD_KEY not in doc.spans
        ):
            group = next(iter(doc.spans.values()), SpanGroup(doc, spans=doc.ents))
            doc.spans[GOLD_KEY] = SpanGroup(doc, attrs=dict(group.attrs), spans=list(group))
        if GOLD_KEY in doc.spans:
            id = None if record.get("id") is None else without_surrogates(str(record["id"]))
            doc.spans[GOLD_KEY].attrs.update({VERSION_ATTR: FORMAT_VERSION, "id": id})
        return doc

    write_docbin(path, (with_id(doc, record) for doc, record in predicted))


def _write_html(predicted: Predicted, path: Path) -> None:
    entries = (
        {
            "id": str(record.get("id", number)),
            "text": without_surrogates(record["text"]),
            "labels": sorted({span["label"] for span in record["spans"]}),
            "rows": {"": list(map(drawn, record["spans"]))},
        }
        for number, (_, record) in enumerate(predicted, 1)
    )
    write_page(path, "predictions", title="Mentions", entries=entries)


def _write_label_studio(predicted: Predicted, path: Path) -> None:
    with _text_file(path) as stream:
        stream.write("[")
        for number, (_, record) in enumerate(predicted):
            task = json.dumps(_task(record), ensure_ascii=False)
            stream.write(f"{',' if number else ''}\n{task}")
        stream.write("\n]\n")


def _task(record: dict[str, Any]) -> dict[str, Any]:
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
        "data": {
            key: value for key, value in record.items() if key not in ("spans", "ents")
        },
        "predictions": [
            {"model_version": "spacy-mdrnn", "score": score, "result": results}
        ],
    }


WRITERS: dict[Output, Callable[[Predicted, Path], None]] = {
    Output.JSONL: _write_jsonl,
    Output.CSV: _write_csv,
    Output.SPACY: _write_spacy,
    Output.HTML: _write_html,
    Output.BRAT: write_brat,
    Output.LABEL_STUDIO: _write_label_studio,
}
