"""Listing users' files, and writing output whole or not at all."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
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
        if not is_hidden(file.relative_to(path))
        and not any(file.resolve().is_relative_to(other) for other in excluded)
    ]
    if not files:
        raise InputError(f"{path}: the folder holds no file to read.")
    return files, len(found) - len(files)


def is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in path.parts)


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


def remove_partials(path: Path) -> None:
    """What killed writers of `path` left. The caller knows that none is still going."""
    for other in path.parent.iterdir():
        if re.fullmatch(rf"\.{re.escape(path.name)}\.\d+\.partial", other.name):
            if other.is_dir():
                shutil.rmtree(other)
            else:
                other.unlink()


def write_json(path: Path, value: Any) -> None:
    with written_whole(path) as partial:
        partial.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")


@contextmanager
def folder_written_whole(path: Path) -> Iterator[Path]:
    """Give a temporary folder, which replaces `path` only if the block succeeds.

    The caller has made sure that what `path` holds may go.
    """
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    earlier = partial.with_suffix(".earlier")
    partial.mkdir(parents=True)
    try:
        yield partial
        if path.exists():
            path.rename(earlier)
        partial.rename(path)
        shutil.rmtree(earlier, ignore_errors=True)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
