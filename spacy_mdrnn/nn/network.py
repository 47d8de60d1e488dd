"""The one graph under both components: embed, encode, and a head that finds spans."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from torch import Tensor, nn

from ..spans.records import Target
from .batch import Batch, Found, Sizes
from .dropout import drop_features

# Makes a stage once its sizes are known. An embedding or an encoder has a `width`, and
# a head has `loss(batch, gold)` and `predict(batch)`.
Stage = Callable[[Sizes], Any]


class Inputs(NamedTuple):
    lengths: Tensor  # (batch,), on the CPU
    words: Tensor  # (batch, tokens, width), through `Network.embed`
    contextual: Tensor  # (batch, tokens, width)


class Network(nn.Module):
    def __init__(
        self,
        *,
        embed: Any,
        encode: Stage,
        head: Stage,
        contextual_width: int,
        n_labels: int,
    ) -> None:
        super().__init__()
        words = 0 if embed is None else embed.width
        sizes = Sizes(words=words, contextual=contextual_width, states=0, labels=n_labels)
        self.embed = embed
        self.encoder = encode(sizes)
        self.head = head(replace(sizes, states=self.encoder.width))

    def loss(self, inputs: Inputs, gold: Sequence[Target], dropout: float) -> Tensor:
        """Summed over the batch. `dropout` falls on the encoder's inputs and outputs."""
        return self.head.loss(self._encode(inputs, dropout), gold)

    def predict(self, inputs: Inputs) -> Found:
        return self.head.predict(self._encode(inputs, 0.0))

    def _encode(self, inputs: Inputs, dropout: float) -> Batch:
        batch = Batch(
            lengths=inputs.lengths,
            words=drop_features(inputs.words, dropout, self.training),
            contextual=drop_features(inputs.contextual, dropout, self.training),
            states=inputs.words[:, :, :0],
        )
        states = drop_features(self.encoder(batch), dropout, self.training)
        return replace(batch, states=states)
