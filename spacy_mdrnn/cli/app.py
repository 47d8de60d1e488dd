"""Command lines with plain help and plain errors."""

import sys
from enum import Enum
from typing import Annotated, Any

import typer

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
    """Bad input, a missing file or a missing language gives a message, not a traceback."""
    try:
        app(prog_name=name)
    except (ValueError, OSError, ImportError) as error:
        sys.exit(f"Error: {error}")


def new_app(help: str) -> typer.Typer:
    return typer.Typer(
        help=help,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
