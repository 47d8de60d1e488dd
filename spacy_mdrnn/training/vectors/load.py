"""Reading the vector files of word2vec, GloVe, fastText and floret."""

import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path

import numpy as np
from spacy.training.initialize import read_vectors

from ...errors import InputError
from ...files.input_file import InputFile
from .table import WordVectors

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_HEADER = re.compile(rb"\d+ \d+\s*")
_ROW = re.compile(rb"[^ ]+( -?\d+\.\d+([eE][-+]?\d+)?| -?\d+([eE][-+]?\d+)?){2,}\s*")
# The table's size, the n-grams' lengths, the hashes and their seed, and the marks of a word.
_FLORET_HEADER = re.compile(rb"(\d+ ){6}\S+ \S+\s*")
_LONGEST_ROW = 1_000_000


class Format(str, Enum):
    TEXT = "text"  # no vectors, but text to train them on
    WORD2VEC = "word2vec"  # also fastText's .vec
    WORD2VEC_BINARY = "word2vec-binary"
    GLOVE = "glove"
    FASTTEXT = "fasttext"
    FLORET = "floret"


def detect_format(file: InputFile) -> Format:
    with file.open() as stream:
        first, second = stream.readline(_LONGEST_ROW), stream.readline(_LONGEST_ROW)
    if first.startswith(_FASTTEXT_MAGIC):
        return Format.FASTTEXT
    if (
        _FLORET_HEADER.fullmatch(first)
        and _ROW.fullmatch(second)
        and not _ROW.fullmatch(first)
    ):
        return Format.FLORET
    if _HEADER.fullmatch(first):
        return Format.WORD2VEC if _ROW.fullmatch(second) else Format.WORD2VEC_BINARY
    return Format.GLOVE if _ROW.fullmatch(first) else Format.TEXT


def load(file: InputFile, format: Format) -> WordVectors:
    """Gives a file's vectors. A fastText model's subwords are left behind."""
    with _unpacked(file) as path:
        try:
            table = _load(path, format, file.encoding)
        except Exception as error:  # the libraries raise whatever their parsers run into
            raise InputError(
                f"{file}: cannot be read as {format.value} vectors in {file.encoding} ({error}). "
                "Is it complete? --format and --encoding name another format or encoding."
            ) from None
    if not (finite := np.isfinite(table.rows).all(axis=1)).all():
        raise InputError(
            f"{file}: the vector of {table.words[finite.argmin()]!r} is not finite."
        )
    return table


@contextmanager
def _unpacked(file: InputFile) -> Iterator[Path]:
    """The libraries take a path, and know gzip by its suffix."""
    if isinstance(file.path, Path):
        yield file.path.resolve()
        return
    with tempfile.TemporaryDirectory() as scratch:
        with file.open() as stream, Path(scratch, file.name).open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        yield Path(scratch, file.name)


def _load(path: Path, format: Format, encoding: str) -> WordVectors:
    from gensim.models import KeyedVectors
    from gensim.models.fasttext import load_facebook_vectors

    if format == Format.FLORET:
        rows, names, settings = read_vectors(path, 0, mode="floret")
        return WordVectors(names, rows, settings)
    if format == Format.FASTTEXT:
        vectors = load_facebook_vectors(str(path), encoding=encoding)
    else:
        vectors = KeyedVectors.load_word2vec_format(
            str(path),
            binary=format == Format.WORD2VEC_BINARY,
            no_header=format == Format.GLOVE,
            limit=_count_rows(path) if format == Format.GLOVE else None,
            encoding=encoding,
        )
    # gensim leaves an empty row for each word that the file repeats.
    words = [word for word in vectors.index_to_key if word is not None]
    return WordVectors(words, vectors.vectors[: len(words)])


def _count_rows(path: Path) -> int:
    """Count a file's vectors.

    Without a header, gensim would take the blank lines at the end for rows.
    """
    with InputFile(path).open() as stream:
        return sum(not line.isspace() for line in stream)
