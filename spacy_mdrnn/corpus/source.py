"""A file for a format to read, with the user's options and the count of what is found."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from ..errors import InputError
from ..files.finding import find_files
from ..files.input_file import InputFile
from .log import ConversionLog


class Unit(str, Enum):
    """The unit that character offsets count."""

    CODE_POINTS = "code-points"
    UTF16 = "utf-16"
    BYTES = "bytes"


class Ends(str, Enum):
    EXCLUSIVE = "exclusive"
    INCLUSIVE = "inclusive"


class Misaligned(str, Enum):
    """What becomes of a mention that has an edge inside a token."""

    SPLIT = "split"
    EXPAND = "expand"
    SKIP = "skip"


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The user's options for reading. None leaves a choice to the format."""

    format: str | None = None
    encoding: str = "utf-8"
    exclude: tuple[str, ...] = ()
    offsets: Unit | None = None
    ends: Ends | None = None
    label_names: dict[int, str] | None = None
    text_key: str | None = None
    spans_key: str | None = None
    skip_invalid: bool = False
    fully_labelled: bool = False  # also where a tool showed only one suggested span


PASSED_OVER = "files passed over: hidden, empty, excluded, or no annotations"


@dataclass(frozen=True, eq=False)
class Source(InputFile):
    options: ReadOptions = ReadOptions()
    log: ConversionLog = field(default_factory=ConversionLog)
    # The ways of counting offsets that a record of the file has spoken against.
    misfits: set[Any] = field(default_factory=set)


def find_sources(
    path: Path,
    options: ReadOptions,
    log: ConversionLog,
    outputs: Iterable[Path] = (),
    *,
    as_documents: bool = False,
) -> list[Source]:
    files = find_files(
        path,
        options.encoding,
        patterns=options.exclude,
        outputs=outputs,
        pass_over=partial(log.note, PASSED_OVER),
        as_documents=as_documents,
    )
    return [Source(**vars(file), options=options, log=log) for file in files]


def as_list(items: Any) -> list[Any]:
    """Docs, texts or records, from whatever holds them in memory. An Example is its gold."""
    if isinstance(items, Doc | Example | Mapping):
        items = [items]
    if hasattr(items, "columns") and hasattr(items, "to_dict"):  # a pandas DataFrame
        items = items.to_dict("records")
    if not (listed := list(items)):
        raise InputError("The list of documents is empty.")
    return [item.reference if isinstance(item, Example) else item for item in listed]


def source_of_records(
    records: Iterable[Any], options: ReadOptions, log: ConversionLog
) -> Source:
    """Records in memory, which every format then reads as it would their JSONL file."""
    lines = []
    for number, record in enumerate(records, 1):
        if not isinstance(record, Mapping):
            raise InputError(
                f"Item {number} is of the type {type(record).__name__}. Give a list of "
                "Docs, a list of records such as {'text': …}, or a path."
            )
        lines.append(json.dumps(dict(record), default=_plain) + "\n")
    content = "".join(lines).encode()
    return Source(
        Path("records.jsonl"),
        content=content,
        shown="the records",
        options=options,
        log=log,
    )


def _plain(value: Any) -> Any:
    """numpy's numbers and arrays as Python's, and all else as its text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
