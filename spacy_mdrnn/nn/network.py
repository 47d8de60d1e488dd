"""The one graph under both components: embed, encode, and a decoder that finds spans."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from torch import Tensor, nn

from ..spans.records import Findings, Found, InSegment, Target
from ..text.segmenter.layout import GAP_KINDS, SPACE
from .batch import Batch
from .biluo_decoder import BiluoDecoder
from .dropout import drop_features
from .head_finder import HeadFinder
from .kind_classifier import KindClassifier
from .span_decoder import SpanDecoder
from .stages import Embed, MakeDecoder, MakeEncoder, Phase, Sizes


class Inputs(NamedTuple):
    lengths: Tensor  # (batch,), on the CPU
    words: Tensor  # (batch, tokens, width), through `Network.embed`
    contextual: Tensor  # (batch, tokens, mixes, width)
    features: Tensor  # (batch, tokens, width)
    gaps: Tensor  # (batch, tokens), what stands before each word


class Network(nn.Module):
    def __init__(
        self,
        *,
        embed: Embed | None,
        encode: MakeEncoder,
        decode: MakeDecoder,
        contextual_width: int,
        feature_width: int,
        n_labels: int,
        kind_weight: float,
        head_weight: float,
        has_gaps: bool,
        n_name_labels: int,
        inner_weight: float = 1.0,
    ) -> None:
        """Build the stages.

        embed: Gives the words their vectors. Without it, only `contextual` is read.
        encode, decode: Build those two stages.
        contextual_width: Of a tok2vec's vectors, or 0.
        feature_width: The number of binary features, or 0.
        n_labels: How many labels a span can have.
        kind_weight, head_weight: Of the losses for a span's kind and its head word. At 0,
            the network does not find them.
        has_gaps: Whether the gap before each word is an input.
        n_name_labels: How many labels a bare name can have. At 0, none is found.
        inner_weight: In the loss, of a mention that lies inside another.
        """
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
        self.decoder = decode(sizes)
        self.inner_weight = inner_weight
        self.kind_weight = kind_weight
        self.kinds = KindClassifier(sizes) if kind_weight else None
        self.head_weight = head_weight
        self.heads = HeadFinder(sizes) if head_weight else None
        # Added to each word's vector. A gap that training never shows stays like a space.
        self.gaps = None
        if has_gaps:
            self.gaps = nn.Embedding(GAP_KINDS, words or contextual_width, SPACE)
            nn.init.zeros_(self.gaps.weight)
        self.names = None
        if n_name_labels:
            self.names = BiluoDecoder(replace(sizes, labels=n_name_labels))

    def loss(
        self, inputs: Inputs, gold: Sequence[Target], dropout: float, phase: Phase
    ) -> Tensor:
        """Gives the loss, summed over the batch.

        `dropout` falls on the encoder's inputs and outputs.
        """
        batch = self.encode(inputs, dropout, phase=phase, inner_weight=self.inner_weight)
        if phase == "classifier":
            # What the proposer reads stays as it learned it.
            shared = ("words", "contextual", "states")
            batch = replace(
                batch, **{name: getattr(batch, name).detach() for name in shared}
            )
        return self.span_loss(batch, gold)

    def span_loss(self, batch: Batch, gold: Sequence[Target]) -> Tensor:
        """Gives the summed loss of a batch that has its states."""
        loss = self.decoder.loss(batch, gold)
        # Without a gradient, the tagger of names escapes weight decay too.
        if self.names is not None and any(each.names is not None for each in gold):
            unknown = Target([], [(0, batch.states.shape[1])], [])
            loss = loss + self.names.loss(batch, [each.names or unknown for each in gold])
        if self.kinds is not None:
            loss = loss + self.kind_weight * self.kinds.loss(batch, gold)
        if self.heads is not None:
            loss = loss + self.head_weight * self.heads.loss(batch, gold)
        return loss

    def predict(
        self, batch: Batch, *, names_bonus: float, with_proposals: bool
    ) -> list[InSegment]:
        """Gives the findings of each segment of a batch that has its states."""
        mentions = self.decoder.predict(batch)
        names: Found = [[] for _ in mentions]
        proposals: Found = [[] for _ in mentions]
        if self.kinds is not None:
            mentions = self.kinds.predict(batch, mentions)
        if self.names is not None:
            names = self.names.predict(batch, names_bonus)
        if self.heads is not None:
            mentions, names = (self.heads.predict(batch, s) for s in (mentions, names))
        if with_proposals and isinstance(self.decoder, SpanDecoder):
            proposals = self.decoder.proposals(batch)
        return list(map(Findings, mentions, names, proposals))

    def encode(self, inputs: Inputs, dropout: float, **settings: Any) -> Batch:
        """Gives the batch with its states. `settings` are further fields of `Batch`."""
        first, *others = (
            drop_features(mix, dropout, self.training)
            for mix in inputs.contextual.unbind(2)
        )
        words = drop_features(inputs.words, dropout, self.training)
        if self.gaps is not None and self.embed is not None:
            words = words + self.gaps(inputs.gaps)
        elif self.gaps is not None:
            first = first + self.gaps(inputs.gaps)
        batch = Batch(
            lengths=inputs.lengths,
            words=words,
            contextual=first,
            features=inputs.features,
            states=inputs.words[:, :, :0],
            second_mix=others[0] if others else None,
            **settings,
        )
        states = drop_features(self.encoder(batch), dropout, self.training)
        return replace(batch, states=states)
