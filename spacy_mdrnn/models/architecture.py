"""All that is needed to build a network: what the config says, and what the data decided."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..errors import InputError
from ..nn.stages import MakeEncoder, MakeHead
from . import recipe
from .binary_features import BinaryFeatures
from .embedder import Embedding
from .recipe import Recipe, settings_of
from .word_features import WordEmbedding


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """What the config says. `Network` describes the fields."""

    embed: Embedding | None
    features: BinaryFeatures = BinaryFeatures()
    encode: MakeEncoder
    head: MakeHead
    kind_weight: float
    head_weight: float = 0.0
    reads_layout: bool = False
    proposer_steps: int = 0  # in which the proposer learns alone, before the classifier

    @cached_property
    def has_default_stages(self) -> bool:
        """Whether the stages are those of the default configs, in any size."""
        if not isinstance(self.embed, WordEmbedding):
            return False
        head = settings_of(self.head, recipe.PROPOSE_CLASSIFY)
        stages: dict[str, object] = {recipe.BILSTM: self.encode}
        if head is None:
            stages[recipe.BILUO_DECODER] = self.head
        else:
            stages[recipe.BOUNDARY_PROPOSER] = head["propose"]
            stages[recipe.POOLED_CLASSIFIER] = head["classify"]
        return all(settings_of(stage, name) is not None for name, stage in stages.items())

    def shaped_by(self, spec: "Spec") -> "Architecture":
        """With the stages of the base that the network has started from, if it has."""
        if spec.base is None:
            return self
        if not (isinstance(self.embed, WordEmbedding) and isinstance(self.encode, Recipe)):
            raise InputError(
                "the weights come from a base, and the config's stages do not."
            )
        embed = replace(self.embed, module=self.embed.module.changed(**spec.base["embed"]))
        encode, head = self.encode.changed(**spec.base["encode"]), self.head
        if (settings := spec.base.get("head")) is not None:
            head = Recipe(
                recipe.PROPOSE_CLASSIFY,
                propose=Recipe(recipe.BOUNDARY_PROPOSER, **settings["propose"]),
                classify=Recipe(recipe.POOLED_CLASSIFIER, **settings["classify"]),
                tagging_weight=settings["tagging_weight"],
            )
        return replace(self, embed=embed, encode=encode, head=head)

    @property
    def min_probability(self) -> float:
        """Of a candidate of the default proposer. 0 for any other head."""
        head = settings_of(self.head, recipe.PROPOSE_CLASSIFY) or {}
        proposer = settings_of(head.get("propose"), recipe.BOUNDARY_PROPOSER) or {}
        return proposer.get("min_probability", 0.0)


@dataclass(frozen=True, kw_only=True)
class Spec:
    """What the data decided. It is saved beside the weights."""

    labels: list[str]
    contextual_width: int
    embed: dict[str, Any] | None
    lists: dict[str, Any]  # gazetteers and triggers
    has_kinds: bool
    # Since format version 2.
    has_heads: bool = False
    joins: frozenset[str] = frozenset()  # the breaks that the segmenter reads across
    name_labels: list[str] = field(default_factory=list)  # of bare names
    # For a network that has started from a base: the sizes of its embedding and encoder,
    # which overrule the config's, and the share of the learning rate that those two get.
    # Under "head", a detector may have the settings of the base's proposer and classifier.
    base: dict[str, Any] | None = None
