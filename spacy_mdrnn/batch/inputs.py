"""The records that `predict` reads, without any gold that their files hold."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.align import Aligner
from ..corpus.fields import objects, sampled
from ..corpus.files import without_surrogates
from ..corpus.json_stream import is_json, sample
from ..corpus.options import ReadOptions
from ..corpus.reading import read_documents
from ..corpus.source import BOM, Source
from ..corpus.tally import Tally
from ..corpus.walk import find_sources

# What the pipeline is given, and the fields that go to the output.
Record = tuple[str | Doc, dict[str, Any]]

_TEXTS = (".txt", ".md")
_JSON = (".jsonl", ".ndjson", ".json")
# Annotations beside a text, and the settings of their tool.
_STANDOFF = (".ann", ".conf", ".xml")


def read_records(
    path: Path, output: Path, nlp: Language, encoding: str
) -> Iterator[Record]:
    options = ReadOptions(encoding=encoding, skip_invalid=True)
    for source in find_sources(path, options, Tally(), output):
        if not (source.suffix in _STANDOFF and source.beside & {".ann", ".sgm"}):
            yield from _records(source, nlp)


def _records(source: Source, nlp: Language) -> Iterator[Record]:
    """Plain text is one record a file. A corpus keeps its tokens and sentences."""
    if source.suffix in _TEXTS:
        text = source.text().removeprefix(BOM)
        yield text, {"id": str(source.relative), "text": text}
    elif source.suffix in _JSON and _has_texts(source):
        for record in objects(source):
            text = record.need(str, "text")
            yield without_surrogates(text), {**record.value, "text": text}
    else:
        align = Aligner(source.tally)
        for document in read_documents(source):
            doc = align(replace(document, mentions=None, skipped=[]), nlp)
            yield doc, {"id": document.id, **document.fields, "text": document.text}


def _has_texts(source: Source) -> bool:
    """Or else it is an export, such as Label Studio's, that a format's reader knows."""
    if not is_json(source):
        return bool(source.head())
    return not sample(source) or any(r.get("text") is not None for r in sampled(source))
