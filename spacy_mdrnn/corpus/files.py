"""Finding, reading and writing users' files."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .document import InputError


def list_files(path: Path, *, exclude: Iterable[Path] = ()) -> tuple[list[Path], int]:
    """The file itself, or the files below a folder; and how many were passed over.

    Hidden files, the `__MACOSX` folders of archives and `exclude` are passed over.
    """
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    if not path.is_dir():
        return [path], 0
    excluded = {other.resolve() for other in exclude}
    found = sorted(file for file in path.rglob("*") if file.is_file())
    files = [
        file
        for file in found
        if file.resolve() not in excluded
        and not any(p.startswith((".", "__MACOSX")) for p in file.relative_to(path).parts)
    ]
    if not files:
        raise InputError(f"{path}: the folder holds no file to read.")
    return files, len(found) - len(files)


def read_text(path: Path, encoding: str = "utf-8") -> str:
    """A file's text, without a byte order mark, and with its line ends as they are."""
    try:
        return path.read_bytes().decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise InputError(
            f"{path}, byte {error.start}: not valid {encoding}. Name the file's "
            "encoding with --encoding, such as latin-1, cp1252 or utf-16."
        ) from None
    except LookupError:
        raise InputError(f"--encoding {encoding}: no such encoding.") from None


def read_lines(path: Path, encoding: str = "utf-8") -> list[str]:
    # Not splitlines(), which also splits at characters that a token or a text may hold.
    return read_text(path, encoding).replace("\r\n", "\n").replace("\r", "\n").split("\n")


def json_records(path: Path, lines: list[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """The line number and object of each JSONL record. Every one has a string `text`."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        place = f"{path}, line {number}"
        try:
            record = json.loads(line)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{place}, column {error.colno}: not valid JSON ({error.msg}). "
                "JSONL has one whole object on each line."
            ) from None
        if not isinstance(record, dict) or not isinstance(record.get("text"), str):
            raise InputError(f'{place}: expected an object with a string under "text".')
        yield number, record


def without_surrogates(text: str) -> str:
    """Replace each half of an emoji, which spaCy cannot store, keeping the offsets."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """Give a temporary path, which replaces `path` only if the block succeeds."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder. Name a file to write.")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def folder_written_whole(path: Path) -> Iterator[Path]:
    """Give a temporary folder, which becomes `path` (absent or empty) if the block succeeds."""
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    partial.mkdir(parents=True)
    try:
        yield partial
        if path.exists():
            path.rmdir()
        partial.rename(path)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
