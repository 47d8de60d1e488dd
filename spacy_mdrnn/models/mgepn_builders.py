"""The registered stages of MGEPN. docs/reference.md lists the settings."""

import spacy

from ..errors import InputError
from ..nn.mgepn import Context
from ..nn.stages import MakeClassifier, MakeEncoder, MakeProposer
from .char_words import CharEmbedding
from .recipe import Recipe


@spacy.registry.architectures("spacy-mdrnn.CharEmbed.v1")
def build_char_embed(char_width: int, hidden_width: int, dropout: float) -> CharEmbedding:
    return CharEmbedding(
        module=Recipe(
            "mgepn.char_embed.CharEmbed",
            char_width=char_width,
            hidden_width=hidden_width,
            dropout=dropout,
        )
    )


@spacy.registry.architectures("spacy-mdrnn.SentenceEncoder.v1")
def build_sentence_encoder(
    word_width: int, sentence_width: int, dropout: float, bfloat16: bool
) -> MakeEncoder:
    return Recipe(
        "mgepn.sentence_encoder.SentenceEncoder",
        word_width=word_width,
        sentence_width=sentence_width,
        dropout=dropout,
        bfloat16=bfloat16,
    )


@spacy.registry.architectures("spacy-mdrnn.AnchorProposer.v1")
def build_anchor_proposer(
    max_length: int, samples_per_sentence: float, candidates_per_gold: int
) -> MakeProposer:
    if max_length < 1 or candidates_per_gold < 1:
        raise InputError(
            "The anchors' max_length and candidates_per_gold must be at least 1, not "
            f"{max_length} and {candidates_per_gold}."
        )
    return Recipe(
        "mgepn.anchor_proposer.AnchorProposer",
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
) -> MakeClassifier:
    return Recipe(
        "mgepn.attentive_classifier.AttentiveClassifier",
        entity_width=entity_width,
        context_width=context_width,
        hidden_width=hidden_width,
        context=context,
        margin=margin,
        dropout=dropout,
        bfloat16=bfloat16,
    )
