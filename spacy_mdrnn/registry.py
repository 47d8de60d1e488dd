"""Every name that a config can use. docs/reference.md describes them.

All entry points lead here, and spaCy imports this file for every pipeline of the
environment. So it imports the rest of the package only when a config asks for a name.
"""

from collections.abc import Callable
from functools import cache, partial, update_wrapper
from importlib import import_module
from typing import Any, get_type_hints

from spacy.language import Language
from thinc.api import Model

from .annotations.chains import CHAIN_EXTENSIONS
from .annotations.extensions import EXTENSIONS
from .defaults import default_settings

# The entry point of `spacy-mdrnn.BiLSTM.v1` is this module's attribute `BiLSTM_v1`.
_BUILDERS = {
    "MentionDetector_v2": "model.builders:build_mention_detector",
    "SpanProposer_v2": "model.builders:build_span_proposer",
    "MentionLinker_v1": "linking.model:build_linker",
    "BinaryFeatures_v1": "model.binary_features:BinaryFeatures",
    "WordEmbed_v2": "model.default.embedder:WordEmbedConfig",
    "BiLSTM_v1": "model.default.stages:BiLSTMConfig",
    "BiluoDecoder_v1": "model.default.stages:BiluoDecoderConfig",
    "SpanDecoder_v1": "model.default.stages:SpanDecoderConfig",
    "BoundaryProposer_v1": "model.default.stages:BoundaryProposerConfig",
    "PooledClassifier_v1": "model.default.stages:PooledClassifierConfig",
    "WordTable_v1": "model.recurrent.word_table:WordTable",
    "HashedWords_v1": "model.recurrent.hashed_words:HashedWords",
    "WindowEncoder_v1": "model.recurrent.builders:build_window_encoder",
    "RecurrentDecoder_v1": "model.recurrent.builders:build_recurrent_decoder",
    "MemmDecoder_v1": "model.recurrent.builders:build_memm_decoder",
    "CharEmbed_v1": "model.mgepn.embedder:CharEmbedConfig",
    "SentenceEncoder_v1": "model.mgepn.builders:build_sentence_encoder",
    "AnchorProposer_v1": "model.mgepn.builders:build_anchor_proposer",
    "AttentiveClassifier_v1": "model.mgepn.builders:build_attentive_classifier",
    "Transformer_v1": "model.transformer.builders:build_transformer",
    "FrozenMix_v1": "model.transformer.builders:build_frozen_mix",
    "TransformerCache_v1": "model.transformer.builders:build_cache_callback",
    "Tokenizer_v3": "text.tokenizer:build_tokenizer",
    "Segmenter_v3": "text.segmenter.segments:Segmenter",
    "InheritLicences_v1": "components.loading:build_licence_callback",
    "Corpus_v2": "training.reader:build_corpus",
    "MixedCorpus_v1": "training.mixed:build_mixed_corpus",
    "FittedBatches_v1": "training.schedules:build_batcher",
    "EpochDecay_v1": "training.schedules:epoch_decay",
    "EntsScorer_v1": "evaluation.scores:build_ents_scorer",
    "SpansScorer_v1": "evaluation.scores:build_spans_scorer",
    "ChainsScorer_v1": "evaluation.chain_scores:build_chains_scorer",
}
_TUNED = default_settings("mention_detector")
_EMBED, _SEGMENTER = (
    {key: value for key, value in section.items() if key[0] != "@"}
    for section in (_TUNED["model"]["embed"], _TUNED["segmenter"])
)
_WINDOWS = {key: _SEGMENTER[key] for key in ("max_length", "overlap", "boundaries")}
# Stored configs have these names. Each is today's builder, with some settings filled in.
_PRESETS: dict[str, tuple[str, dict[str, Any]]] = {
    "MentionDetector_v1": ("MentionDetector_v2", {"head_weight": 0.0}),
    "SpanProposer_v1": ("SpanProposer_v2", {"head_weight": 0.0}),
    "WordEmbed_v1": ("WordEmbed_v2", _EMBED | {"vector_megabytes": None}),
    "Tokenizer_v1": ("Tokenizer_v3", {"markup": False}),
    "Tokenizer_v2": ("Tokenizer_v3", {"markup": False}),
    "Segmenter_v1": ("Segmenter_v3", {"layout": False, **_WINDOWS}),
    "Segmenter_v2": ("Segmenter_v3", _SEGMENTER | {"markup": False}),
    "Corpus_v1": ("Corpus_v2", {"raw": False}),
}
_ASSIGNS = ["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type", *EXTENSIONS]


