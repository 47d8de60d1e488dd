"""The one graph under both components: embed, encode, and a head that finds spans."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from torch import Tensor, nn

from ..spans.records import Target
from .batch import Batch, Found, Sizes
from .dropout import drop_features
from .kind_classifier import KindClassifier

# Makes a stage once its sizes are known. An embedding or an encoder has a `width`, and
# a head has `loss(batch, gold)` and `predict(batch)`.
Stage = Callable[[Sizes], Any]


class Inputs(NamedTuple):
    lengths: Tensor  # (batch,), on the CPU
    words: Tensor  # (batch, tokens, width), through `Network.embed`
    contextual: Tensor  # (batch, tokens, width)
    features: Tensor  # (batch, tokens, width)


class Network(nn.Module):
    def __init__(
        self,
        *,
        embed: Any,
        encode: Stage,
        head: Stage,
        contextual_width: int,
        feature_width: int,
        n_labels: int,
        kind_weight: float,
    ) -> None:
        super().__init__()
        words = 0 if embed is None else embed.width
        sizes = Sizes(
            words=words,
            contextual=contextual_width,
            features=feature_width,
            states=0,
            labels=n_labels,
        )
        self.embed = embed
        self.encoder = encode(sizes)
        sizes = replace(sizes, states=self.encoder.width)
        self.head = head(sizes)
        self.kind_weight = kind_weight
        self.kinds = KindClassifier(sizes) if kind_weight else None

    def loss(self, inputs: Inputs, gold: Sequence[Target], dropout: float) -> Tensor:
        """Summed over the batch. `dropout` falls on the encoder's inputs and outputs."""
        batch = self._encode(inputs, dropout)
        loss = self.head.loss(batch, gold)
        if self.kinds is not None:
            loss = loss + self.kind_weight * self.kinds.loss(batch, gold)
        return loss

    def predict(self, inputs: Inputs) -> Found:
        batch = self._encode(inputs, 0.0)
        found = self.head.predict(batch)
        return found if self.kinds is None else self.kinds.predict(batch, found)

    def _encode(self, inputs: Inputs, dropout: float) -> Batch:
        batch = Batch(
            lengths=inputs.lengths,
            words=drop_features(inputs.words, dropout, self.training),
            contextual=drop_features(inputs.contextual, dropout, self.training),
            features=inputs.features,
            states=inputs.words[:, :, :0],
        )
        states = drop_features(self.encoder(batch), dropout, self.training)
        return replace(batch, states=states)
