"""MGEPN's encoder, proposer and classifier, from a config."""

from functools import partial

from ...errors import InputError, require_torch
from ...nn.stages import MakeClassifier, MakeEncoder, MakeProposer
from . import Context


def build_sentence_encoder(
    word_width: int, sentence_width: int, dropout: float, bfloat16: bool
) -> MakeEncoder:
    require_torch("This model")
    from .sentence_encoder import SentenceEncoder

    return partial(
        SentenceEncoder,
        word_width=word_width,
        sentence_width=sentence_width,
        dropout=dropout,
        bfloat16=bfloat16,
    )


def build_anchor_proposer(
    max_length: int, samples_per_sentence: float, candidates_per_gold: int
) -> MakeProposer:
    if max_length < 1 or candidates_per_gold < 1:
        raise InputError(
            "The anchors' max_length and candidates_per_gold must be at least 1, not "
            f"{max_length} and {candidates_per_gold}."
        )
    require_torch("This model")
    from .anchor_proposer import AnchorProposer

    return partial(
        AnchorProposer,
        max_length=max_length,
        samples_per_sentence=samples_per_sentence,
        candidates_per_gold=candidates_per_gold,
    )


def build_attentive_classifier(
    entity_width: int,
    context_width: int,
    hidden_width: int,
    context: Context,
    margin: float,
    dropout: float,
    bfloat16: bool,
) -> MakeClassifier:
    require_torch("This model")
    from .attentive_classifier import AttentiveClassifier

    return partial(
        AttentiveClassifier,
        entity_width=entity_width,
        context_width=context_width,
        hidden_width=hidden_width,
        context=context,
        margin=margin,
        dropout=dropout,
        bfloat16=bfloat16,
    )
