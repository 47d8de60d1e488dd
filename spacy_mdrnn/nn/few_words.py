"""`WordEmbed`'s prediction in numpy, for the few new words of one short text.

There the cost of each call decides, and numpy's calls are the cheaper.
"""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from .word_embed import RMS, WordEmbed

FEW_WORDS = 32

_Array = NDArray[Any]


class FewWords:
    def __init__(self, module: WordEmbed) -> None:
        self._weights = {name: own.numpy() for name, own in module.state_dict().items()}
        for name, layer in module.named_modules():
            if isinstance(layer, nn.Linear):  # or each product would have to pack it
                self._weights[f"{name}.weight"] = self._weights[f"{name}.weight"].T.copy()
        self._epsilon = module.norm.eps

    def __call__(self, features: list[_Array]) -> Tensor:
        """(types, width), from the fields of `WordFeatures`."""
        word, shape, suffix, windows, starts, static = features
        chars = self._weights["char.weight"][windows].reshape(len(windows), -1)
        parts = [
            static,
            self._weights["word.weight"][word],
            self._weights["shape.weight"][shape],
            self._weights["suffix.weight"][suffix],
            np.maximum.reduceat(self._linear("char_filters", chars), starts),
        ]
        x = self._linear("project", np.concatenate(parts, axis=1))
        hidden = self._linear("refine.1", self._norm("refine.0", x))
        erf = torch.from_numpy(hidden * 0.5**0.5).erf_().numpy()
        x += self._linear("refine.4", hidden * (erf + 1) / 2)
        return torch.from_numpy(self._norm("norm", x) * RMS)

    def _linear(self, name: str, x: _Array) -> _Array:
        return x @ self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]

    def _norm(self, name: str, x: _Array) -> _Array:
        x = x - x.sum(axis=1, keepdims=True) / x.shape[1]
        x /= np.sqrt((x * x).sum(axis=1, keepdims=True) / x.shape[1] + self._epsilon)
        return x * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
