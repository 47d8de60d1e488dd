"""The registered architectures and their stages. docs/reference.md lists the settings."""

from dataclasses import replace

import spacy
from thinc.api import Model

from ..errors import InputError
from ..nn.stages import MakeClassifier, MakeEncoder, MakeHead, MakeProposer
from ..spans.segments import Boundaries, LayoutSegmenter, Segmenter
from . import first_version, recipe
from .architecture import Architecture
from .binary_features import BinaryFeatures
from .bridge import bridge
from .embedder import Embedding
from .first_version import DEFAULT, Changes
from .recipe import Recipe
from .word_features import WordEmbedding


@spacy.registry.architectures("spacy-mdrnn.MentionDetector.v1")
def build_mention_detector(
    embed: Embedding | Changes | None = DEFAULT,
    features: BinaryFeatures | Changes = DEFAULT,
    encode: MakeEncoder | Changes = DEFAULT,
    decode: MakeHead | Changes = DEFAULT,
    kind_weight: float = 0.3,
    tok2vec: Model | None = None,
) -> Model:
    stages = first_version.complete(
        first_version.DETECTOR, embed=embed, features=features, encode=encode, head=decode
    )
    return bridge(Architecture(**stages, kind_weight=kind_weight), tok2vec)


@spacy.registry.architectures("spacy-mdrnn.SpanProposer.v1")
def build_span_proposer(
    embed: Embedding | Changes | None = DEFAULT,
    encode: MakeEncoder | Changes = DEFAULT,
    propose: MakeProposer | Changes = DEFAULT,
    classify: MakeClassifier | Changes = DEFAULT,
    tagging_weight: float = 0.3,
    kind_weight: float = 0.3,
    proposer_steps: int = 0,
    tok2vec: Model | None = None,
) -> Model:
    defaults = first_version.PROPOSER
    both = first_version.complete(defaults, propose=propose, classify=classify)
    architecture = Architecture(
        **first_version.complete(defaults, embed=embed, encode=encode),
        head=Recipe(recipe.PROPOSE_CLASSIFY, **both, tagging_weight=tagging_weight),
        kind_weight=kind_weight,
        proposer_steps=proposer_steps,
    )
    return bridge(architecture, tok2vec)


@spacy.registry.architectures("spacy-mdrnn.MentionDetector.v2")
def build_mention_detector_v2(
    embed: Embedding | None,
    features: BinaryFeatures,
    encode: MakeEncoder,
    decode: MakeHead,
    kind_weight: float,
    head_weight: float,
    tok2vec: Model | None = None,
) -> Model:
    architecture = Architecture(
        embed=embed,
        features=features,
        encode=encode,
        head=decode,
        kind_weight=kind_weight,
        head_weight=head_weight,
        reads_layout=True,
    )
    return bridge(architecture, tok2vec)


