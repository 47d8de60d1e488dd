"""The network as Thinc sees it: built late, optimised, averaged and saved.

Thinc's own PyTorchShim clips each tensor apart, lets a NaN through, ignores averages,
switches modes while it predicts, and saves with pickle. It also needs torch to load.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import srsly
from numpy.typing import NDArray
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model, Optimizer, Shim, get_torch_default_device
from thinc.compat import has_torch

from ..engine.engine import Engine
from ..errors import InputError, require_torch
from ..nn.stages import Phase
from ..text.segmenter.parted_words import IsKnown
from ..text.segmenter.segments import Segments, default_segmenter
from . import saving
from .architecture import Architecture, Spec
from .binary_features import Featurizer
from .default.stages import BiLSTMConfig
from .embedder import Embedder

if TYPE_CHECKING:
    from ..nn.network import Network

# Thinc has imported torch wherever it is installed, so this costs nothing more.
if has_torch:
    from . import torch_weights


class NetworkShim(Shim):
    """The holder of a network's weights.

    With torch, a `Network` holds the weights. Without it, they stay as they were loaded.
    """

    def __init__(self, architecture: Architecture) -> None:
        super().__init__(None)
        self.architecture = architecture
        self.spec = Spec()
        self.steps = 0  # since the network was initialised
        self.device = str(get_torch_default_device()) if has_torch else "cpu"
        self.embedder: Embedder | None = None
        self.featurizer: Featurizer | None = None
        # It has a copy of the weights, so whatever changes them sets it to None.
        self.engine: Engine | None = None
        self.segmenter = default_segmenter()
        self._loaded: dict[str, NDArray[Any]] = {}
        # The last answer of `shaped_architecture`, after what it was made from.
        self._shaped = architecture, self.spec, architecture

    @property
    def shaped_architecture(self) -> Architecture:
        architecture, spec, shaped = self._shaped
        if architecture is not self.architecture or spec is not self.spec:
            shaped = self.architecture.shaped_by(self.spec)
            self._shaped = self.architecture, self.spec, shaped
        return shaped

    @property
    def is_built(self) -> bool:
        return self._model is not None or bool(self._loaded)

    @property
    def network(self) -> "Network":
        """The torch network, in evaluation mode, except while a training step computes its loss."""
        require_torch()
        if self._model is None:
            raise InputError(
                "The component has no weights yet. Train it, load a trained one, or call "
                "nlp.initialize(get_examples)."
            )
        return self._model

    @property
    def state_width(self) -> int:
        """The number of values in the encoder's state of a word."""
        encode = self.shaped_architecture.encode
        if isinstance(encode, BiLSTMConfig):  # which is known without torch
            return 2 * encode.hidden_width
        return self.network.encoder.width

    @property
    def phase(self) -> Phase:
        if not self.architecture.proposer_steps:
            return "joint"
        return "proposer" if self.steps < self.architecture.proposer_steps else "classifier"

    def segment(self, docs: Sequence[Doc]) -> Segments:
        return self.segmenter(docs, self.spec.joins, self.lexicon(docs[0].vocab))

    def lexicon(self, vocab: Vocab) -> IsKnown | None:
        return partial(self.embedder.is_known, vocab=vocab) if self.embedder else None

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Gives the weights, by the names that torch gives them."""
        return self._loaded or torch_weights.to_arrays(self.network)

    def build(self, spec: Spec) -> None:
        """Build the network, with fresh weights."""
        architecture = self.architecture.shaped_by(spec)
        if architecture.embed is not None and spec.embed is not None:
            self.embedder = architecture.embed.build(spec.embed)
        featurizer = Featurizer(self.architecture.features, spec.lists, len(spec.labels))
        self.featurizer = featurizer if featurizer.width else None
        if has_torch:
            self._model = torch_weights.build_network(
                architecture, spec, self.embedder, featurizer.width
            ).to(self.device)
        self.spec, self.engine = spec, None

    def set_joins(self, joins: frozenset[str]) -> None:
        self.spec = replace(self.spec, joins=joins)

    def add_labels(self, labels: Sequence[str], name_labels: Sequence[str] = ()) -> None:
        """Append labels. Every layer that counts them grows at its end, and keeps its weights."""
        spec = replace(
            self.spec,
            labels=[*self.spec.labels, *labels],
            name_labels=[*self.spec.name_labels, *name_labels],
        )
        if not self.is_built:
            self.spec = spec
            return
        weights = self.network.state_dict()
        self.build(spec)
        for name, grown in self.network.state_dict().items():
            if name in weights:
                grown[tuple(map(slice, weights[name].shape))] = weights[name]

    def round_weights(self) -> None:
        """Round each weight to half precision."""
        for weights in self.network.state_dict().values():
            weights.copy_(weights.half())
        self.engine = None

    def finish_update(self, optimizer: Optimizer) -> None:
        if self._model is not None and torch_weights.step(
            self._model, self.id, optimizer, self.spec.base_learn_rate
        ):
            self.steps += 1
            self.engine = None

    @contextmanager
    def use_params(self, params: dict[tuple[int, str], Any]) -> Iterator[None]:
        if self._model is None:
            yield
            return
        try:
            with torch_weights.swapped(self._model, self.id, params):
                self.engine = None
                yield
        finally:
            self.engine = None

    def to_device(self, device_type: str, device_id: int) -> None:
        self.device = "cpu" if device_type == "cpu" else f"cuda:{device_id}"
        if self._model is not None:
            self._model.to(self.device)

    def describe(self) -> dict[str, Any]:
        description = saving.describe(self.spec)
        if self.architecture.proposer_steps:  # only such a model depends on its steps
            description["steps"] = self.steps
        return description

    def files(self) -> dict[str, bytes]:
        """Gives the content of the files of its arrays, each under its name."""
        return saving.pack(self.spec, self.arrays() if self.is_built else {})

    def restore(
        self, description: dict[str, Any], files: dict[str, bytes]
    ) -> dict[str, Any]:
        """Load what `describe` and `files` have given. Gives the settings that they imply."""
        description, arrays = saving.unpack(description, files)
        self.spec = saving.read_spec(description, arrays)
        self.steps = description.get("steps", self.architecture.proposer_steps)
        self._model, self._loaded, self.engine = None, {}, None
        if arrays:
            self.build(self.spec)
            if has_torch:
                torch_weights.load_arrays(self.network, arrays)
            else:
                self._loaded = arrays
        return description.get("settings", {})

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps({"spec": self.describe(), **self.files()})

    def from_bytes(self, data: bytes) -> "NetworkShim":
        saved = srsly.msgpack_loads(data)
        # Before version 4, the one file had another key.
        self.restore(saved["spec"], {saving.WEIGHTS: saved.get("weights"), **saved})
        return self

    # Pickled for a spawned worker, tensors would be moved into shared-memory files.
    def __getstate__(self) -> tuple[dict[str, Any], bytes]:
        rebuilt = ("spec", "_model", "_loaded", "embedder", "featurizer", "engine")
        return vars(self) | dict.fromkeys(rebuilt) | {
            "_shaped": (None,) * 3
        }, self.to_bytes()

    def __setstate__(self, state: tuple[dict[str, Any], bytes]) -> None:
        vars(self).update(state[0])
        self.from_bytes(state[1])


def get_shim(model: Model) -> NetworkShim:
    return cast(NetworkShim, model.shims[0])


def has_network(model: object) -> bool:
    """Whether it is the model of one of our components."""
    return isinstance(model, Model) and any(isinstance(s, NetworkShim) for s in model.shims)


def count_mixes(tok2vec: Model | None) -> int:
    """Count the vectors that the tok2vec gives for each token, side by side."""
    return 1 if tok2vec is None else tok2vec.attrs.get("mixes", 1)
