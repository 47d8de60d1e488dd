"""Arguments that are either a path or data in memory."""

from pathlib import Path

from .finding import list_files


def is_path(value: object) -> bool:
    return isinstance(value, str | Path)


def path_of(value: object) -> Path | None:
    """Gives the argument as a path, or None for data in memory."""
    return Path(value) if isinstance(value, str | Path) else None


def name_of(value: object, otherwise: str) -> str:
    """Gives what a message calls an argument."""
    return str(value) if is_path(value) else otherwise


def check_exist(*values: object) -> None:
    """Raise the error for a wrong path now, before a model loads."""
    for path in filter(None, map(path_of, values)):
        list_files(path)