@spacy.registry.architectures("spacy-mdrnn.SpanProposer.v2")
def build_span_proposer_v2(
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
    head = Recipe(
        recipe.PROPOSE_CLASSIFY,
        propose=propose,
        classify=classify,
        tagging_weight=tagging_weight,
    )
    architecture = Architecture(
        embed=embed,
        encode=encode,
        head=head,
        kind_weight=kind_weight,
        head_weight=head_weight,
        reads_layout=True,
        proposer_steps=proposer_steps,
    )
    return bridge(architecture, tok2vec)


@spacy.registry.architectures("spacy-mdrnn.WordEmbed.v1")
def build_word_embed(
    width: int = 192,
    hidden_width: int = 256,
    word_width: int = 48,
    char_width: int = 64,
    max_words: int = 30_000,
    use_vectors: bool = True,
    dropout: float = 0.3,
    word_dropout: float = 0.25,
    vector_dropout: float = 0.1,
    token_dropout: float = 0.04,
    lower_case: float = 0.07,
    upper_case: float = 0.03,
) -> WordEmbedding:
    module = Recipe(
        "default.word_embed.WordEmbed",
        width=width,
        hidden_width=hidden_width,
        word_width=word_width,
        char_width=char_width,
        dropout=dropout,
        word_dropout=word_dropout,
        vector_dropout=vector_dropout,
        token_dropout=token_dropout,
    )
    return WordEmbedding(
        module=module,
        max_words=max_words,
        use_vectors=use_vectors,
        lower_case=lower_case,
        upper_case=upper_case,
    )


@spacy.registry.architectures("spacy-mdrnn.WordEmbed.v2")
def build_word_embed_v2(
    width: int,
    hidden_width: int,
    word_width: int,
    char_width: int,
    max_words: int,
    use_vectors: bool,
    vector_megabytes: float,
    dropout: float,
    word_dropout: float,
    vector_dropout: float,
    token_dropout: float,
    lower_case: float,
    upper_case: float,
) -> WordEmbedding:
    if vector_megabytes <= 0:
        raise InputError(f"vector_megabytes must be positive, not {vector_megabytes}.")
    shapes = width, hidden_width, word_width, char_width, max_words, use_vectors
    noise = dropout, word_dropout, vector_dropout, token_dropout, lower_case, upper_case
    return replace(build_word_embed(*shapes, *noise), vector_megabytes=vector_megabytes)


@spacy.registry.architectures("spacy-mdrnn.BiLSTM.v1")
def build_bilstm(
    hidden_width: int | None = None, depth: int | None = None, dropout: float = 0.25
) -> MakeEncoder:
    """A size that is left out is that of the component's default."""
    if depth is not None and depth < 1:
        raise InputError(f"The BiLSTM's depth must be at least 1, not {depth}.")
    sizes = {"hidden_width": hidden_width, "depth": depth}
    given = {name: size for name, size in sizes.items() if size is not None}
    return Recipe(recipe.BILSTM, **given, dropout=dropout)


@spacy.registry.architectures("spacy-mdrnn.BiluoDecoder.v1")
def build_biluo_decoder() -> MakeHead:
    return Recipe(recipe.BILUO_DECODER)


@spacy.registry.architectures("spacy-mdrnn.BoundaryProposer.v1")
def build_boundary_proposer(
    width: int = 96, min_probability: float = 0.05, candidates_per_gold: int = 3
) -> MakeProposer:
    return Recipe(
        recipe.BOUNDARY_PROPOSER,
        width=width,
        min_probability=min_probability,
        candidates_per_gold=candidates_per_gold,
    )


@spacy.registry.architectures("spacy-mdrnn.PooledClassifier.v1")
def build_pooled_classifier(
    hidden_width: int = 160, dropout: float = 0.2
) -> MakeClassifier:
    return Recipe(recipe.POOLED_CLASSIFIER, hidden_width=hidden_width, dropout=dropout)


@spacy.registry.misc("spacy-mdrnn.Segmenter.v1")
def build_segmenter(
    max_length: int = 256,
    overlap: int = 64,
    boundaries: Boundaries = "input",
    skip: list[str] | None = None,
) -> Segmenter:
    return Segmenter(
        max_length=max_length,
        overlap=overlap,
        boundaries=boundaries,
        skip=tuple(skip or ()),
    )


@spacy.registry.misc("spacy-mdrnn.Segmenter.v2")
def build_segmenter_v2(
    max_length: int = 256,
    overlap: int = 64,
    boundaries: Boundaries = "input",
    skip: list[str] | None = None,
    least_share: float = 0.005,
    context_length: int = 64,
    vary_layout: bool = True,
    corpus_tokens: float = 0.25,
) -> LayoutSegmenter:
    return LayoutSegmenter(
        max_length=max_length,
        overlap=overlap,
        boundaries=boundaries,
        skip=tuple(skip or ()),
        least_share=least_share,
        context_length=context_length,
        vary_layout=vary_layout,
        corpus_tokens=corpus_tokens,
    )
