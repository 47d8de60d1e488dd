"""Command lines with plain help and plain errors."""

import io
import signal
import sys
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, TextIO

import typer
from thinc.api import ConfigValidationError

from ..errors import InputError
from ..files.writing import is_standard_output

ModelName = Annotated[
    str, typer.Argument(help="A pipeline's folder, or an installed one's name.")
]
Encoding = Annotated[str, typer.Option(help="The encoding of the input, such as latin-1.")]
TextKey = Annotated[str, typer.Option(help="The key or column of the text.")]
GpuId = Annotated[int, typer.Option(help="The GPU to use, or -1 for the CPU.")]


class Truth(str, Enum):
    """For an option that a variable of the spaCy project sets."""

    TRUE = "true"
    FALSE = "false"


def flag(name: str, help: str) -> Any:
    """An option without a --no- twin."""
    return typer.Option(name, help=help)


def run(app: typer.Typer, name: str) -> None:
    """The user's faults and the system's refusals give a message, and our own a traceback."""
    for stream in (sys.stdout, sys.stderr):
        # A Windows console may lack the letters of a label or a text.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    # An exit, unlike the signal's own effect, clears the temporary files away.
    earlier = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name=name)
    except (InputError, ConfigValidationError, OSError, ImportError) as error:
        sys.exit(f"Error: {error}")
    finally:
        signal.signal(signal.SIGTERM, earlier)


def report_stream(*outputs: Path | None) -> TextIO:
    """Where a command prints: not into an output."""
    is_taken = any(output and is_standard_output(output) for output in outputs)
    return sys.stderr if is_taken else sys.stdout


def new_app(help: str) -> typer.Typer:
    return typer.Typer(
        help=help,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
