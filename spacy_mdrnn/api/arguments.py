"""The forms that an argument may have, and the options that several commands share."""

import inspect
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, TypeVar

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import InputError
from ..files.finding import list_files


class Truth(str, Enum):
    TRUE = "true"
    FALSE = "false"


FilePath = str | Path
# A pipeline's folder, the name of an installed one, or a loaded one.
Pipeline = FilePath | Language
# A file or a folder, or Docs, or records as in a JSONL file that `convert` reads.
Gold = FilePath | Iterable[Doc] | Iterable[Example] | Iterable[Mapping[str, Any]]
# A file or a folder that `predict` reads, or texts, or Docs, or records with a text.
Texts = FilePath | Iterable[str] | Iterable[Doc] | Iterable[Mapping[str, Any]]
# In each of these, the second type is the one that the command line takes.
Several = Annotated[str | Iterable[str] | None, list[str]]  # or one string with commas
Corpora = Annotated[Gold | Iterable[Gold] | None, list[str]]
Splits = Annotated[Gold | Iterable[FilePath] | Mapping[str, Gold], list[str]]
Overrides = Annotated[str | Iterable[str] | Mapping[str, Any] | None, list[str]]
Switch = Annotated[bool, Truth]  # for a variable of the spaCy project to set

ChoiceT = TypeVar("ChoiceT", bound=Enum)
FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

COMMANDS = (
    *("init", "train", "convert", "inspect", "nest", "evaluate", "compare"),
    *("cross_domain", "predict", "extend", "distill", "bootstrap", "select", "audit"),
    *("pretrain", "vectors"),
)
_SHARED = {
    "model": "The pipeline is a folder, or the name of an installed one.",
    "data": "The gold is a file or a folder that `convert` reads.",
    "text": "The plain text is a file or a folder that `predict` reads.",
    "component": "Train mention_detector or span_proposer. With auto, the nesting decides.",
    "base": "Start from this pipeline, or from none. With auto, it is the language's "
    "own if that is installed, such as en_mg_web or de_mg_web.",
    "vectors": "Take the word vectors of this pipeline, in place of a base.",
    "steps": "Train for so many steps. By default they fit the size of the corpus.",
    "lang": "Read the text as this language, such as nl.",
    "labels": 'Let a GLiNER teacher find these labels, as in "drug,side effect".',
    "seed": "Draw the random numbers from this seed.",
    "encoding": "Read the input's files in this encoding, such as latin-1.",
    "text_key": "Take each record's text from this key or column.",
    "n_process": "Run the teacher in so many processes.",
    "bfloat16": "Compute in bfloat16, which is faster on a processor that has it.",
    "gpu_id": "Use this GPU, or the CPU for -1.",
    "restart": "Discard the work of an earlier run, and start anew.",
}


def described(function: Callable[..., Any]) -> tuple[str, dict[str, str]]:
    """The docstring's first paragraph, and what its lines `name: …` say of each parameter."""
    summary, _, rest = (inspect.getdoc(function) or "").partition("\n\n")
    lines = re.findall(r"^(\w+): (.+(?:\n    .+)*)", rest, re.MULTILINE)
    return summary, {name: " ".join(text.split()) for name, text in lines}


def command(function: FunctionT) -> FunctionT:
    """Completes the docstring with the shared options that it does not describe itself."""
    _, own = described(function)
    names = [name for name in inspect.signature(function).parameters if name not in own]
    lines = [f"{name}: {_SHARED[name]}" for name in names]
    function.__doc__ = "\n".join([inspect.getdoc(function) or "", *lines])
    return function


def is_path(value: object) -> bool:
    return isinstance(value, str | Path)


def path_of(value: object) -> Path | None:
    """None for what is in memory."""
    return Path(value) if isinstance(value, str | Path) else None


def name_of(value: object, otherwise: str) -> str:
    """What a message calls an argument."""
    return str(value) if is_path(value) else otherwise


def several(values: Several) -> list[str]:
    return [values] if isinstance(values, str) else list(values or ())


def several_corpora(corpora: Corpora) -> list[Gold]:
    """A list of corpora, from one or from a list of them."""
    items: list[Any] = [corpora] if isinstance(corpora, str | Path) else list(corpora or ())
    is_one = any(isinstance(item, Doc | Example | Mapping) for item in items)
    return [items] if is_one else items


def choice(choices: type[ChoiceT], value: ChoiceT | str, name: str) -> ChoiceT:
    try:
        return choices(value)
    except ValueError:
        known = ", ".join(str(each.value) for each in choices)
        raise InputError(f"{name} must be one of {known}, not {value!r}.") from None


def check_least(least: float, **values: float | None) -> None:
    for name, value in values.items():
        if value is not None and value < least:
            raise InputError(f"{name} must be {least} or more, not {value}.")


def check_share(**values: float | None) -> None:
    for name, value in values.items():
        if value is not None and not 0 <= value <= 1:
            raise InputError(
                f"--{name.replace('_', '-')} must be from 0 to 1, not {value}."
            )


def check_exist(*values: object) -> None:
    """So that a wrong path is told before a model loads."""
    for path in filter(None, map(path_of, values)):
        list_files(path)


@contextmanager
def saved_pipeline(pipeline: Pipeline) -> Iterator[str]:
    """A name that `spacy.load` takes, for as long as the block lasts."""
    if not isinstance(pipeline, Language):
        yield str(pipeline)
        return
    with tempfile.TemporaryDirectory() as scratch:
        pipeline.to_disk(scratch)
        yield scratch
