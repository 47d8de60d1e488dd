"""The stored form of a network: a description for JSON, and its arrays as safetensors."""

import dataclasses
from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from ..errors import InputError
from .architecture import Spec
from .carried_vectors import ARRAYS, CarriedVectors
from .migrate import FORMAT_VERSION, Description, Weights, migrate

WEIGHTS, VECTORS = "model.safetensors", "vectors.safetensors"
_CARRIED = "vectors."  # stands before the names of the word vectors' arrays


def describe(spec: Spec) -> dict[str, Any]:
    fields = {**vars(spec), "joins": sorted(spec.joins)}
    if carried := (spec.embed or {}).get("carried"):
        fields["embed"] = {**fields["embed"], "carried": carried.description}
    return {"format_version": FORMAT_VERSION, **fields}


def pack(spec: Spec, weights: Weights) -> dict[str, bytes]:
    """Gives the file of the weights, and that of any word vectors, each under its name.

    Training never changes the vectors, so their file keeps its bytes, and git stores it once.
    """
    arrays = {name: compact(array) for name, array in weights.items()}
    files = {
        WEIGHTS: safetensors.numpy.save(arrays, {"format_version": str(FORMAT_VERSION)})
    }
    if carried := (spec.embed or {}).get("carried"):
        files[VECTORS] = safetensors.numpy.save(
            {
                _CARRIED + name: np.ascontiguousarray(getattr(carried, name))
                for name in ARRAYS
            }
        )
    return files


def compact(array: NDArray[Any]) -> NDArray[Any]:
    """Gives the array in half precision if that loses nothing, as after `round_weights`."""
    if array.dtype == np.float32:
        with np.errstate(over="ignore"):
            half = array.astype(np.float16)
        array = half if np.array_equal(half, array) else array
    return np.ascontiguousarray(array)


def unpack(
    description: Description, files: dict[str, bytes]
) -> tuple[Description, Weights]:
    """Gives the description and the arrays of both files, checked and in today's format."""
    try:
        weights = safetensors.numpy.load(files[WEIGHTS])
        if VECTORS in files:
            weights |= safetensors.numpy.load(files[VECTORS])
    except safetensors.SafetensorError as error:
        raise InputError(f"the weights are damaged ({error}).") from None
    for name, array in weights.items():
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise InputError(f"the weights are damaged: {name} holds NaN or infinity.")
    return migrate(description, weights)


def read_spec(description: Description, weights: Weights) -> Spec:
    """Gives the spec that was described, and takes its word vectors out of the weights."""
    known = {field.name for field in dataclasses.fields(Spec)}
    fields = {name: value for name, value in description.items() if name in known}
    fields["joins"] = frozenset(fields.get("joins", ()))
    if carried := (fields["embed"] or {}).get("carried"):
        arrays = [weights.pop(_CARRIED + name) for name in ARRAYS]
        fields["embed"] = {**fields["embed"], "carried": CarriedVectors(carried, *arrays)}
    return Spec(**fields)
