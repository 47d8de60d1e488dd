"""Reading `.spacy` files."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from ..errors import InputError
from ..files.finding import list_files
from ..files.writing import written_whole
from ..spans.gold import (
    FORMAT_VERSION,
    GOLD_KEY,
    VERSION_ATTR,
    gold_attrs,
    has_ents,
    set_flat_layer,
    unknown_ent_regions,
    unknown_key,
)


def read_docbin(path: Path, vocab: Vocab) -> Iterator[Doc]:
    return load_docs(path.read_bytes(), str(path), vocab)


def load_docs(content: bytes, path: str, vocab: Vocab) -> Iterator[Doc]:
    try:
        docbin = DocBin().from_bytes(content)
    except (ValueError, KeyError, TypeError, zlib.error):
        raise InputError(
            f"{path}: not a .spacy file. `spacy-mdrnn convert` makes one."
        ) from None
    for doc in docbin.get_docs(vocab):
        version = gold_attrs(doc).get(VERSION_ATTR, FORMAT_VERSION)
        if version > FORMAT_VERSION:
            raise InputError(
                f"{path}: has format version {version}, and this spacy-mdrnn reads up to "
                f"{FORMAT_VERSION}. Upgrade spacy-mdrnn."
            )
        yield doc


def write_docbin(path: Path, docs: Iterable[Doc]) -> None:
    docbin = DocBin(docs=docs, store_user_data=True)
    with written_whole(path) as partial:
        partial.write_bytes(docbin.to_bytes())


def list_docbins(path: Path) -> list[Path]:
    files = list_files(path)
    if path.is_dir() and not (files := [f for f in files if f.suffix == ".spacy"]):
        raise InputError(f"{path}: the folder holds no .spacy file.")
    return files


def read_gold(path: Path, vocab: Vocab) -> Iterator[Doc]:
    """The Docs of a `.spacy` file or a folder of them, with gold for both components."""
    for file in list_docbins(path):
        yield from map(_with_both_layers, read_docbin(file, vocab))


def _with_both_layers(doc: Doc) -> Doc:
    """Let `ents` stand in for span groups where a Doc has none, and the reverse."""
    if not doc.spans and has_ents(doc):
        doc.spans[GOLD_KEY] = list(doc.ents)
        if regions := unknown_ent_regions(doc):
            doc.spans[unknown_key(GOLD_KEY)] = [Span(doc, *region) for region in regions]
    elif GOLD_KEY in doc.spans and not has_ents(doc):
        set_flat_layer(doc)
    return doc
