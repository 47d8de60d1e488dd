"""ELMo's slot: learned mixes of all the layers of a transformer that does not learn."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model, Shim, torch2xp, xp2torch
from torch import Tensor

from ...text.segmenter.passages import Passage
from .cache import LayerCache
from .layer import embed_docs, get_shim

# Layers and models differ widely in scale. At this one, the paper's γ of about 3 gives
# inputs that do not saturate an LSTM.
_LAYER_RMS = 0.25


class FrozenMix(Model):
    """Gives one mix for each of `scales`, side by side."""

    def __init__(self, shim: Shim, *, sentences: int, scales: list[float]) -> None:
        super().__init__(
            "spacy-mdrnn.frozen_mix",
            _forward,
            init=_init,
            dims={"nO": None},
            params={"W": None},
            attrs={"sentences": sentences, "mixes": len(scales)},
            shims=[shim],
        )
        self.scales = scales
        self.cache: LayerCache | None = None  # no attr, so that it is never saved

    def layers_of(self, passages: list[Passage], is_train: bool) -> list[Tensor]:
        """Gives each passage's (words, layers, width) states, from the cache where it has them."""
        shim, cache = get_shim(self), self.cache
        found = [None if cache is None else cache.get(p.words) for p in passages]
        missing = [p for p, layers in zip(passages, found, strict=True) if layers is None]
        with torch.no_grad():
            in_training = is_train or cache is not None
            raw = shim.word_vectors(missing, all_layers=True, in_training=in_training)
        computed = [torch.layer_norm(x, x.shape[2:]) * _LAYER_RMS for x in raw]
        if cache is not None:
            computed = [
                cache.put(p.words, x) for p, x in zip(missing, computed, strict=True)
            ]
        fresh, device = iter(computed), shim.transformer.device
        return [(next(fresh) if x is None else x).to(device).float() for x in found]


def mix(layers: Tensor, weights: Tensor, scales: Tensor) -> Tensor:
    """Gives (words, mixes * width) vectors: γ Σ softmax(u)[l] h[l], for each row u of `weights`."""
    return ((scales[:, None] * weights.softmax(dim=1)) @ layers).flatten(1)


def _init(model: FrozenMix, X: Any = None, Y: Any = None) -> None:
    shim, model.cache = get_shim(model), None
    shim.load_pretrained()
    config = shim.transformer.config
    model.set_dim("nO", len(model.scales) * config.hidden_size)
    model.set_param("W", model.ops.alloc2f(len(model.scales), config.num_hidden_layers + 1))


def _forward(
    model: FrozenMix, docs: list[Doc], is_train: bool
) -> tuple[list[Any], Callable]:
    device = get_shim(model).transformer.device
    weights = xp2torch(model.get_param("W").copy(), requires_grad=is_train, device=device)
    scales = weights.new_tensor(model.scales)

    def embed(passages: list[Passage]) -> list[Tensor]:
        return [mix(x, weights, scales) for x in model.layers_of(passages, is_train)]

    vectors, backprop_mix = embed_docs(model, docs, embed, is_train)

    def backprop(gradients: list[Any]) -> list[Doc]:
        backprop_mix(gradients)
        if weights.grad is not None:
            gradient: Any = torch2xp(weights.grad)
            model.inc_grad("W", gradient)
        return docs

    return vectors, backprop


def attach_caches(
    nlp: Language, info: dict[str, Any], *, max_bytes: int, folder: Path | None
) -> None:
    models = [getattr(pipe, "model", None) for _, pipe in nlp.pipeline]
    for model in (model for model in models if isinstance(model, Model)):
        for node in model.walk():
            if isinstance(node, FrozenMix) and node.cache is None:
                node.cache = LayerCache(folder and Path(folder), max_bytes, _identity(node))


def _identity(model: FrozenMix) -> str:
    shim, checksum = get_shim(model), 0
    for name, weights in shim.transformer.named_parameters():
        # A pooler that the checkpoint lacks is random, and feeds no layer.
        if not name.startswith("pooler."):
            checksum = zlib.crc32(weights.detach().cpu().contiguous().numpy(), checksum)
    return f"{shim.name} {checksum} {shim.max_pieces} {shim.bfloat16}"
