"""All that is needed to build a network: what the config says, and what the data decided."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..nn.stages import MakeEncoder, MakeHead
from . import recipe
from .binary_features import BinaryFeatures
from .embedder import Embedding
from .recipe import settings_of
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
