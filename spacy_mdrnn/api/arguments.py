"""The forms that an argument may have, and the options that several commands share."""

import inspect
import json
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from enum import Enum
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_args

from pydantic import Field, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import InputError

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
# pydantic checks these. The description completes "--option must be".
Count = Annotated[int, Field(ge=1, description="1 or more")]
Natural = Annotated[int, Field(ge=0, description="0 or more")]
Share = Annotated[float, Field(ge=0, le=1, description="from 0 to 1")]

ChoiceT = TypeVar("ChoiceT", bound=Enum)
FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

COMMANDS = (
    *("init", "train", "convert", "inspect", "nest", "evaluate", "compare"),
    *(
        "cross_domain",
        "predict",
        "pseudonymize",
        "restore",
        "extend",
        "distill",
        "bootstrap",
        "select",
        "audit",
    ),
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
    "set": "Override the config, as in training.dropout=0.2.",
    "seed": "Draw the random numbers from this seed.",
    "encoding": "Read the input's files in this encoding, such as latin-1.",
    "exclude": "Pass over the files and folders with such a name, as in *.log.",
    "text_key": "Take each record's text from this key or column.",
    "n_process": "Run the teacher in so many processes.",
    "bfloat16": "Compute in bfloat16, which is faster on a processor that has it.",
    "gpu_id": "Use this GPU, or the CPU for -1.",
    "restart": "Discard the work of an earlier run, and start anew.",
}


def described(function: Callable[..., Any]) -> tuple[str, dict[str, str]]:
    """Gives the docstring's first paragraph, and what its lines `name: …` say of each parameter."""
    summary, _, rest = (inspect.getdoc(function) or "").partition("\n\n")
    lines = re.findall(r"^(\w+): (.+(?:\n    .+)*)", rest, re.MULTILINE)
    return summary, {name: " ".join(text.split()) for name, text in lines}


def command(function: FunctionT) -> FunctionT:
    """Gives the function with a check of its numbers, and with the shared options described."""
    signature, (_, own) = inspect.signature(function), described(function)

    @wraps(function)
    def checked(*arguments: Any, **options: Any) -> Any:
        for name, value in options.items():
            if name in signature.parameters and value is not None:
                _check(name, signature.parameters[name].annotation, value)
        return function(*arguments, **options)

    lines = [f"{name}: {_SHARED[name]}" for name in signature.parameters if name not in own]
    docstring = inspect.getdoc(function) or ""
    checked.__doc__ = "\n".join([docstring if own else f"{docstring}\n", *lines])
    return cast(FunctionT, checked)


def _check(name: str, hint: Any, value: Any) -> None:
    for form in (hint, *get_args(hint)):
        if isinstance(rule := getattr(form, "__metadata__", [None])[0], FieldInfo):
            try:
                TypeAdapter(form).validate_python(value)
            except ValidationError:
                option = "--" + name.replace("_", "-")
                raise InputError(
                    f"{option} must be {rule.description}, not {value!r}."
                ) from None


def several(values: Several) -> list[str]:
    return [str(values)] if isinstance(values, str | Path) else list(values or ())


def several_corpora(corpora: Corpora) -> list[Gold]:
    """Gives a list of corpora, from one or from a list of them."""
    items: list[Any] = [corpora] if isinstance(corpora, str | Path) else list(corpora or ())
    is_one = any(isinstance(item, Doc | Example | Mapping) for item in items)
    return [items] if is_one else items


def choice(choices: type[ChoiceT], value: ChoiceT | str, name: str) -> ChoiceT:
    try:
        return choices(value)
    except ValueError:
        known = ", ".join(str(each.value) for each in choices)
        raise InputError(f"{name} must be one of {known}, not {value!r}.") from None


def overrides(given: Overrides) -> dict[str, Any]:
    """Gives a config's values by dotted key. As in `spacy train`, each is JSON or a string."""
    if isinstance(given, Mapping):
        return {k: str(v) if isinstance(v, Path) else v for k, v in given.items()}
    values = {}
    for setting in several(given):
        key, equals, values[key] = setting.partition("=")
        if not equals:
            raise InputError("--set takes KEY=VALUE, such as training.max_steps=1000.")
        with suppress(ValueError):
            values[key] = json.loads(values[key])
    return values
