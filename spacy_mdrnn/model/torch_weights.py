"""What the shim does to a torch network: build it, load it, and change its weights."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from numpy.typing import NDArray
from thinc.api import Optimizer, torch2xp, xp2torch

from ..errors import InputError
from ..nn.network import Network
from .architecture import Architecture, Spec
from .embedder import Embedder

_FROM_A_BASE = ("mdrnn.embed.", "mdrnn.encoder.", "mdrnn.gaps.")


def build_network(
    architecture: Architecture, spec: Spec, embedder: Embedder | None, feature_width: int
) -> Network:
    # Another library may have changed the type that torch gives new weights.
    default_dtype = torch.get_default_dtype()
    torch.set_default_dtype(torch.float32)
    try:
        return Network(
            embed=None if embedder is None else embedder.make_module(),
            encode=architecture.encode,
            decode=architecture.decode,
            contextual_width=spec.contextual_width,
            feature_width=feature_width,
            n_labels=len(spec.labels),
            kind_weight=architecture.kind_weight * spec.has_kinds,
            head_weight=architecture.head_weight * spec.has_heads,
            has_gaps=spec.has_gaps,
            inner_weight=spec.inner_weight,
            n_name_labels=len(spec.name_labels),
        ).eval()
    finally:
        torch.set_default_dtype(default_dtype)


def to_arrays(network: Network) -> dict[str, NDArray[Any]]:
    return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def load_arrays(network: Network, arrays: dict[str, NDArray[Any]]) -> None:
    tensors = {name: torch.from_numpy(array.copy()) for name, array in arrays.items()}
    try:
        network.load_state_dict(tensors)
    except RuntimeError as error:
        raise InputError(
            f"the weights do not fit the model in the config. {error}"
        ) from None


def step(network: Network, owner: int, optimizer: Optimizer, base_factor: float) -> bool:
    """Apply the gradients, and clear them. Gives False if there were none.

    base_factor: The embedding and the encoder go only this share of the optimiser's step.
    """
    parameters = _parameters(network, owner)
    if not base_factor:  # Even the optimiser's averages of those weights must not move.
        for key in [key for key in parameters if key[1].startswith(_FROM_A_BASE)]:
            parameters.pop(key).grad = None
    gradients = {key: p.grad for key, p in parameters.items() if p.grad is not None}
    if not gradients:
        return False
    # Clipped together, so the optimiser's own clipping finds nothing left to do.
    # `nlp.rehearse` passes a stand-in for the optimiser, without that setting.
    limit = getattr(optimizer, "grad_clip", 1.0) or torch.finfo(torch.float32).max
    norm = torch.nn.utils.clip_grad_norm_(parameters.values(), limit)
    if norm.isfinite():
        for key, gradient in gradients.items():
            weights = parameters[key].data
            is_slowed = base_factor < 1 and key[1].startswith(_FROM_A_BASE)
            # The optimiser changes its array in place.
            stepped = weights.clone() if is_slowed else weights
            arrays: list[Any] = [torch2xp(stepped), torch2xp(gradient)]
            stepped = xp2torch(optimizer(key, *arrays)[0])
            weights.lerp_(stepped, base_factor) if is_slowed else weights.copy_(stepped)
    else:
        warnings.warn("A gradient was NaN or infinite: step skipped.", stacklevel=1)
    network.zero_grad()
    return True


@contextmanager
def swapped(
    network: Network, owner: int, values: dict[tuple[int, str], Any]
) -> Iterator[None]:
    """Use the weights that an optimiser has averaged, for as long as the block lasts."""
    chosen = {key: p for key, p in _parameters(network, owner).items() if key in values}
    backup = {key: parameter.data.clone() for key, parameter in chosen.items()}
    for key, parameter in chosen.items():
        parameter.data.copy_(xp2torch(values[key]))
    try:
        yield
    finally:
        for key, parameter in chosen.items():
            parameter.data.copy_(backup[key])


def _parameters(network: Network, owner: int) -> dict[tuple[int, str], torch.nn.Parameter]:
    """Gives the weights by optimiser key.

    The shape is in it, so that a grown layer starts afresh.
    """
    return {
        (owner, f"mdrnn.{name}{list(parameter.shape)}"): parameter
        for name, parameter in network.named_parameters()
    }
