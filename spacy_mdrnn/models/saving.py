"""The stored form of a network: a description for JSON, and its arrays as safetensors."""

from typing import Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from ..errors import InputError
from .architecture import Spec
from .carried_vectors import ARRAYS, CarriedVectors

FORMAT_VERSION = 2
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


def unpack(
    description: dict[str, Any], packed: bytes
) -> tuple[Spec, dict[str, NDArray[Any]]]:
    """The reverse of `describe` and `pack`, for any format version up to this one."""
    fields = dict(description)
    version = fields.pop("format_version", None)
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"the model has format version {version}, and this spacy-mdrnn reads "
            f"up to version {FORMAT_VERSION}. Upgrade spacy-mdrnn."
        )
    try:
        weights = safetensors.numpy.load(packed)
    except safetensors.SafetensorError as error:
        raise InputError(f"the weights are damaged ({error}).") from None
    fields["joins"] = frozenset(fields.get("joins", ()))
    if carried := (fields["embed"] or {}).get("carried"):
        arrays = [weights.pop(CARRIED + name) for name in ARRAYS]
        fields["embed"] = {**fields["embed"], "carried": CarriedVectors(carried, *arrays)}
    return Spec(**fields), weights
