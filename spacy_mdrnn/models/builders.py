"""The registered architectures and their stages. docs/reference.md lists the settings."""

from dataclasses import replace
from functools import partial

import spacy
from thinc.api import Model

from ..nn.batch import Sizes
from ..nn.bilstm import BiLSTM
from ..nn.biluo_decoder import BiluoDecoder
from ..nn.boundary_proposer import BoundaryProposer
from ..nn.network import Stage
from ..nn.pooled_classifier import PooledClassifier
from ..nn.propose_classify import ProposeClassify
from ..nn.word_embed import WordEmbed
from ..spans.segments import Boundaries, LayoutSegmenter, Segmenter
from .binary_features import BinaryFeatures
from .bridge import bridge
from .embedder import Embedding
from .word_features import WordEmbedding


@spacy.registry.architectures("spacy-mdrnn.MentionDetector.v1")
def build_mention_detector(
    embed: Embedding | None,
    features: BinaryFeatures,
    encode: Stage,
    decode: Stage,
    kind_weight: float,
    tok2vec: Model | None = None,
) -> Model:
    return bridge(
        embed=embed,
        features=features,
        encode=encode,
        head=decode,
        kind_weight=kind_weight,
        tok2vec=tok2vec,
    )


@spacy.registry.architectures("spacy-mdrnn.SpanProposer.v1")
def build_span_proposer(
    embed: Embedding | None,
    encode: Stage,
    propose: Stage,
    classify: Stage,
    tagging_weight: float,
    kind_weight: float,
    proposer_steps: int = 0,
    tok2vec: Model | None = None,
) -> Model:
    head = partial(_propose_classify, propose, classify, tagging_weight)
    return bridge(
        embed=embed,
        encode=encode,
        head=head,
        kind_weight=kind_weight,
        tok2vec=tok2vec,
        proposer_steps=proposer_steps,
    )


@spacy.registry.architectures("spacy-mdrnn.MentionDetector.v2")
def build_mention_detector_v2(
    embed: Embedding | None,
    features: BinaryFeatures,
    encode: Stage,
    decode: Stage,
    kind_weight: float,
    head_weight: float,
    tok2vec: Model | None = None,
) -> Model:
    return bridge(
        embed=embed,
        features=features,
        encode=encode,
        head=decode,
        kind_weight=kind_weight,
        head_weight=head_weight,
        reads_layout=True,
        tok2vec=tok2vec,
    )


@spacy.registry.architectures("spacy-mdrnn.SpanProposer.v2")
def build_span_proposer_v2(
    embed: Embedding | None,
    encode: Stage,
    propose: Stage,
    classify: Stage,
    tagging_weight: float,
    kind_weight: float,
    head_weight: float,
    proposer_steps: int = 0,
    tok2vec: Model | None = None,
) -> Model:
    return bridge(
        embed=embed,
        encode=encode,
        head=partial(_propose_classify, propose, classify, tagging_weight),
        kind_weight=kind_weight,
        head_weight=head_weight,
        reads_layout=True,
        tok2vec=tok2vec,
        proposer_steps=proposer_steps,
    )


def _propose_classify(
    propose: Stage, classify: Stage, tagging_weight: float, sizes: Sizes
) -> ProposeClassify:
    return ProposeClassify(
        sizes,
        proposer=propose(sizes),
        classifier=classify(sizes),
        tagging_weight=tagging_weight,
    )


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
    module = partial(
        WordEmbed,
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
        raise ValueError(f"vector_megabytes must be positive, not {vector_megabytes}.")
    shapes = width, hidden_width, word_width, char_width, max_words, use_vectors
    noise = dropout, word_dropout, vector_dropout, token_dropout, lower_case, upper_case
    return replace(build_word_embed(*shapes, *noise), vector_megabytes=vector_megabytes)


@spacy.registry.architectures("spacy-mdrnn.BiLSTM.v1")
def build_bilstm(hidden_width: int, depth: int, dropout: float) -> Stage:
    if depth < 1:
        raise ValueError(f"The BiLSTM's depth must be at least 1, not {depth}.")
    return partial(BiLSTM, hidden_width=hidden_width, depth=depth, dropout=dropout)


@spacy.registry.architectures("spacy-mdrnn.BiluoDecoder.v1")
def build_biluo_decoder() -> Stage:
    return BiluoDecoder


@spacy.registry.architectures("spacy-mdrnn.BoundaryProposer.v1")
def build_boundary_proposer(
    width: int, min_probability: float, candidates_per_gold: int
) -> Stage:
    return partial(
        BoundaryProposer,
        width=width,
        min_probability=min_probability,
        candidates_per_gold=candidates_per_gold,
    )


@spacy.registry.architectures("spacy-mdrnn.PooledClassifier.v1")
def build_pooled_classifier(hidden_width: int, dropout: float) -> Stage:
    return partial(PooledClassifier, hidden_width=hidden_width, dropout=dropout)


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
