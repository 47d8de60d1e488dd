"""The transformer layers from a config, and the callback that gives them a cache."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from spacy.language import Language
from thinc.api import Model, Shim

from ...errors import InputError

_MIN_PIECES = 8


def build_transformer(
    name: str,
    sentences: int,
    max_pieces: int,
    bfloat16: bool,
    learn_rate_factor: float,
    frozen_layers: int,
    dropout: bool,
) -> Model:
    shim = _shim(name, sentences, max_pieces, bfloat16, learn_rate_factor, frozen_layers)
    from .fine_tuned import fine_tuned

    return fine_tuned(shim, sentences=sentences, dropout=dropout)


def build_frozen_mix(
    name: str | None, sentences: int, max_pieces: int, bfloat16: bool, scales: list[float]
) -> Model | None:
    """No name gives no layer, so that an override can empty the slot."""
    if name is None:
        return None
    if len(scales) not in (1, 2):
        raise InputError(
            "scales takes one number for the encoder, and perhaps a second for the "
            f"classifier, not {scales}."
        )
    shim = _shim(name, sentences, max_pieces, bfloat16)
    from .frozen_mix import FrozenMix

    return FrozenMix(shim, sentences=sentences, scales=scales)


def require_transformers() -> None:
    try:
        import_module(".shim", __package__)
    except ModuleNotFoundError as error:
        raise ImportError(
            f"This model uses a transformer, and {error.name} is not installed. "
            'Run: pip install "spacy-mdrnn[transformers]"'
        ) from None


def _shim(
    name: str,
    sentences: int,
    max_pieces: int,
    bfloat16: bool,
    factor: float = 0.0,
    frozen: int = 0,
) -> Shim:
    if sentences < 1 or max_pieces < _MIN_PIECES:
        raise InputError(
            f"A transformer needs sentences >= 1 and max_pieces >= {_MIN_PIECES}, not "
            f"{sentences} and {max_pieces}."
        )
    require_transformers()
    from .shim import TransformerShim

    return TransformerShim(
        name,
        max_pieces=max_pieces,
        bfloat16=bfloat16,
        learn_rate_factor=factor,
        frozen_layers=frozen,
    )


def build_cache_callback(
    max_gb: float, folder: Path | None
) -> Callable[[Language, dict[str, Any]], None]:
    """Gives a callback for `[training] before_update`, which a loaded pipeline never calls."""
    from .frozen_mix import attach_caches

    return partial(attach_caches, max_bytes=int(max_gb * 1e9), folder=folder)
