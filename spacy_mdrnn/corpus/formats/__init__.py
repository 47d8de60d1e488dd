"""The formats that `convert` reads, and recognising a file's from its content."""

from collections.abc import Iterator
from functools import cache
from importlib.metadata import entry_points
from typing import Protocol

from ...errors import InputError
from ...files.parquet import is_parquet
from ...files.records import sample
from ..document import Document
from ..source import Source
from . import (
    ace,
    brat,
    columns,
    conll2012,
    conllu,
    conllu_plus,
    dataturks,
    doccano,
    dygie,
    gliner,
    hipe,
    huggingface,
    jsonl,
    label_studio,
    offset_rows,
    prodigy,
    pubtator,
    sentence_rows,
    spacy_docbin,
    spacy_json,
    spreadsheet,
    tagged_words,
    token_spans,
    universal_ner,
    webanno,
)
from .common.headers import WORD, tagged_table

ENTRY_POINTS = "spacy_mdrnn_formats"


class Format(Protocol):
    """What the module of a format offers.

    It may also have `narrow(sources)`, which picks the annotations from among the files
    of a release; and `REPEATS`, which `repeats.py` explains.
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
    "dataturks": dataturks,
    "dygie": dygie,
    "gliner": gliner,
    "huggingface": huggingface,
    "token-spans": token_spans,
    "spacy-json": spacy_json,
    "doccano": doccano,
    "jsonl": jsonl,
    "webanno": webanno,
    "pubtator": pubtator,
    "hipe": hipe,
    "conllu-plus": conllu_plus,
    "conll2012": conll2012,
    "conllu": conllu,
    "universal-ner": universal_ner,
    "offset-rows": offset_rows,
    "sentence-rows": sentence_rows,
    "spreadsheet": spreadsheet,
    "tagged-words": tagged_words,
    "columns": columns,
}


@cache
def formats() -> dict[str, Format]:
    """Gives all formats.

    Those of other packages come before our text formats, and replace none of ours.
    """
    others = {point.name: point.load() for point in entry_points(group=ENTRY_POINTS)}
    return {"spacy": OWN_FORMATS["spacy"]} | others | OWN_FORMATS


def choose_format(source: Source) -> str | None:
    """Gives the file's format, or None for an empty file."""
    forced = source.options.format
    if forced is not None and forced not in formats():
        raise InputError(f"--format {forced}: choose from {', '.join(formats())}.")
    for name, format in formats().items():
        if forced in (None, name) and _may_be(name, source) and format.recognise(source):
            return name
    if not is_parquet(source) and source.head() in ([], ["[]"]):
        return None
    if forced:
        return forced
    advice = " --exclude passes over a file." if source.beside else ""
    raise InputError(
        f"{source}: not in a format that can be read. {_describe(source)} docs/formats.md "
        f"lists the formats, and --format forces one.{advice}"
    )


def _may_be(name: str, source: Source) -> bool:
    """The formats that read lines of text cannot open Parquet."""
    names = list(formats())
    return names.index(name) <= names.index("jsonl") or not is_parquet(source)


def _describe(source: Source) -> str:
    first = next(iter(sample(source)), None)
    if isinstance(first, dict):
        return (
            f"Its first record has the keys {', '.join(list(first)[:20])}. --text-key and "
            "--spans-key name those of the text and the annotations."
        )
    if is_parquet(source):
        return "It has no row."
    if found := tagged_table(source, WORD):
        table, word, [tag, *_] = found
        return (
            f"Under {table.header[tag]!r} it has no O and no tag such as B-PER, so each row "
            f"may be a text with its class, which marks no mention. If {table.header[word]!r} "
            "holds one word a row, pass --format spreadsheet."
        )
    if "\0" in (line := source.head()[0]):
        return "It is binary, or needs --encoding utf-16."
    return f"It starts with {line[:60]!r}."
