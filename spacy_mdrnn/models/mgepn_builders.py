"""The registered stages of MGEPN. docs/reference.md lists the settings."""

from functools import partial

import spacy

from ..nn.anchor_proposer import AnchorProposer
from ..nn.attentive_classifier import AttentiveClassifier, Context
from ..nn.char_embed import CharEmbed
from ..nn.network import Stage
from ..nn.sentence_encoder import SentenceEncoder
from .char_words import CharEmbedding


@spacy.registry.architectures("spacy-mdrnn.CharEmbed.v1")
def build_char_embed(char_width: int, hidden_width: int, dropout: float) -> CharEmbedding:
    return CharEmbedding(
        module=partial(
            CharEmbed, char_width=char_width, hidden_width=hidden_width, dropout=dropout
        )
    )


@spacy.registry.architectures("spacy-mdrnn.SentenceEncoder.v1")
def build_sentence_encoder(
    word_width: int, sentence_width: int, dropout: float, bfloat16: bool
) -> Stage:
    return partial(
        SentenceEncoder,
        word_width=word_width,
        sentence_width=sentence_width,
        dropout=dropout,
        bfloat16=bfloat16,
    )


@spacy.registry.architectures("spacy-mdrnn.AnchorProposer.v1")
def build_anchor_proposer(
    max_length: int, samples_per_sentence: float, candidates_per_gold: int
) -> Stage:
    if max_length < 1 or candidates_per_gold < 1:
        raise ValueError(
            "The anchors' max_length and candidates_per_gold must be at least 1, not "
            f"{max_length} and {candidates_per_gold}."
        )
    return partial(
        AnchorProposer,
        max_length=max_length,
        samples_per_sentence=samples_per_sentence,
        candidates_per_gold=candidates_per_gold,
    )


@spacy.registry.architectures("spacy-mdrnn.AttentiveClassifier.v1")
def build_attentive_classifier(
    entity_width: int,
    context_width: int,
    hidden_width: int,
    context: Context,
    margin: float,
    dropout: float,
    bfloat16: bool,
) -> Stage:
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
