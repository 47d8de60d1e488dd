"""The forms that an argument may have: a path, or what is already in memory."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import Any, TypeVar

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..corpus.convert import Conversion
from ..corpus.docbin import read_gold, write_docbin
from ..corpus.options import ReadOptions
from ..errors import InputError
from ..pipeline.tokenizer import blank

FilePath = str | Path
# A pipeline's folder, the name of an installed one, or a loaded one.
Pipeline = FilePath | Language
# A file or a folder, or Docs, or records as in a JSONL file that `convert` reads.
Gold = FilePath | Iterable[Doc] | Iterable[Example] | Iterable[Mapping[str, Any]]
# A file or a folder that `predict` reads, or texts, or Docs, or records with a text.
Texts = FilePath | Iterable[str] | Iterable[Doc] | Iterable[Mapping[str, Any]]
# An option that a command takes several times: a list, or one string with commas.
Several = str | Iterable[str] | None

ChoiceT = TypeVar("ChoiceT", bound=Enum)


def is_path(value: object) -> bool:
    return isinstance(value, str | Path)


def path_of(value: object) -> Path | None:
    """None for what is in memory."""
    return Path(value) if isinstance(value, str | Path) else None


def several(values: Several) -> list[str]:
    return [values] if isinstance(values, str) else list(values or ())


def several_corpora(corpora: Gold | Iterable[Gold] | None) -> list[Gold]:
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


@contextmanager
def saved_pipeline(pipeline: Pipeline) -> Iterator[str]:
    """A name that `spacy.load` takes, for as long as the block lasts."""
    if not isinstance(pipeline, Language):
        yield str(pipeline)
        return
    with tempfile.TemporaryDirectory() as scratch:
        pipeline.to_disk(scratch)
        yield scratch


@contextmanager
def saved_gold(data: Gold) -> Iterator[Path]:
    """A path that `convert` reads, for as long as the block lasts."""
    if isinstance(data, str | Path):
        yield Path(data)
        return
    items = [
        item.reference if isinstance(item, Example) else item for item in _listed(data)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        if all(isinstance(item, Doc) for item in items):
            write_docbin(path := Path(scratch, "docs.spacy"), items)
        else:
            path = _write_records(items, Path(scratch, "records.jsonl"))
        yield path


@contextmanager
def saved_texts(texts: Texts, text_key: str = "text") -> Iterator[Path]:
    """A path that `predict` reads, for as long as the block lasts."""
    if isinstance(texts, str | Path):
        yield Path(texts)
        return
    plain = (item.text if isinstance(item, Doc) else item for item in _listed(texts))
    records = ({text_key: item} if isinstance(item, str) else item for item in plain)
    with tempfile.TemporaryDirectory() as scratch:
        yield _write_records(records, Path(scratch, "records.jsonl"))


@contextmanager
def converted_gold(data: Gold, lang: str, encoding: str = "utf-8") -> Iterator[Path]:
    """A `.spacy` file or a folder of them, for as long as the block lasts."""
    with saved_gold(data) as path, tempfile.TemporaryDirectory() as scratch:
        if is_converted(path):
            yield path
            return
        docs, summary = load_gold(path, blank(lang), encoding)
        say(summary)
        write_docbin(converted := Path(scratch, "converted.spacy"), docs)
        yield converted


def is_converted(path: Path) -> bool:
    return path.suffix == ".spacy" or any(path.rglob("*.spacy"))


def load_gold(data: Gold, nlp: Language, encoding: str) -> tuple[list[Doc], list[str]]:
    """The Docs, and the summary of their conversion if they needed one."""
    with saved_gold(data) as path:
        if is_converted(path):
            return list(read_gold(path, nlp.vocab)), []
        conversion = Conversion(
            path=path,
            make_nlp=lambda: nlp,
            options=ReadOptions(encoding=encoding),
            allow_empty=True,
        )
        return list(conversion.docs()), conversion.summary()


def name_of(value: object, otherwise: str) -> str:
    """What a message calls an argument."""
    return str(value) if is_path(value) else otherwise


def say(lines: Iterable[str]) -> None:
    """Progress, which a long job shows as it goes."""
    for line in lines:
        print(line, flush=True)


def _listed(items: Any) -> list[Any]:
    if isinstance(items, Doc | Example | Mapping):
        return [items]
    if hasattr(items, "columns") and hasattr(items, "to_dict"):  # a pandas DataFrame
        return items.to_dict("records")
    if not (listed := list(items)):
        raise InputError("The list of documents is empty.")
    return listed


def _write_records(records: Iterable[Any], path: Path) -> Path:
    with path.open("w", encoding="utf-8") as lines:
        for number, record in enumerate(records, 1):
            if not isinstance(record, Mapping):
                raise InputError(
                    f"Item {number} is of the type {type(record).__name__}. Give a list of "
                    "Docs, a list of records such as {'text': …}, or a path."
                )
            lines.write(json.dumps(dict(record), default=_plain) + "\n")
    return path


def _plain(value: Any) -> Any:
    """numpy's numbers and arrays as Python's, and all else as its text."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
