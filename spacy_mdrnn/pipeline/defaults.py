"""The factories' default settings, read from the shipped configs."""

from importlib.resources import files
from typing import Any

from spacy.language import Language
from thinc.api import Config


def default_config(factory: str) -> dict[str, Any]:
    """So that `nlp.add_pipe` and the tuned config cannot drift apart."""
    text = files("spacy_mdrnn.configs").joinpath(f"{factory}.cfg").read_text("utf-8")
    settings = dict(Config().from_str(text, interpolate=False)["components"][factory])
    del settings["factory"]
    return settings


def lift_max_length(nlp: Language, max_text_length: int | None) -> None:
    """spaCy refuses long texts before any component runs, and does not save its limit."""
    if max_text_length is not None:
        nlp.max_length = max(nlp.max_length, max_text_length)
