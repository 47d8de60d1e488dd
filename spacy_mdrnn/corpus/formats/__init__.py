"""The formats that `convert` reads, and recognising a file's from its content."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import entry_points
from typing import Protocol

from ..document import Document, InputError
from ..json_stream import sample
from ..source import Source
from . import (
    ace,
    brat,
    columns,
    conll2012,
    conllu,
    doccano,
    dygie,
    gliner,
    huggingface,
    jsonl,
    label_studio,
    prodigy,
    spacy_docbin,
    spacy_json,
    spreadsheet,
    token_spans,
    universal_ner,
)

ENTRY_POINTS = "spacy_mdrnn_formats"


class Format(Protocol):
    """What the module of a format offers.

    It may also have `narrow(sources)`, which picks the annotations from among the files
    of a release.
    """

    def recognise(self, source: Source) -> bool: ...

    def read(self, source: Source) -> Iterator[Document]: ...


# The strictest test comes first.
OWN_FORMATS: dict[str, Format] = {
    "spacy": spacy_docbin,
    "brat": brat,
    "ace": ace,
    "label-studio": label_studio,
    "prodigy": prodigy,
    "dygie": dygie,
    "gliner": gliner,
    "huggingface": huggingface,
    "token-spans": token_spans,
    "spacy-json": spacy_json,
    "doccano": doccano,
    "jsonl": jsonl,
    "conll2012": conll2012,
    "conllu": conllu,
    "universal-ner": universal_ner,
    "spreadsheet": spreadsheet,
    "columns": columns,
}


@cache
def formats() -> dict[str, Format]:
    """Those of other packages come before our text formats, and replace none of ours."""
    others = {point.name: point.load() for point in entry_points(group=ENTRY_POINTS)}
    return {"spacy": OWN_FORMATS["spacy"]} | others | OWN_FORMATS


def choose_format(source: Source) -> str | None:
    """None for an empty file."""
    forced = source.options.format
    if forced is not None and forced not in formats():
        raise InputError(f"--format {forced}: choose from {', '.join(formats())}.")
    for name, format in formats().items():
        if forced in (None, name) and format.recognise(source):
            return name
    if not source.head() or source.head() == ["[]"]:
        return None
    if forced:
        return forced
    raise InputError(
        f"{source}: not in a format that can be read. {_describe(source)} docs/data.md "
        "lists the formats, and --format forces one."
        + " --exclude passes over a file."
        * bool(source.beside)
    )


def _describe(source: Source) -> str:
    first, line = next(iter(sample(source)), None), source.head()[0]
    if isinstance(first, dict):
        return (
            f"Its first record has the keys {', '.join(list(first)[:20])}. --text-key and "
            "--spans-key name those of the text and the annotations."
        )
    if "\0" in line:
        return "It is binary, or needs --encoding utf-16."
    return f"It starts with {line[:60]!r}."
