"""Recognising a file's format from its content."""

from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from . import columns, conllu, jsonl
from .document import Document, InputError


class Format(Protocol):
    """What the module of a format offers."""

    def recognise(self, lines: list[str]) -> bool: ...

    def read(self, path: Path, lines: list[str]) -> Iterator[Document]: ...


# The strictest test comes first.
FORMATS: dict[str, Format] = {"jsonl": jsonl, "conllu": conllu, "columns": columns}


def detect_format(path: Path, lines: list[str]) -> str:
    for name, format in FORMATS.items():
        if format.recognise(lines):
            return name
    first = next(line for line in lines if line.strip())
    raise InputError(
        f"{path}: not in a format that can be read. It starts with {first[:60]!r}. "
        "Expected a token and its tags on each line (between tabs or spaces), CoNLL-U, "
        'or JSONL with "text" and "spans".'
    )
