"""Reading the vector files of word2vec, GloVe and fastText."""

import gzip
import re
from enum import Enum
from io import BufferedIOBase
from pathlib import Path

import numpy as np

from .table import Table
from .text import named_errors

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_HEADER = re.compile(rb"\d+ \d+\s*")
_ROW = re.compile(rb"[^ ]+( -?\d+\.\d+([eE][-+]?\d+)?| -?\d+([eE][-+]?\d+)?){2,}\s*")
_LONGEST_ROW = 1_000_000


class Format(str, Enum):
    TEXT = "text"  # no vectors, but text to train them on
    WORD2VEC = "word2vec"  # also fastText's .vec
    WORD2VEC_BINARY = "word2vec-binary"
    GLOVE = "glove"
    FASTTEXT = "fasttext"


def _open(path: Path) -> BufferedIOBase:
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")


def _count_rows(path: Path) -> int:
    """Without a header, gensim would take the blank lines at the end for rows."""
    with _open(path) as stream:
        return sum(not line.isspace() for line in stream)


def detect_format(path: Path) -> Format:
    with named_errors(path, "utf-8"), _open(path) as stream:
        first, second = stream.readline(_LONGEST_ROW), stream.readline(_LONGEST_ROW)
    if first.startswith(_FASTTEXT_MAGIC):
        return Format.FASTTEXT
    if _HEADER.fullmatch(first):
        return Format.WORD2VEC if _ROW.fullmatch(second) else Format.WORD2VEC_BINARY
    return Format.GLOVE if _ROW.fullmatch(first) else Format.TEXT


def load(path: Path, format: Format, encoding: str) -> Table:
    """Of a fastText model, the vectors of its vocabulary; its subwords are left behind."""
    from gensim.models import KeyedVectors
    from gensim.models.fasttext import load_facebook_vectors

    name = str(path.resolve())
    try:
        if format == Format.FASTTEXT:
            vectors = load_facebook_vectors(name, encoding=encoding)
        else:
            vectors = KeyedVectors.load_word2vec_format(
                name,
                binary=format == Format.WORD2VEC_BINARY,
                no_header=format == Format.GLOVE,
                limit=_count_rows(path) if format == Format.GLOVE else None,
                encoding=encoding,
            )
    except Exception as error:  # gensim raises whatever its parser runs into
        raise ValueError(
            f"{path}: cannot be read as {format.value} vectors in {encoding} ({error}). "
            "Is it complete? --format and --encoding name another format or encoding."
        ) from None
    # gensim leaves an empty row for each word that the file repeats.
    words = [word for word in vectors.index_to_key if word is not None]
    rows = vectors.vectors[: len(words)]
    if not (finite := np.isfinite(rows).all(axis=1)).all():
        raise ValueError(f"{path}: the vector of {words[finite.argmin()]!r} is not finite.")
    return Table(words, rows)
