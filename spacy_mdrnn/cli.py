"""The command line. Each command is made from the signature and the docstring of its function."""

import inspect
import io
import re
import signal
import sys
from collections.abc import Callable, Iterable
from enum import Enum
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

import typer
from pydantic.fields import FieldInfo
from thinc.api import ConfigValidationError

from . import api
from .api.arguments import COMMANDS, described
from .errors import InputError
from .files.writing import is_standard_output
from .progress import console

# How torch says so, in a RuntimeError.
_NO_MEMORY = re.compile("can't allocate memory|not enough memory|out of memory|bad_alloc")


def main() -> None:
    run(app, "spacy-mdrnn")


def make_app(help: str, functions: Iterable[Callable[..., Any]]) -> typer.Typer:
    app = typer.Typer(
        help=help,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )
    for function in functions:
        summary, _ = described(function)
        app.command(function.__name__.replace("_", "-"), help=summary)(_command(function))
    return app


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
    except (MemoryError, RuntimeError) as error:
        if not isinstance(error, MemoryError) and not _NO_MEMORY.search(str(error)):
            raise
        sys.exit(
            "Error: out of memory. Try less data at a time, fewer processes, or a smaller "
            "model. A job that resumes has kept its finished work."
        )
    finally:
        signal.signal(signal.SIGTERM, earlier)


def _command(function: Callable[..., Any]) -> Callable[..., None]:
    """Gives the function as Typer takes it. Its keyword-only parameters become options."""

    def command(**arguments: Any) -> None:
        outputs = filter(None, map(arguments.get, ("output", "html", "errors", "entities")))
        is_taken = any(is_standard_output(Path(output)) for output in outputs)
        console.stream_name = "stderr" if is_taken else "stdout"
        try:
            if (result := function(**arguments)) is not None:
                print(result, file=getattr(sys, console.stream_name))
        finally:
            console.stream_name = "stdout"

    hints, (_, helps) = get_type_hints(function, include_extras=True), described(function)
    given = inspect.signature(function).parameters.values()
    optional = [p for p in given if p.kind != p.KEYWORD_ONLY and p.default is not p.empty]
    parameters = []
    for parameter in given:
        name, default = parameter.name, parameter.default
        kind, help = _typed_as(hints[name]), helps.get(name)
        if parameter.kind != parameter.KEYWORD_ONLY:
            info = typer.Argument(help=help)
            # In Python, a result can hold the output. A command needs a place for it.
            if optional == [parameter]:
                default = parameter.empty
        else:
            info = typer.Option("--" + name.replace("_", "-"), help=help)
        annotation = Annotated[kind, info]  # type: ignore[valid-type]
        parameters.append(parameter.replace(annotation=annotation, default=default))
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {p.name: p.annotation for p in parameters}
    return command


def _typed_as(hint: Any) -> Any:
    """Gives the one of an argument's forms in Python that can be typed on a command line."""
    forms = get_args(hint) if get_origin(hint) in (Union, UnionType) else [hint]
    for form in forms:
        if get_origin(form) is Annotated:
            own, *_, typed = get_args(form)
            return own if isinstance(typed, FieldInfo) else typed
        if form in (bool, int, float, Path) and str not in forms:
            return form
        if isinstance(form, type) and issubclass(form, Enum):
            return form
    return str


app = make_app(
    "Train, evaluate and run spacy-mdrnn pipelines.",
    [getattr(api, name) for name in COMMANDS],
)
