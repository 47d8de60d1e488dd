"""The two skeletons, each from its stages to a Thinc model."""

from thinc.api import Model

from ..nn.stages import MakeClassifier, MakeDecoder, MakeEncoder, MakeProposer
from .architecture import Architecture
from .binary_features import BinaryFeatures
from .bridge import bridge
from .default.stages import SpanDecoderConfig
from .embedder import Embedding


def build_mention_detector(
    *,
    embed: Embedding | None,
    features: BinaryFeatures,
    encode: MakeEncoder,
    decode: MakeDecoder,
    kind_weight: float,
    head_weight: float,
    tok2vec: Model | None = None,
) -> Model:
    architecture = Architecture(
        embed=embed,
        features=features,
        encode=encode,
        decode=decode,
        kind_weight=kind_weight,
        head_weight=head_weight,
    )
    return bridge(architecture, tok2vec)


def build_span_proposer(
    *,
    embed: Embedding | None,
    encode: MakeEncoder,
    propose: MakeProposer,
    classify: MakeClassifier,
    tagging_weight: float,
    kind_weight: float,
    head_weight: float,
    proposer_steps: int = 0,
    tok2vec: Model | None = None,
) -> Model:
    architecture = Architecture(
        embed=embed,
        encode=encode,
        decode=SpanDecoderConfig(
            propose=propose, classify=classify, tagging_weight=tagging_weight
        ),
        kind_weight=kind_weight,
        head_weight=head_weight,
        proposer_steps=proposer_steps,
    )
    return bridge(architecture, tok2vec)
