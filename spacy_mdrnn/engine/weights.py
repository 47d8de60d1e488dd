"""From the weights of a torch network to the arrays that the kernel loads."""

from itertools import count, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..text.segmenter.layout import GAP_KINDS

Arrays = dict[str, NDArray[np.float32]]

_RMS = 0.6  # by which `WordEmbed` scales its result
_CHAR_WINDOW = 3
# From the start of a weight's name in torch to its name in the kernel.
_NAMES = {
    "embed.word.weight": "words",
    "embed.shape.weight": "shapes",
    "embed.suffix.weight": "suffixes",
    "embed.project": "project",
    "embed.refine.0": "inner_norm",
    "embed.refine.1": "widen",
    "embed.refine.4": "narrow",
    "decoder.output": "tags",
    "decoder.proposer.edges": "edges",
    "decoder.proposer.pair": "pair",
    "decoder.proposer.first_alone.weight": "first_alone",
    "decoder.proposer.length_bias": "length_bias",
    "decoder.classifier.attention.weight": "attention",
    "decoder.classifier.hidden": "hidden",
    "decoder.classifier.output": "output",
    "names.output": "name_tags",
    "kinds.first": "kind_first",
    "kinds.last": "kind_last",
    "kinds.alone": "kind_alone",
    "kinds.output": "kind_output",
    "heads.roles": "head_roles",
    "heads.edges": "head_edges",
    "heads.output.weight": "head_output",
}


def kernel_arrays(saved: dict[str, NDArray[Any]]) -> Arrays:
    weights = {name: array.astype(np.float32, copy=False) for name, array in saved.items()}
    arrays = {
        renamed + name.removeprefix(start): array
        for start, renamed in _NAMES.items()
        for name, array in weights.items()
        if name.startswith(start)
    }
    for part in ("weight", "bias"):
        arrays[f"outer_norm.{part}"] = _RMS * weights[f"embed.norm.{part}"]
    arrays["char_filters"] = _char_filters(weights)
    arrays |= _encoder(weights)
    return {
        name: np.ascontiguousarray(np.atleast_2d(array), np.float32)
        for name, array in arrays.items()
    }


def _char_filters(weights: Arrays) -> NDArray[np.float32]:
    """Gives what each character adds to the filters, at each position in a window."""
    filters = weights["embed.char_filters.weight"]
    by_position = filters.reshape(len(filters), _CHAR_WINDOW, -1)
    table = np.einsum("cd,fpd->pcf", weights["embed.char.weight"], by_position)
    table[0] += weights["embed.char_filters.bias"]
    return table.reshape(-1, len(filters))


def _encoder(weights: Arrays) -> Arrays:
    starts = (
        f"encoder.layers.{layer}.{direction}"
        for layer in count()
        for direction in ("forwards", "backwards")
    )
    arrays: Arrays = {}
    for index, start in enumerate(
        takewhile(lambda s: f"{s}.weight_ih_l0" in weights, starts)
    ):
        biases = weights[f"{start}.bias_ih_l0"], weights[f"{start}.bias_hh_l0"]
        arrays[f"lstm.{index}.input.weight"] = weights[f"{start}.weight_ih_l0"]
        arrays[f"lstm.{index}.input.bias"] = np.add(*biases)
        arrays[f"lstm.{index}.recurrent.weight"] = weights[f"{start}.weight_hh_l0"]
    # A gap's vector is added to its word's, so it has a share of its own in the first gates.
    first = np.stack([arrays["lstm.0.input.weight"], arrays["lstm.1.input.weight"]])
    gaps = weights.get("gaps.weight", np.zeros((GAP_KINDS, first.shape[2]), np.float32))
    arrays["gap_vectors"] = gaps
    arrays["gap_gates"] = np.einsum("gw,dhw->gdh", gaps, first).reshape(2 * GAP_KINDS, -1)
    return arrays
