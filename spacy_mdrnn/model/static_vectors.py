"""Reading a pipeline's word vectors, and telling one table from another."""

import zlib
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.strings import get_string_id
from spacy.vectors import Vectors
from thinc.api import to_numpy

from ..errors import InputError
from .carried_vectors import CarriedVectors

_FORMS = 3  # as written, title-cased and lower-cased
_RMS = 0.5
# For the recurrent paper's models, where longer vectors drown the binary features.
_WINDOW_RMS = 0.12


def static_width(vectors: dict[str, Any] | None) -> int:
    """Gives the width of the rows of `mix_casings`, for vectors that `describe` gave."""
    return 0 if vectors is None else 2 * vectors["width"] + _FORMS


def mix_casings(
    casings: NDArray[np.float32], found: NDArray[np.bool_]
) -> NDArray[np.float32]:
    """Each word's mean over three casings, its own vector, and which casings were found.

    The mean finds "Ghent" in "GHENT" and "ghent"; its own tells "Bush" from "bush".
    """
    if not casings.shape[1]:
        return np.zeros((len(found), 0), np.float32)
    table, scales = _with_scales(casings, found)
    width = table.shape[2]
    mean = np.einsum("wf,wfd->wd", scales, table)
    norms = np.maximum(np.sqrt(np.einsum("wd,wd->w", mean, mean)), 1e-8)
    rows = np.empty((len(found), 2 * width + _FORMS), dtype=np.float32)
    np.multiply(mean, _RMS * width**0.5 / norms[:, None], out=rows[:, :width])
    np.multiply(table[:, 0], _RMS * width**0.5 * scales[:, :1], out=rows[:, width:-_FORMS])
    rows[:, -_FORMS:] = scales > 0
    return rows


def look_up_first(vectors: Vectors, words: list[str]) -> NDArray[np.float32]:
    """Gives the vector of the first casing that has one; zeros if none has."""
    table, scales = _with_scales(*find_casings(vectors, words))
    chosen = np.arange(len(words)), (scales > 0).argmax(axis=1)
    return table[chosen] * (scales[chosen] * (_WINDOW_RMS * table.shape[2] ** 0.5))[:, None]


def look_up_as_written(vectors: Vectors, words: list[str]) -> NDArray[np.float32]:
    """Gives the word's own vector, else that of its lower case, else zeros."""
    table, scales = _with_scales(*find_casings(vectors, words))
    chosen = np.arange(len(words)), np.where(scales[:, 0] > 0, 0, 2)
    return table[chosen] * (scales[chosen] * (_RMS * table.shape[2] ** 0.5))[:, None]


def find_casings(
    vectors: Vectors | CarriedVectors | None, words: list[str]
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """Gives (words * casings, width) vectors, and (words, casings) for which of them exist."""
    forms = [form for word in words for form in (word, word.title(), word.lower())]
    table: NDArray[Any]
    found: NDArray[np.bool_]
    if vectors is None:
        table, found = np.zeros((len(forms), 0), np.float32), np.zeros(len(forms), bool)
    elif isinstance(vectors, CarriedVectors):
        table, found = vectors.find(forms)
    elif vectors.mode == "floret":
        table, found = to_numpy(vectors.get_batch(forms)), np.ones(len(forms), bool)
    else:
        keys = map(get_string_id, forms)
        rows = np.fromiter(map(vectors.key2row.get, keys, repeat(-1)), int, len(forms))
        table, found = to_numpy(vectors.data.take(rows, 0)), rows >= 0
    return np.ascontiguousarray(table, np.float32), found.reshape(-1, _FORMS)


def _with_scales(
    table: NDArray[np.float32], found: NDArray[np.bool_]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Gives (words, casings, width) vectors, and the factors that make their lengths 1.

    The factor is 0 where a casing has no vector.
    """
    norms = np.sqrt(np.einsum("fd,fd->f", table, table))
    table[~np.isfinite(norms)] = 0
    scales: NDArray[Any] = 1 / np.where(found.ravel() & (norms > 0), norms, np.inf)
    return table.reshape(len(found), _FORMS, -1), scales.reshape(-1, _FORMS)


def describe(vectors: Vectors, first_rows: int | None = None) -> dict[str, Any] | None:
    """Gives what a model records of the vectors that it is trained with; None for no vectors."""
    if not vectors.size or not vectors.n_keys:
        return None
    table = np.ascontiguousarray(to_numpy(vectors.data)[:first_rows], dtype="<f4")
    keys = np.fromiter(vectors.key2row.keys(), dtype=np.uint64)
    rows = np.fromiter(vectors.key2row.values(), dtype=np.uint64)
    # The sum wraps around, and does not depend on the order of the keys.
    total = int((keys * (rows + 1))[rows < len(table)].sum())
    return {
        "name": vectors.name,
        "rows": table.shape[0],
        "width": table.shape[1],
        "checksum": f"{zlib.crc32(table.data):08x}{total:016x}",
    }


class VectorCheck:
    """Refuses other vectors than the expected ones. It reads each table only once.

    Merging tokens makes spaCy write the merged token's vector into the table. That is still
    the same table: one that has passed stays accepted, and so is one that has only grown.
    """

    def __init__(self, expected: dict[str, Any]) -> None:
        self._expected = expected
        self._passed: Vectors | None = None

    def __call__(self, vectors: Vectors) -> None:
        if not self.passes(vectors):
            found = describe(vectors)
            raise InputError(
                f"This component was trained with the word vectors {_name(self._expected)}, "
                f"but the pipeline has {_name(found) if found else 'no vectors'}. Use it in "
                "a pipeline with the same vectors, or train it again with these."
            )

    def passes(self, vectors: Vectors) -> bool:
        expected = self._expected
        if vectors.shape[1] == expected["width"] and vectors is self._passed:
            return True
        found = describe(vectors, expected["rows"])
        if found is None or found["width"] != expected["width"]:
            return False
        # spaCy makes room for merged tokens by growing the table by three tenths.
        has_grown = vectors.shape[0] == max(100, int(1.3 * expected["rows"]))
        is_namesake = bool(expected["name"]) and found["name"] == expected["name"]
        if found["checksum"] == expected["checksum"] or (has_grown and is_namesake):
            self._passed = vectors
        return vectors is self._passed


def _name(vectors: dict[str, Any]) -> str:
    return "{name!r} ({rows} x {width}, checksum {checksum})".format(**vectors)
