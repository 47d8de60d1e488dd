"""The shipped configs, which also hold the factories' default settings."""

from importlib.resources import files
from pathlib import Path
from typing import Any

from spacy.language import Language
from thinc.api import Config


def shipped_configs() -> dict[str, Path]:
    folder = Path(str(files("spacy_mdrnn.configs")))
    return {path.stem: path for path in sorted(folder.glob("*.cfg"))}


def default_config(factory: str) -> dict[str, Any]:
    """So that `nlp.add_pipe` and the tuned config cannot drift apart."""
    config = Config().from_disk(shipped_configs()[factory], interpolate=False)
    settings = dict(config["components"][factory])
    del settings["factory"]
    return settings


def lift_max_length(nlp: Language, max_text_length: int | None) -> None:
    """spaCy refuses long texts before any component runs, and does not save its limit."""
    if max_text_length is not None:
        nlp.max_length = max(nlp.max_length, max_text_length)
