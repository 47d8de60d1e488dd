"""Writing an output whole or not at all. The old one stays until the new one is complete."""

import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..errors import InputError

STANDARD_STREAM = Path("-")
_DESCRIPTOR_FOLDERS = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


def is_stream(path: Path) -> bool:
    """Whether it is a pipe or a device, which can be written to but not replaced."""
    if path.is_dir():
        return False
    is_special = path.exists() and not path.is_file()
    return is_special or path.parent in _DESCRIPTOR_FOLDERS or is_standard_output(path)


def is_standard_output(path: Path) -> bool:
    if path.is_symlink() and path.parent not in _DESCRIPTOR_FOLDERS:
        return is_standard_output(path.parent / path.readlink()) if path.exists() else False
    return str(path) in ("-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Give a temporary path, whose content goes to `path` only if the block succeeds.

    A symbolic link stays a link, and a file keeps its mode.
    """
    if path.is_dir():
        raise InputError(f"{path}: is a folder. Name a file to write.")
    if is_stream(path):
        with tempfile.TemporaryDirectory() as scratch:
            yield Path(scratch, "output")
            _pour(Path(scratch, "output"), path)
        return
    partial = _new_partial(path := path.resolve())
    try:
        partial.touch()
        if path.exists():
            shutil.copymode(path, partial)
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def private_write(path: Path) -> Iterator[Path]:
    """Write as `atomic_write` does, for the file's owner alone, and through to the disk."""
    with atomic_write(path) as partial:
        partial.chmod(0o600)
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Give a temporary folder, which replaces `path` only if the block succeeds.

    The caller has made sure that what `path` holds may go.
    """
    if path.exists() and not path.is_dir():
        raise InputError(f"{path}: is no folder. Name a folder to write.")
    with scratch_beside(path) as partial:
        yield partial
        replace_folder(partial, path)


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """Gives a temporary folder on the same disk, so that what it holds can be renamed into
    place.
    """
    partial = _new_partial(path.resolve())
    partial.mkdir()
    try:
        yield partial
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def replace_folder(new: Path, path: Path) -> None:
    path = path.resolve()
    earlier = _new_partial(path).with_suffix(".earlier") if path.exists() else None
    try:
        if earlier:
            shutil.copymode(path, new)
            path.rename(earlier)
        new.rename(path)
    finally:
        if earlier and earlier.exists():
            shutil.rmtree(earlier) if path.exists() else earlier.rename(path)


def write_json(path: Path, value: Any) -> None:
    with atomic_write(path) as partial:
        partial.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")


def _pour(file: Path, stream: Path) -> None:
    with file.open("rb") as content:
        if is_standard_output(stream):
            sys.stdout.flush()
            shutil.copyfileobj(content, sys.stdout.buffer)
            sys.stdout.buffer.flush()
        else:
            with stream.open("ab") as target:
                shutil.copyfileobj(content, target)


def _new_partial(path: Path) -> Path:
    """Gives a hidden name beside the path."""
    clear_leftovers(path)
    return path.with_name(f".{path.name}.{os.getpid()}.partial")


def clear_leftovers(path: Path) -> None:
    """Remove what killed writers of the path have left, and bring back what they had moved."""
    path.parent.mkdir(parents=True, exist_ok=True)
    pattern = re.compile(rf"\.{re.escape(path.name)}\.(\d{{1,9}})\.(partial|earlier)")
    for name in os.listdir(path.parent):
        if (left := pattern.fullmatch(name)) and not _is_running(int(left[1])):
            other = path.with_name(name)
            with suppress(OSError):
                if left[2] == "earlier" and not path.exists():
                    other.rename(path)  # the writer was killed between its two renames
                else:
                    shutil.rmtree(other) if other.is_dir() else other.unlink()


def _is_running(process: int) -> bool:
    if os.name == "nt":  # there, os.kill would end the process
        return process == os.getpid()
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True


_to_json = json.JSONEncoder(ensure_ascii=False).encode


def json_line(value: dict[str, Any]) -> bytes:
    # Half an emoji has no UTF-8 form; this handler writes its JSON escape.
    return _to_json(value).encode(errors="backslashreplace") + b"\n"


def write_json_lines(path: Path, values: Iterable[dict[str, Any]]) -> None:
    with atomic_write(path) as partial, partial.open("wb") as stream:
        stream.writelines(map(json_line, values))
