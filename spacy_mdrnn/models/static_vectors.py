"""Reading a pipeline's word vectors, and telling one table from another."""

import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.strings import get_string_id
from spacy.vectors import Vectors
from thinc.api import to_numpy

_FORMS = 3  # as written, title-cased and lower-cased
_RMS = 0.5
# For the recurrent paper's models, where longer vectors drown the binary features.
_WINDOW_RMS = 0.12


def static_width(vectors: dict[str, Any] | None) -> int:
    """The width of `look_up`'s rows, for vectors that `describe` gave."""
    return 0 if vectors is None else 2 * vectors["width"] + _FORMS


def look_up(vectors: Vectors, words: list[str]) -> NDArray[np.float32]:
    """Each word's mean over three casings, its own vector, and which casings were found.

    The mean finds "Ghent" in "GHENT" and "ghent"; its own tells "Bush" from "bush".
    """
    table, found = _casings(vectors, words)
    mean = table.sum(axis=1)
    mean /= np.maximum(np.linalg.norm(mean, axis=1, keepdims=True), 1e-8)
    length = _RMS * table.shape[2] ** 0.5
    return np.concatenate([mean * length, table[:, 0] * length, found], axis=1, dtype="f")


def look_up_first(vectors: Vectors, words: list[str]) -> NDArray[np.float32]:
    """The vector of the first casing that has one; zeros if none has."""
    table, found = _casings(vectors, words)
    length = _WINDOW_RMS * table.shape[2] ** 0.5
    return table[np.arange(len(words)), found.argmax(axis=1)] * length


def look_up_as_written(vectors: Vectors, words: list[str]) -> NDArray[np.float32]:
    """The word's own vector, else that of its lower case, else zeros."""
    table, found = _casings(vectors, words)
    return np.where(found[:, :1], table[:, 0], table[:, 2]) * (_RMS * table.shape[2] ** 0.5)


def _casings(
    vectors: Vectors, words: list[str]
) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
    """(words, casings, width) vectors of length 1 or 0, and which were found."""
    forms = [form for word in words for form in (word, word.title(), word.lower())]
    if vectors.mode == "floret":
        table = to_numpy(vectors.get_batch(forms))
    else:
        rows = np.array([vectors.key2row.get(get_string_id(form), -1) for form in forms])
        table = to_numpy(vectors.data[rows])
        table[rows < 0] = 0
    table = table.astype(np.float32, copy=False).reshape(len(words), _FORMS, -1)
    norms = np.sqrt(np.einsum("wfd,wfd->wf", table, table))
    found = np.isfinite(norms) & (norms > 0)
    table[~found] = 0
    table *= (1 / np.where(found, norms, 1))[:, :, None]
    return table, found


def describe(vectors: Vectors) -> dict[str, Any] | None:
    """What a model records of the vectors that it is trained with; None for no vectors."""
    if not vectors.size or not vectors.n_keys:
        return None
    keys = np.fromiter(vectors.key2row.keys(), dtype=np.uint64)
    rows = np.fromiter(vectors.key2row.values(), dtype=np.uint64)
    table = np.ascontiguousarray(to_numpy(vectors.data), dtype="<f4")
    # The sum wraps around, and does not depend on the order of the keys.
    checksum = f"{zlib.crc32(table.data):08x}{int((keys * (rows + 1)).sum()):016x}"
    return {
        "name": vectors.name,
        "rows": table.shape[0],
        "width": table.shape[1],
        "checksum": checksum,
    }


class VectorCheck:
    """Refuses other vectors than the expected ones. It reads each table only once."""

    def __init__(self, expected: dict[str, Any]) -> None:
        self._expected = expected
        self._passed: tuple[int, ...] | None = None

    def __call__(self, vectors: Vectors) -> None:
        identity = (id(vectors), id(vectors.data), vectors.n_keys, *vectors.shape)
        if identity == self._passed:
            return
        found = describe(vectors)
        if found is None or found["checksum"] != self._expected["checksum"]:
            raise ValueError(
                f"This component was trained with the word vectors {_name(self._expected)}, "
                f"but the pipeline has {_name(found) if found else 'no vectors'}. Use it in "
                "a pipeline with the same vectors, or train it again with these."
            )
        self._passed = identity


def _name(vectors: dict[str, Any]) -> str:
    return "{name!r} ({rows} x {width}, checksum {checksum})".format(**vectors)
