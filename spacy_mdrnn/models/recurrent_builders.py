"""The registered stages of the recurrent paper and of its baseline."""

import spacy

from ..errors import InputError
from ..nn.recurrent import CellName
from ..nn.stages import MakeEncoder, MakeHead
from .binary_features import BinaryFeatures
from .hashed_words import HashedWords
from .recipe import Recipe
from .word_table import WordTable


@spacy.registry.architectures("spacy-mdrnn.WordTable.v1")
def build_word_table(
    width: int,
    max_words: int,
    use_vectors: bool,
    trainable: bool,
    dropout: float,
    word_dropout: float,
    vector_dropout: float,
) -> WordTable:
    return WordTable(
        width=width,
        max_words=max_words,
        use_vectors=use_vectors,
        trainable=trainable,
        dropout=dropout,
        word_dropout=word_dropout,
        vector_dropout=vector_dropout,
    )


@spacy.registry.architectures("spacy-mdrnn.HashedWords.v1")
def build_hashed_words(width: int, rows: int, dropout: float) -> HashedWords:
    return HashedWords(width=width, rows=rows, dropout=dropout)


@spacy.registry.architectures("spacy-mdrnn.BinaryFeatures.v1")
def build_binary_features(
    capitalisation: bool = False,
    gazetteers: bool = False,
    triggers: bool = False,
    cache: bool = False,
    cache_dropout: float = 0.3,
) -> BinaryFeatures:
    return BinaryFeatures(
        capitalisation=capitalisation,
        gazetteers=gazetteers,
        triggers=triggers,
        cache=cache,
        cache_dropout=cache_dropout,
    )


@spacy.registry.architectures("spacy-mdrnn.WindowEncoder.v1")
def build_window_encoder(
    context_window: int, cell: CellName | None, hidden_width: int
) -> MakeEncoder:
    _check_window("context_window", context_window)
    return Recipe(
        "recurrent.window_encoder.WindowEncoder",
        context_window=context_window,
        cell=cell,
        hidden_width=hidden_width,
    )


@spacy.registry.architectures("spacy-mdrnn.RecurrentDecoder.v1")
def build_recurrent_decoder(
    cell: CellName, hidden_width: int, decoding_window: int
) -> MakeHead:
    _check_window("decoding_window", decoding_window)
    return Recipe(
        "recurrent.recurrent_decoder.RecurrentDecoder",
        cell=cell,
        hidden_width=hidden_width,
        decoding_window=decoding_window,
    )


@spacy.registry.architectures("spacy-mdrnn.MemmDecoder.v1")
def build_memm_decoder() -> MakeHead:
    return Recipe("recurrent.memm_decoder.MemmDecoder")


def _check_window(name: str, words: int) -> None:
    if words < 0:
        raise InputError(f"{name} must be 0 or more, not {words}.")
