"""All that is needed to build a network: what the config says, and what the data decided."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..errors import InputError
from ..nn.stages import MakeDecoder, MakeEncoder
from .binary_features import BinaryFeatures
from .default.embedder import WordEmbedConfig
from .default.stages import (
    BiLSTMConfig,
    BiluoDecoderConfig,
    BoundaryProposerConfig,
    PooledClassifierConfig,
    SpanDecoderConfig,
)
from .embedder import Embedding


@dataclass(frozen=True, kw_only=True)
class Spec:
    """What the data decided. It is saved beside the weights."""

    labels: list[str] = field(default_factory=list)
    name_labels: list[str] = field(default_factory=list)  # of bare names
    contextual_width: int = 0
    embed: dict[str, Any] | None = None
    lists: dict[str, Any] = field(default_factory=dict)  # gazetteers and triggers
    has_kinds: bool = False
    has_heads: bool = False
    inner_weight: float = 1.0  # in the loss, of a mention that lies inside another
    has_gaps: bool = False  # whether its segmenter showed it the layout
    joins: frozenset[str] = frozenset()  # the breaks that the segmenter reads across
    # For a network that has started from a base: the sizes under "embed" and "encode", and
    # any "decode" that has replaced a tagger.
    base: dict[str, Any] | None = None
    base_learn_rate: float = 1.0  # the share of each step that `embed` and `encode` go


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """What the config says. `Network` describes the fields."""

    embed: Embedding | None
    features: BinaryFeatures = BinaryFeatures()
    encode: MakeEncoder
    decode: MakeDecoder
    kind_weight: float
    head_weight: float
    proposer_steps: int = 0  # in which the proposer learns alone, before the classifier

    @property
    def has_default_encoder(self) -> bool:
        return isinstance(self.embed, WordEmbedConfig) and isinstance(
            self.encode, BiLSTMConfig
        )

    @cached_property
    def has_default_stages(self) -> bool:
        """Whether the stages are those of the default configs, in any size."""
        if not self.has_default_encoder:
            return False
        if isinstance(self.decode, SpanDecoderConfig):
            return isinstance(self.decode.propose, BoundaryProposerConfig) and isinstance(
                self.decode.classify, PooledClassifierConfig
            )
        return isinstance(self.decode, BiluoDecoderConfig)

    @property
    def min_probability(self) -> float:
        """The least probability of a candidate of the default proposer.

        It is 0 for any other decoder.
        """
        if isinstance(self.decode, SpanDecoderConfig) and isinstance(
            self.decode.propose, BoundaryProposerConfig
        ):
            return self.decode.propose.min_probability
        return 0.0

    def shaped_by(self, spec: Spec) -> "Architecture":
        """Gives the architecture with the stages of the base that the network has started
        from, if it has.
        """
        if spec.base is None:
            return self
        embed, encode, decode = self.embed, self.encode, self.decode
        if not (isinstance(embed, WordEmbedConfig) and isinstance(encode, BiLSTMConfig)):
            raise InputError(
                "the weights come from a base, and the config's stages do not."
            )
        if borrowed := self._borrowed_decoder(spec):
            decode = SpanDecoderConfig(
                propose=BoundaryProposerConfig(**borrowed["propose"]),
                classify=PooledClassifierConfig(**borrowed["classify"]),
                tagging_weight=borrowed["tagging_weight"],
            )
        return replace(
            self,
            embed=replace(embed, **spec.base["embed"]),
            encode=replace(encode, **spec.base["encode"]),
            decode=decode,
        )

    def config_changes(self, spec: Spec) -> dict[str, Any]:
        """Gives what `shaped_by` changes, as parts of the config's section `model`."""
        if spec.base is None or self.shaped_by(spec) == self:
            return {}
        changes = {stage: spec.base[stage] for stage in ("embed", "encode")}
        if borrowed := self._borrowed_decoder(spec):
            changes["decode"] = {
                "@architectures": "spacy-mdrnn.SpanDecoder.v1",
                "tagging_weight": borrowed["tagging_weight"],
                "propose": {"@architectures": "spacy-mdrnn.BoundaryProposer.v1"}
                | borrowed["propose"],
                "classify": {"@architectures": "spacy-mdrnn.PooledClassifier.v1"}
                | borrowed["classify"],
            }
        return changes

    def _borrowed_decoder(self, spec: Spec) -> dict[str, Any] | None:
        is_tagger = isinstance(self.decode, BiluoDecoderConfig)
        return spec.base["decode"] if spec.base and is_tagger else None
