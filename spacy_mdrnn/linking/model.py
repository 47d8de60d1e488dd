"""The linker's Thinc model: its weights, and the proposer that they were learned from."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from thinc.api import Model, NumpyOps

from ..errors import InputError
from ..model.saving import compact
from ..model.shim import NetworkShim
from .confidence import DEFAULT_WEIGHTS
from .mentions import Mentions
from .ranker import Ranker, Ranking, new_weights

FORMAT_VERSION = 2
_NAMES = list(new_weights(1, 2))
_FINGERPRINT_SIZE = 512
# A proposer that has learned on stays far above this, and an unrelated one is near 0.
_LEAST_LIKENESS = 0.7


def build_linker(width: int, dropout: float) -> Model:
    if width < 2 or not 0 <= dropout < 1:
        raise InputError(
            "The linker needs a width of 2 or more, and a dropout from 0 to 1."
        )
    return Model(
        "spacy-mdrnn.linker",
        _forward,
        params=dict.fromkeys(_NAMES),
        attrs={"width": width, "dropout": dropout, "labels": [], "fingerprint": []},
        ops=NumpyOps(),  # It is too small to gain from a GPU.
    )


def _forward(model: Model, m: Mentions, is_train: bool) -> tuple[list[Ranking], Callable]:
    return list(Ranker(weights_of(model))(m)), lambda _: None


def has_weights(model: Model) -> bool:
    return bool(model.has_param(_NAMES[0]))


def weights_of(model: Model) -> dict[str, NDArray[Any]]:
    if not has_weights(model):
        raise InputError(
            "The mention_linker has no weights yet. Train it, or load a trained one."
        )
    return {name: np.asarray(model.get_param(name)) for name in _NAMES}


def round_weights(model: Model) -> None:
    for name, weights in weights_of(model).items():
        model.set_param(name, cast(Any, weights.astype(np.float16).astype(np.float32)))


def start_anew(model: Model, proposer: NetworkShim) -> None:
    for name, weights in new_weights(proposer.state_width, model.attrs["width"]).items():
        model.set_param(name, cast(Any, weights))
    model.attrs["labels"] = []
    follow(model, proposer)


def follow(model: Model, proposer: NetworkShim) -> None:
    """Note the proposer as it is now."""
    labels = dict.fromkeys([*model.attrs["labels"], *proposer.spec.labels])
    model.attrs.update(labels=list(labels), fingerprint=_fingerprint(proposer).tolist())


def fits(model: Model, proposer: NetworkShim) -> bool:
    """Whether the proposer's states mean what those did that the linker has learned from."""
    if len(weights_of(model)["states"]) != 3 * proposer.state_width:
        return False
    known, given = np.array(model.attrs["fingerprint"]), _fingerprint(proposer)
    return len(known) == len(given) and known @ given >= _LEAST_LIKENESS


def _fingerprint(proposer: NetworkShim) -> NDArray[np.float64]:
    """Some of the encoder's weights, as a unit vector."""
    arrays = proposer.arrays()
    encoder = [arrays[name] for name in sorted(arrays) if name.startswith("encoder.")]
    largest = max(encoder or arrays.values(), key=np.size).ravel()
    sample = largest[:: max(1, len(largest) // _FINGERPRINT_SIZE)][:_FINGERPRINT_SIZE]
    return (sample.astype(float) / max(np.linalg.norm(sample), 1e-12)).round(5)


def describe(model: Model) -> tuple[dict[str, Any], bytes]:
    """Gives what is saved of the model: a description, and the weights."""
    description = {name: model.attrs[name] for name in ("labels", "fingerprint")}
    weights = weights_of(model) if has_weights(model) else {}
    weights = {name: compact(array) for name, array in weights.items()}
    return description | {"format_version": FORMAT_VERSION}, safetensors.numpy.save(weights)


def restore(model: Model, description: dict[str, Any], weights: bytes) -> None:
    if (version := description["format_version"]) > FORMAT_VERSION:
        raise InputError(
            f"it has format version {version}, and this spacy-mdrnn reads up to "
            f"{FORMAT_VERSION}. Upgrade spacy-mdrnn."
        )
    for name, array in _migrated(safetensors.numpy.load(weights), version).items():
        model.set_param(name, cast(Any, array.astype(np.float32)))
    model.attrs.update({name: description[name] for name in ("labels", "fingerprint")})


def _migrated(weights: dict[str, NDArray[Any]], version: int) -> dict[str, NDArray[Any]]:
    """Version 1 has no calibration, and lacks the last features, which get weights of 0."""
    if version > 1 or not weights:
        return weights
    for name, today in new_weights(1, weights["states"].shape[1]).items():
        if name.endswith("_features"):
            weights[name] = np.pad(
                weights[name], [(0, len(today) - len(weights[name])), (0, 0)]
            )
    return weights | {"calibration": DEFAULT_WEIGHTS.copy()}
