"""The records that `predict` reads, without any gold that their files hold."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.convert import Conversion
from ..corpus.docbin import read_docbin
from ..corpus.files import json_records, read_lines, read_text, without_surrogates
from ..spans.bare import bare_copy
from ..spans.gold import gold_attrs

# What the pipeline is given, and the fields that go to the output.
Record = tuple[str | Doc, dict[str, Any]]


def read_records(path: Path, name: str, nlp: Language, encoding: str) -> Iterator[Record]:
    """Plain text is one record a file. A corpus keeps its tokens and sentences."""
    suffix = path.suffix.lower()
    if suffix in (".txt", ".md"):
        text = read_text(path, encoding)
        yield text, {"id": name, "text": text}
    elif suffix in (".jsonl", ".ndjson", ".json"):
        for _, fields in json_records(path, read_lines(path, encoding)):
            yield without_surrogates(fields["text"]), fields
    else:
        if suffix == ".spacy":
            docs = read_docbin(path, nlp.vocab)
        else:
            docs = Conversion(path, nlp, encoding=encoding, allow_empty=True).docs()
        for number, doc in enumerate(docs, 1):
            id = gold_attrs(doc).get("id", f"{name}:{number}")
            yield bare_copy(doc, nlp.vocab), {"id": id, "text": doc.text}
