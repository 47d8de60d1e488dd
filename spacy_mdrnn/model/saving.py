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

CARRIED = "vectors."  # before the names of their arrays, among the weights


def describe(spec: Spec) -> dict[str, Any]:
    fields = {**vars(spec), "joins": sorted(spec.joins)}
    if carried := (spec.embed or {}).get("carried"):
        fields["embed"] = {**fields["embed"], "carried": carried.description}
    return {"format_version": FORMAT_VERSION, **fields}


def pack(spec: Spec, weights: dict[str, NDArray[Any]]) -> bytes:
    """The weights, and the word vectors that the component carries."""
    if carried := (spec.embed or {}).get("carried"):
        weights = weights | {CARRIED + name: getattr(carried, name) for name in ARRAYS}
    return safetensors.numpy.save(
        {name: np.ascontiguousarray(array) for name, array in weights.items()},
        metadata={"format_version": str(FORMAT_VERSION)},
    )


def unpack(description: Description, packed: bytes) -> tuple[Description, Weights]:
    """The description and the arrays, checked and in today's format."""
    try:
        weights = safetensors.numpy.load(packed)
    except safetensors.SafetensorError as error:
        raise InputError(f"the weights are damaged ({error}).") from None
    for name, array in weights.items():
        if array.dtype.kind == "f" and not np.isfinite(array).all():
            raise InputError(f"the weights are damaged: {name} holds NaN or infinity.")
    return migrate(description, weights)


def read_spec(description: Description, weights: Weights) -> Spec:
    """The reverse of `describe`. It takes the carried vectors out of the weights."""
    known = {field.name for field in dataclasses.fields(Spec)}
    fields = {name: value for name, value in description.items() if name in known}
    fields["joins"] = frozenset(fields.get("joins", ()))
    if carried := (fields["embed"] or {}).get("carried"):
        arrays = [weights.pop(CARRIED + name) for name in ARRAYS]
        fields["embed"] = {**fields["embed"], "carried": CarriedVectors(carried, *arrays)}
    return Spec(**fields)
