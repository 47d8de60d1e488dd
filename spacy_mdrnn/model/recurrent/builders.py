"""The encoder and the decoders of the recurrent paper and its baseline, from a config."""

from functools import partial

from ...errors import InputError, require_torch
from ...nn.stages import MakeDecoder, MakeEncoder
from . import CellName


def build_window_encoder(
    context_window: int, cell: CellName | None, hidden_width: int
) -> MakeEncoder:
    require_torch("This model")
    from .window_encoder import WindowEncoder

    _check_window("context_window", context_window)
    return partial(
        WindowEncoder, context_window=context_window, cell=cell, hidden_width=hidden_width
    )


def build_recurrent_decoder(
    cell: CellName, hidden_width: int, decoding_window: int
) -> MakeDecoder:
    require_torch("This model")
    from .recurrent_decoder import RecurrentDecoder

    _check_window("decoding_window", decoding_window)
    return partial(
        RecurrentDecoder,
        cell=cell,
        hidden_width=hidden_width,
        decoding_window=decoding_window,
    )


def build_memm_decoder() -> MakeDecoder:
    require_torch("This model")
    from .memm_decoder import MemmDecoder

    return MemmDecoder


def _check_window(name: str, words: int) -> None:
    if words < 0:
        raise InputError(f"{name} must be 0 or more, not {words}.")
