"""What each stage of a network must offer. docs/development.md shows how to add one.

    mention_detector:  Embed → Encoder → Decoder
    span_proposer:     Embed → Encoder → Proposer → Classifier

A stage is a `torch.nn.Module`. Every loss is a sum over the batch, not a mean.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol

from ..spans.records import Found, Target

if TYPE_CHECKING:
    from torch import Tensor

    from .batch import Batch
    from .candidates import Candidates

# What learns in a step of `span_proposer`.
Phase = Literal["joint", "proposer", "classifier"]


@dataclass(frozen=True, kw_only=True)
class Sizes:
    """What the stages can only know once the data, or the saved model, is there."""

    words: int  # the width of `Batch.words`, and so on
    contextual: int
    features: int
    states: int  # 0 for the encoder, which decides it
    labels: int  # how many there are

    @property
    def inputs(self) -> int:
        return self.words + self.contextual + self.features


class Embed(Protocol):
    """Gives each word type a vector, whatever its context."""

    width: int

    def __call__(self, *features: Tensor) -> Tensor:
        """Gives (types, width) vectors.

        features: The arrays that the stage's `Embedder` makes of the word types.
        """

    def spread(self, vectors: Tensor, types: Tensor) -> Tensor:
        """Gives (batch, tokens, width) vectors, with the noise that training needs.

        vectors: (types, width), from calling the stage.
        types: (batch, tokens), each token's row in `vectors`.
        """


class Encoder(Protocol):
    """Gives each word a state that knows its context."""

    width: int

    def __call__(self, batch: Batch) -> Tensor:
        """Gives (batch, tokens, width) states. Padding must not reach a word's state.

        batch: The segments, still without `states`. `batch.inputs` joins all that is known.
        """


class Decoder(Protocol):
    """Finds labelled spans: a tagger, or a proposer and a classifier together."""

    def loss(self, batch: Batch, gold: Sequence[Target]) -> Tensor:
        """Gives one number.

        batch: The segments, with their states.
        gold: One target for each segment. What it calls unknown must teach nothing.
        """

    def predict(self, batch: Batch) -> Found:
        """Gives the spans of each segment, by its words, with scores from 0 to 1.

        batch: The segments, with their states.
        """


class Proposer(Protocol):
    """Finds the extents that may be mentions."""

    @property
    def max_length(self) -> int | None:
        """The most words that a candidate can have, if there is a limit."""

    def loss(self, batch: Batch, gold: Sequence[Target]) -> tuple[Tensor, Candidates]:
        """Gives one number, and the right and wrong extents that the classifier learns from.

        batch: The segments, with their states.
        gold: One target for each segment.
        """

    def predict(
        self, batch: Batch, floor: float | None = None
    ) -> tuple[Candidates, Tensor]:
        """Gives the likely extents, and their (candidates,) probabilities.

        batch: The segments, with their states.
        floor: The least probability of a candidate, in place of the stage's own.
        """


class Classifier(Protocol):
    """Labels or rejects the extents that were proposed."""

    def loss(self, batch: Batch, candidates: Candidates, gold: Sequence[Target]) -> Tensor:
        """Gives one number.

        batch: The segments, with their states.
        candidates: From `Proposer.loss`. Those that are not in the gold are to be rejected.
        gold: One target for each segment.
        """

    def predict(
        self, batch: Batch, candidates: Candidates
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Gives three (spans,) tensors: the candidate's index, a label, and its probability.

        batch: The segments, with their states.
        candidates: From `Proposer.predict`. Each may get several labels, or none.
        """


# A config gives each stage as a function that builds it, once the sizes are known.
MakeEncoder = Callable[[Sizes], Encoder]
MakeDecoder = Callable[[Sizes], Decoder]
MakeProposer = Callable[[Sizes], Proposer]
MakeClassifier = Callable[[Sizes], Classifier]
