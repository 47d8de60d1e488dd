"""The Documents of an input, whatever its files' formats."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice, pairwise
from pathlib import Path

from ..errors import InputError
from .document import Document
from .formats import choose_format, formats
from .log import ConversionLog
from .source import PASSED_OVER, ReadOptions, Source, find_sources
from .splitting import GroupsById

# What exports and releases hold beside their annotations.
_NO_ANNOTATIONS = re.compile(
    r"(readme|licen[cs]e|copying)(\..*)?|.*\.(conf|ids)|label_config\.json|thumbs\.db|desktop\.ini"
)


def annotation_files(
    path: Path, options: ReadOptions, log: ConversionLog, outputs: Iterable[Path] = ()
) -> list[Source]:
    """Any .spacy files come last, as they may be copies of the others."""
    found = find_sources(path, options, log, outputs)
    converted = [source for source in found if source.suffix == ".spacy"]
    sources = [
        s
        for s in found
        if s.suffix != ".spacy"
        and not (s.beside and _NO_ANNOTATIONS.fullmatch(s.name.lower()))
    ]
    for name, format in formats().items():
        if sources and options.format in (None, name) and hasattr(format, "narrow"):
            sources = format.narrow(sources)
    if options.format in (None, "spacy") or not sources:
        sources += converted
    kept = set(sources)
    for source in found:
        if source not in kept:
            log.note(PASSED_OVER, str(source))
    return sources


def read_documents(source: Source) -> Iterator[Document]:
    if (name := choose_format(source)) is None:
        source.log.note(PASSED_OVER, str(source))
        return
    source.log.formats[name] += 1
    yield from identified(source, formats()[name].read(source))


def identified(source: Source, documents: Iterable[Document]) -> Iterator[Document]:
    """Gives each document with a group, and with an id: else its file's name, and its number
    among several.
    """
    documents, groups = iter(documents), GroupsById()
    first = list(islice(documents, 2))
    for number, document in enumerate(chain(first, documents), 1):
        if document.group is None:
            document.group = groups(document.id, document.text)
        if document.id is None:
            document.id = source.stem if len(first) == 1 else f"{source.name}:{number}"
        _check(document, f"{source}, document {number}")
        yield document


def _check(document: Document, place: str) -> None:
    """Formats come from other packages too."""
    length = len(document.text)
    if not _ascend(
        [0, *(edge for token in document.tokens or () for edge in token), length]
    ):
        raise InputError(f"{place}: its tokens overlap, or lie outside its text.")
    for index, mention in enumerate(mentions := document.mentions or []):
        if not _ascend([0, mention.start, mention.end, length]):
            raise InputError(
                f"{mention.place or place}: {mention.start} to {mention.end} is no stretch "
                f"of a text of {length:,} characters."
            )
        if not mention.place:
            mentions[index] = mention._replace(place=place)


def _ascend(edges: Iterable[int]) -> bool:
    return all(before <= after for before, after in pairwise(edges))
