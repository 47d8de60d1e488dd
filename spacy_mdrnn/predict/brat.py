"""Predictions as a brat collection: x.txt and x.ann for each record."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..files.rows import without_surrogates
from ..files.writing import atomic_folder

# A line of x.ann cannot hold a line break, so a mention that has one is written in pieces.
_PIECE = re.compile("[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")


def write_brat(records: Iterable[dict[str, Any]], folder: Path) -> None:
    labels: set[str] = set()
    taken: set[str] = set()
    with atomic_folder(folder) as partial:
        for number, record in enumerate(records, 1):
            text, lines = without_surrogates(record["text"]), []
            for index, span in enumerate(record["spans"], 1):
                labels.add(label := "_".join(span["label"].split()))
                pieces = list(_PIECE.finditer(text, span["start"], span["end"]))
                extents = ";".join(f"{piece.start()} {piece.end()}" for piece in pieces)
                lines += [
                    f"T{index}\t{label} {extents}\t{' '.join(p[0] for p in pieces)}\n"
                ]
            name = _file_name(record.get("id", number), number, taken)
            (partial / f"{name}.txt").write_bytes(text.encode())
            (partial / f"{name}.ann").write_bytes("".join(lines).encode())
        (partial / "annotation.conf").write_text(_settings(labels), encoding="utf-8")


def _file_name(id: Any, number: int, taken: set[str]) -> str:
    """Gives a file name that stays in the folder, and is new on a disk that ignores letter case."""
    name = re.sub(r"[^\w-]+", "_", str(id).removesuffix(".txt")).strip("_")[:50] or str(
        number
    )
    while name.casefold() in taken:
        name += f"-{number}"
    taken.add(name.casefold())
    return name


def _settings(labels: set[str]) -> str:
    nesting = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"
    lines = [
        "[entities]",
        *sorted(labels),
        "[relations]",
        nesting,
        "[events]",
        "[attributes]",
    ]
    return "\n".join(lines) + "\n"
