"""The default stages as a config gives them. Called with the sizes, each builds its module.

Only that call imports torch, so the engine can predict from these settings without it.
"""

from dataclasses import dataclass

from ...errors import InputError
from ...nn.stages import (
    Classifier,
    Decoder,
    Encoder,
    MakeClassifier,
    MakeProposer,
    Proposer,
    Sizes,
)


@dataclass(frozen=True, kw_only=True)
class BiLSTMConfig:
    hidden_width: int
    depth: int
    dropout: float

    def __post_init__(self) -> None:
        if self.depth < 1:
            raise InputError(f"The BiLSTM's depth must be at least 1, not {self.depth}.")

    def __call__(self, sizes: Sizes) -> Encoder:
        from .bilstm import BiLSTM

        return BiLSTM(
            sizes, hidden_width=self.hidden_width, depth=self.depth, dropout=self.dropout
        )


@dataclass(frozen=True)
class BiluoDecoderConfig:
    def __call__(self, sizes: Sizes) -> Decoder:
        from ...nn.biluo_decoder import BiluoDecoder

        return BiluoDecoder(sizes)


@dataclass(frozen=True, kw_only=True)
class SpanDecoderConfig:
    propose: MakeProposer
    classify: MakeClassifier
    tagging_weight: float

    def __call__(self, sizes: Sizes) -> Decoder:
        from ...nn.span_decoder import SpanDecoder

        return SpanDecoder(
            sizes,
            propose=self.propose,
            classify=self.classify,
            tagging_weight=self.tagging_weight,
        )


@dataclass(frozen=True, kw_only=True)
class BoundaryProposerConfig:
    width: int
    min_probability: float
    candidates_per_gold: int

    def __call__(self, sizes: Sizes) -> Proposer:
        from .boundary_proposer import BoundaryProposer

        return BoundaryProposer(
            sizes,
            width=self.width,
            min_probability=self.min_probability,
            candidates_per_gold=self.candidates_per_gold,
        )


@dataclass(frozen=True, kw_only=True)
class PooledClassifierConfig:
    hidden_width: int
    dropout: float

    def __call__(self, sizes: Sizes) -> Classifier:
        from .pooled_classifier import PooledClassifier

        return PooledClassifier(sizes, hidden_width=self.hidden_width, dropout=self.dropout)
