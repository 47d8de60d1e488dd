"""Checking a command's outputs against its inputs, before it does any work."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

from ..errors import InputError
from .writing import STANDARD_STREAM, is_stream


@contextmanager
def guarded(
    *,
    inputs: Iterable[Path | str | None],
    files: Iterable[Path | None] = (),
    folders: Iterable[Path | None] = (),
) -> Iterator[None]:
    """Refuse outputs that cannot be written, or whose writing would destroy an input.

    inputs: Files and folders. Any that is no path, such as a package's name, is passed over.
    files, folders: The outputs.

    An output may lie in an input's folder. It then gets a hidden stamp, by which the next
    run tells it from the user's own files.
    """
    given = [Path(path) for path in inputs if path and Path(path).exists()]
    outputs = [(path, False) for path in files if path and not is_stream(path)]
    outputs += [(path, True) for path in folders if path]
    for (first, _), (second, _) in combinations(outputs, 2):
        if first.resolve() == second.resolve():
            raise InputError(f"{second}: is named for two outputs. Give each its own name.")
    for output, is_folder in outputs:
        check_writable(output, is_folder=is_folder)
        for input in given:
            _check_apart(output, input)
    yield
    for output, _ in outputs:
        if output.exists() and any(_holds(input, output) for input in given):
            _stamp(output).write_text(_state(output))


def check_writable(output: Path, *, is_folder: bool) -> None:
    """Refuse an output of the wrong kind, or in a place where it cannot be written."""
    if output.is_dir() and not is_folder:
        raise InputError(f"{output}: is a folder. Name a file to write.")
    if is_folder and (output == STANDARD_STREAM or output.exists() and not output.is_dir()):
        raise InputError(f"{output}: is a file. Name a folder to write.")
    parent = next(folder for folder in output.resolve().parents if folder.exists())
    if not parent.is_dir():
        raise InputError(f"{output}: cannot be written, because {parent} is no folder.")
    if not all(os.access(path, os.W_OK) for path in (output, parent) if path.exists()):
        raise InputError(f"{output}: you may not write there. Name another output.")


def _check_apart(output: Path, input: Path) -> None:
    if not output.exists():
        return
    if output.samefile(input) or _holds(output, input):
        raise InputError(
            f"{output}: is the input {input}, or holds it. Name another output."
        )
    is_inside = _holds(input, output) or any(
        link.is_symlink()
        and output.resolve().is_relative_to(link.resolve())
        and not input.resolve().is_relative_to(link.resolve())
        for link in input.rglob("*")
    )
    is_empty = output.is_dir() and not any(output.iterdir())
    if is_inside and not is_our_output(output) and not is_empty:
        raise InputError(
            f"{output}: is the input's own, as it lies in {input}. Name another output, or "
            "remove it if it is only an old result."
        )


def is_our_output(path: Path) -> bool:
    """Whether a command has written it into its input's folder, and nobody changed it since."""
    return (
        path.exists() and _stamp(path).exists() and _stamp(path).read_text() == _state(path)
    )


def _holds(folder: Path, path: Path) -> bool:
    return folder.is_dir() and any(
        parent.exists() and parent.samefile(folder) for parent in path.resolve().parents
    )


def _stamp(output: Path) -> Path:
    return output.resolve().with_name(f".{output.resolve().name}.written")


def _state(output: Path) -> str:
    status = output.stat()
    return f"{status.st_size} {status.st_mtime_ns}\n"
