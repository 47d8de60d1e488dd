"""Reading and writing `.spacy` files."""

import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from ..annotations.gold import (
    FORMAT_VERSION,
    GOLD_KEY,
    VERSION_ATTR,
    gold_attrs,
    has_ents,
    set_flat_layer,
    unknown_ent_regions,
    unknown_key,
)
from ..errors import InputError
from ..files.finding import list_files
from ..files.writing import atomic_write
from ..spans.overlap import reading_order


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


def docbin_bytes(docs: Iterable[Doc]) -> bytes:
    return DocBin(docs=docs, store_user_data=True).to_bytes()


def write_docbin(path: Path, docs: Iterable[Doc]) -> None:
    with atomic_write(path) as partial:
        partial.write_bytes(docbin_bytes(docs))


def list_docbins(path: Path) -> list[Path]:
    files = list_files(path)
    if path.is_dir() and not (files := [f for f in files if f.suffix == ".spacy"]):
        raise InputError(f"{path}: the folder holds no .spacy file.")
    return files


def read_converted(path: Path, vocab: Vocab) -> Iterator[Doc]:
    """Gives a `.spacy` file or a folder of them, as the reader of a config takes it."""
    for file in list_docbins(path):
        yield from map(with_both_layers, load_docs(file.read_bytes(), str(file), vocab))


def with_both_layers(doc: Doc) -> Doc:
    """Let `ents` stand in for span groups where a Doc has none, and the reverse."""
    if not doc.spans and has_ents(doc):
        fill_gold_group(doc)
    elif GOLD_KEY in doc.spans and not has_ents(doc):
        set_flat_layer(doc)
    return doc


def fill_gold_group(doc: Doc) -> None:
    """Fill the gold group from the Doc's entities, and its one other span group if it has one."""
    spans = [span for group in doc.spans.values() for span in group]
    taken = {(span.start, span.end, span.label) for span in spans}
    spans += [ent for ent in doc.ents if (ent.start, ent.end, ent.label) not in taken]
    doc.spans[GOLD_KEY] = sorted(spans, key=reading_order)
    if has_ents(doc) and (regions := unknown_ent_regions(doc)):
        doc.spans[unknown_key(GOLD_KEY)] = [Span(doc, *region) for region in regions]
