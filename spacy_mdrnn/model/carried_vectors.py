"""Word vectors that a component keeps for itself, compressed by product quantisation.

Each vector is cut into short parts, and each part is stored as one byte: the number of the
nearest of 256 centroids. The network trains on the vectors as they come back out.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.strings import get_string_id
from spacy.vectors import Vectors
from thinc.api import to_numpy

from ..progress import progress

ARRAYS = ("keys", "rows", "codes", "centroids")

_CENTROIDS = 256
# The numbers in a part. More than the most would blur the vectors, so rare words go instead.
_LEAST_PART, _MOST_PART = 2, 6
_KEY_BYTES = 8  # a key and its row
_SAMPLE_ROWS, _ROUNDS = 16_384, 8
_ROWS_AT_ONCE = 1024
_FLORET_SETTINGS = ("mode", "minn", "maxn", "hash_count", "hash_seed", "bow", "eow")


@dataclass(frozen=True, eq=False)
class CarriedVectors:
    description: dict[str, Any]  # the name, the width, and floret's settings
    # The low half of each word's hash, in order. Half is enough: about one unknown word
    # in 6,000 takes the vector of another, in a table as large as en_core_web_lg's.
    keys: NDArray[np.uint32]  # (words,)
    rows: NDArray[np.int32]  # (words,)
    codes: NDArray[np.uint8]  # (rows, parts)
    centroids: NDArray[np.float32]  # (parts, centroids, the numbers in a part)

    def find(self, words: list[str]) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        """Gives (words, width) vectors, and which of the words have one."""
        if self.description["floret"]:
            return to_numpy(self._floret.get_batch(words)), np.ones(len(words), bool)
        keys = np.fromiter(map(get_string_id, words), np.uint64).astype(np.uint32)
        positions = self._sorted_search(keys)
        codes = self.codes.take(self.rows.take(positions), 0)
        return self._decode(codes), self.keys.take(positions) == keys

    def _sorted_search(self, keys: NDArray[np.uint32]) -> NDArray[np.int64]:
        """Gives the keys' positions.

        Taken in order, each search finds most of its way in the processor's cache.
        """
        order, positions = keys.argsort(), np.empty(len(keys), np.int64)
        positions[order] = self.keys[:-1].searchsorted(keys[order])
        return positions

    def _decode(self, codes: NDArray[np.uint8]) -> NDArray[np.float32]:
        parts, count, size = self.centroids.shape
        pieces = self.centroids.reshape(-1, size).take(codes + count * np.arange(parts), 0)
        return pieces.reshape(len(codes), parts * size)[:, : self.description["width"]]

    @cached_property
    def _floret(self) -> Vectors:
        table = np.ascontiguousarray(self._decode(self.codes))
        return Vectors(data=table, **self.description["floret"])


def compress(vectors: Vectors, megabytes: float) -> CarriedVectors | None:
    """Gives the vectors as exactly as fits in that size, or None if there are none."""
    if not vectors.size or not vectors.n_keys:
        return None
    is_floret = vectors.mode == "floret"
    keys = np.fromiter(vectors.key2row.keys(), np.uint64).astype(np.uint32)
    rows = np.fromiter(vectors.key2row.values(), np.int32)
    table = to_numpy(vectors.data)[: None if is_floret else rows.max() + 1]
    width = table.shape[1]

    key_bytes = _KEY_BYTES * np.bincount(rows, minlength=len(table)).cumsum()
    for part in range(_LEAST_PART, _MOST_PART + 1):
        sizes = key_bytes + -(-width // part) * np.arange(1, len(table) + 1)
        if sizes[-1] <= megabytes * 1e6:
            break
    if not is_floret:
        # The usual tables have their most frequent words first.
        table = table[: max(1, int((sizes <= megabytes * 1e6).sum()))]
    # In order of rows, so that of two words with the same key the more frequent stays.
    order = rows.argsort(kind="stable")[: int((rows < len(table)).sum())]
    keys, firsts = np.unique(keys[order], return_index=True)
    codes, centroids = _quantise(table, part, keep_lengths=is_floret)
    floret = {name: getattr(vectors, name) for name in _FLORET_SETTINGS if is_floret}
    description = {"name": vectors.name, "width": width, "floret": floret}
    found = np.isfinite(table).all(axis=1) & table.any(axis=1)
    rows = rows[order][firsts]
    if not is_floret and not found[rows].any():
        return None
    return CarriedVectors(
        description, keys[found[rows]], rows[found[rows]], codes, centroids
    )


def _quantise(
    table: NDArray[Any], part: int, *, keep_lengths: bool
) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    def split(rows: NDArray[Any]) -> NDArray[np.float32]:
        """(parts, rows, part). The network reads only a vector's direction."""
        rows = np.nan_to_num(rows.astype(np.float32), posinf=0, neginf=0)
        if not keep_lengths:
            rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-8)
        rows = np.pad(rows, ((0, 0), (0, -rows.shape[1] % part)))
        return np.ascontiguousarray(rows.reshape(len(rows), -1, part).transpose(1, 0, 2))

    # The sample leans towards the first rows, whose words fill most of any text.
    draws = np.random.default_rng(0).random(4 * _SAMPLE_ROWS) ** 3 * len(table)
    chosen = list(dict.fromkeys(draws.astype(int).tolist()))[:_SAMPLE_ROWS]
    parts = progress(split(table[chosen]), "Clustering the word vectors", "parts")
    centroids = np.stack(list(map(_cluster, parts)))
    codes = np.empty((len(table), len(centroids)), np.uint8)
    starts = range(0, len(table), _SAMPLE_ROWS)
    for start in progress(starts, "Compressing the word vectors", "blocks"):
        block = slice(start, start + _SAMPLE_ROWS)
        codes[block] = np.stack(list(map(_nearest, split(table[block]), centroids)), axis=1)
    return codes, centroids


def _cluster(points: NDArray[np.float32]) -> NDArray[np.float32]:
    """k-means, from the first points."""
    centroids = points[:_CENTROIDS].copy()
    for _ in range(_ROUNDS):
        nearest = _nearest(points, centroids)
        counts = np.bincount(nearest, minlength=len(centroids))
        sums = np.stack([np.bincount(nearest, axis, len(counts)) for axis in points.T], 1)
        centroids[counts > 0] = sums[counts > 0] / counts[counts > 0, None]
    return centroids


def _nearest(points: NDArray[np.float32], centroids: NDArray[np.float32]) -> NDArray[Any]:
    # argmin |p - c|² = argmax [p, 1] · [c, -|c|² / 2]
    weights = np.vstack([centroids.T, -0.5 * (centroids**2).sum(axis=1)])
    points = np.pad(points, ((0, 0), (0, 1)), constant_values=1)
    blocks = range(0, len(points), _ROWS_AT_ONCE)
    return np.concatenate(
        [(points[at : at + _ROWS_AT_ONCE] @ weights).argmax(axis=1) for at in blocks]
    )