@cache
def __getattr__(name: str) -> Callable[..., Any]:
    if name in _BUILDERS:
        module, _, builder = _BUILDERS[name].partition(":")
        return getattr(import_module(f"{__package__}.{module}"), builder)
    if name not in _PRESETS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    current, settings = __getattr__(_PRESETS[name][0]), _PRESETS[name][1]
    preset = update_wrapper(partial(current, **settings), current, updated=())
    # spaCy fills a config from the signature, which must be the preset's own.
    del preset.__wrapped__
    preset.__annotations__ = get_type_hints(current)
    return preset


@Language.factory(
    "mention_detector",
    assigns=_ASSIGNS,
    default_config=default_settings("mention_detector"),
    default_score_weights={
        "ents_f": 1.0,
        "ents_p": 0.0,
        "ents_r": 0.0,
        "ents_per_type": None,
    },
)
def make_mention_detector(
    nlp: Language,
    name: str,
    model: Model,
    segmenter: Any,
    scorer: Callable[..., dict[str, Any]] | None,
    spans_key: str,
    threshold: float | None,
    label_thresholds: dict[str, float] | None,
    rename: dict[str, str],
    agreement: float,
    overwrite: bool | list[str],
    set_sents: bool,
    batch_tokens: int,
    backend: str,
    training_threads: int | None,
    max_text_length: int | None,
) -> Any:
    arguments = dict(locals())
    from .components.mention_detector import MentionDetector

    return MentionDetector.for_pipeline(**arguments)


@Language.factory(
    "span_proposer",
    assigns=_ASSIGNS,  # spaCy takes one list, so it has what `set_ents` adds too.
    default_config=default_settings("span_proposer"),
    default_score_weights={"spans_mg_f": 1.0, "spans_mg_p": 0.0, "spans_mg_r": 0.0},
)
def make_span_proposer(
    nlp: Language,
    name: str,
    model: Model,
    segmenter: Any,
    scorer: Callable[..., dict[str, Any]] | None,
    spans_key: str,
    threshold: float,
    label_thresholds: dict[str, float] | None,
    rename: dict[str, str],
    agreement: float | None,
    overlap: str,
    multi_label: bool,
    coordinations: bool,
    set_ents: bool | list[str],
    ents_labels: list[str] | None,
    proposals_key: str | None,
    names_key: str | None,
    names_threshold: float | None,
    name_types: dict[str, str],
    names_from: dict[str, str],
    overwrite: bool | list[str],
    set_sents: bool,
    batch_tokens: int,
    backend: str,
    training_threads: int | None,
    max_text_length: int | None,
) -> Any:
    arguments = dict(locals())
    from .components.span_proposer import SpanProposer

    return SpanProposer.for_pipeline(**arguments)


@Language.factory(
    "mention_linker",
    assigns=CHAIN_EXTENSIONS,
    requires=["doc.spans"],
    default_config=default_settings("mention_linker"),
    default_score_weights={"chains_f": 1.0, "chains_p": 0.0, "chains_r": 0.0},
)
def make_mention_linker(
    nlp: Language,
    name: str,
    model: Model,
    scorer: Callable[..., dict[str, Any]] | None,
    link_threshold: float,
    settle_labels: bool,
    follow_speakers: bool,
    clusters_prefix: str | None,
) -> Any:
    arguments = dict(locals())
    from .components.mention_linker import MentionLinker

    return MentionLinker.for_pipeline(**arguments)
