"""The torch network as Thinc sees it: built late, optimised, averaged and saved.

Thinc's own PyTorchShim clips each tensor apart, lets a NaN through, ignores averages,
switches modes while it predicts, and saves with pickle.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

import safetensors.torch
import srsly
import torch
from thinc.api import Optimizer, Shim, get_torch_default_device, torch2xp, xp2torch

from ..nn.batch import Phase
from ..nn.network import Network, Stage
from ..spans.segments import Segmenter
from .binary_features import BinaryFeatures, Featurizer
from .carried_vectors import ARRAYS, CarriedVectors
from .embedder import Embedder, Embedding

FORMAT_VERSION = 2
_CARRIED = "vectors."  # before the names of their arrays, among the weights


@dataclass(frozen=True, kw_only=True)
class Spec:
    """What the data decided. With the config, it is enough to build the network again."""

    labels: list[str]
    contextual_width: int
    embed: dict[str, Any] | None
    lists: dict[str, Any]  # gazetteers and triggers
    has_kinds: bool
    # Since format version 2.
    has_heads: bool = False
    joins: frozenset[str] = frozenset()  # the breaks that the segmenter reads across


class NetworkShim(Shim):
    def __init__(
        self,
        *,
        embed: Embedding | None,
        features: BinaryFeatures,
        encode: Stage,
        head: Stage,
        kind_weight: float,
        head_weight: float,
        reads_layout: bool,
        proposer_steps: int,
    ) -> None:
        super().__init__(None)
        self.embed = embed
        self.features = features
        self.encode = encode
        self.head = head
        self.kind_weight = kind_weight
        self.head_weight = head_weight
        self.reads_layout = reads_layout
        self.proposer_steps = proposer_steps
        self.segmenter = Segmenter(max_length=256, overlap=64, boundaries="input")
        self.steps = 0  # since the network was initialised or loaded
        self.device = get_torch_default_device()
        self.spec = Spec(
            labels=[], contextual_width=0, embed=None, lists={}, has_kinds=False
        )
        self.embedder: Embedder | None = None
        self.featurizer: Featurizer | None = None

    @property
    def is_built(self) -> bool:
        return self._model is not None

    @property
    def network(self) -> Network:
        """In evaluation mode, except while a training step computes its loss."""
        if not self.is_built:
            raise ValueError(
                "The component has no weights yet. Train it, load a trained one, or call "
                "nlp.initialize(get_examples)."
            )
        return self._model

    @property
    def phase(self) -> Phase:
        if not self.proposer_steps:
            return "joint"
        return "proposer" if self.steps < self.proposer_steps else "classifier"

    def build(self, spec: Spec) -> None:
        # Another library may have changed the type that torch gives new weights.
        default_dtype = torch.get_default_dtype()
        torch.set_default_dtype(torch.float32)
        try:
            self._build(spec)
        finally:
            torch.set_default_dtype(default_dtype)

    def _build(self, spec: Spec) -> None:
        if self.embed is not None and spec.embed is not None:
            self.embedder = self.embed.build(spec.embed)
        featurizer = Featurizer(self.features, spec.lists, len(spec.labels))
        self.featurizer = featurizer if featurizer.width else None
        network = Network(
            embed=self.embedder and self.embedder.module,
            encode=self.encode,
            head=self.head,
            contextual_width=spec.contextual_width,
            feature_width=featurizer.width,
            n_labels=len(spec.labels),
            kind_weight=self.kind_weight * spec.has_kinds,
            head_weight=self.head_weight * spec.has_heads,
            reads_layout=self.reads_layout,
        )
        self.spec, self._model = spec, network.to(self.device).eval()

    def set_joins(self, joins: frozenset[str]) -> None:
        self.spec = replace(self.spec, joins=joins)

    def add_labels(self, labels: list[str]) -> None:
        """Append labels. Every layer that counts them grows at its end, and keeps its weights."""
        spec = replace(self.spec, labels=[*self.spec.labels, *labels])
        if not self.is_built:
            self.spec = spec
            return
        weights = self.network.state_dict()
        self.build(spec)
        for name, grown in self.network.state_dict().items():
            grown[tuple(map(slice, weights[name].shape))] = weights[name]

    def finish_update(self, optimizer: Optimizer) -> None:
        parameters = self._parameters()
        gradients = {k: p.grad for k, p in parameters.items() if p.grad is not None}
        if not gradients:
            return
        # Clipped together, so the optimiser's own clipping finds nothing left to do.
        # `nlp.rehearse` passes a stand-in for the optimiser, without that setting.
        limit = getattr(optimizer, "grad_clip", 1.0) or torch.finfo(torch.float32).max
        norm = torch.nn.utils.clip_grad_norm_(parameters.values(), limit)
        if norm.isfinite():
            for key, gradient in gradients.items():
                weights = parameters[key].data
                arrays: list[Any] = [torch2xp(weights), torch2xp(gradient)]
                weights.copy_(xp2torch(optimizer(key, *arrays)[0]))
        else:
            warnings.warn("A gradient was NaN or infinite: step skipped.", stacklevel=1)
        self.steps += 1
        self.network.zero_grad()
        self._weights_changed()

    @contextmanager
    def use_params(self, params: dict[tuple[int, str], Any]) -> Iterator[None]:
        swapped = {k: p for k, p in self._parameters().items() if k in params}
        backup = {key: parameter.data.clone() for key, parameter in swapped.items()}
        for key, parameter in swapped.items():
            parameter.data.copy_(xp2torch(params[key]))
        self._weights_changed()
        try:
            yield
        finally:
            for key, parameter in swapped.items():
                parameter.data.copy_(backup[key])
            self._weights_changed()

    def to_device(self, device_type: str, device_id: int) -> None:
        self.device = torch.device("cpu" if device_type == "cpu" else f"cuda:{device_id}")
        if self.is_built:
            self.network.to(self.device)
            self._weights_changed()

    def describe(self) -> dict[str, Any]:
        fields = {**vars(self.spec), "joins": sorted(self.spec.joins)}
        if carried := self._carried():
            fields["embed"] = {**fields["embed"], "carried": carried.description}
        return {"format_version": FORMAT_VERSION, **fields}

    def _carried(self) -> CarriedVectors | None:
        return (self.spec.embed or {}).get("carried")

    def weights(self) -> bytes:
        """The weights as safetensors; none if the network is not built."""
        state = self.network.state_dict() if self.is_built else {}
        for name in ARRAYS if self._carried() else ():
            state[_CARRIED + name] = torch.from_numpy(getattr(self._carried(), name))
        return safetensors.torch.save(
            {name: tensor.cpu().clone() for name, tensor in state.items()},
            metadata={"format_version": str(FORMAT_VERSION)},
        )

    def restore(self, description: dict[str, Any], weights: bytes) -> None:
        """The reverse of `describe` and `weights`."""
        fields = dict(description)
        version = fields.pop("format_version", None)
        if version not in range(1, FORMAT_VERSION + 1):
            raise ValueError(
                f"the model has format version {version}, and this spacy-mdrnn reads "
                f"up to version {FORMAT_VERSION}. Upgrade spacy-mdrnn."
            )
        try:
            state = safetensors.torch.load(weights)
        except safetensors.SafetensorError as error:
            raise ValueError(f"the weights are damaged ({error}).") from None
        fields["joins"] = frozenset(fields.get("joins", ()))
        if carried := (fields["embed"] or {}).get("carried"):
            arrays = [state.pop(_CARRIED + name).numpy() for name in ARRAYS]
            fields["embed"] = {
                **fields["embed"],
                "carried": CarriedVectors(carried, *arrays),
            }
        self.spec, self._model = Spec(**fields), None
        if state:
            self.build(self.spec)
            try:
                self.network.load_state_dict(state)
            except RuntimeError as error:
                raise ValueError(
                    f"the weights do not fit the model in the config. {error}"
                ) from None

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps({"spec": self.describe(), "weights": self.weights()})

    def from_bytes(self, data: bytes) -> "NetworkShim":
        saved = srsly.msgpack_loads(data)
        self.restore(saved["spec"], saved["weights"])
        return self

    # Pickled for a spawned worker, tensors would be moved into shared-memory files.
    def __getstate__(self) -> tuple[dict[str, Any], bytes]:
        return {
            **vars(self),
            "_model": None,
            "embedder": None,
            "featurizer": None,
        }, self.to_bytes()

    def __setstate__(self, state: tuple[dict[str, Any], bytes]) -> None:
        vars(self).update(state[0])
        self.from_bytes(state[1])

    def _weights_changed(self) -> None:
        if self.is_built:
            self.network.forget()
        if self.embedder is not None:
            self.embedder.forget()

    def _parameters(self) -> dict[tuple[int, str], torch.nn.Parameter]:
        """By optimiser key. The shape is in it, so that a grown layer starts afresh."""
        named = self.network.named_parameters() if self.is_built else ()
        return {(self.id, f"mdrnn.{name}{list(p.shape)}"): p for name, p in named}
