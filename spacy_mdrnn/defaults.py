"""The shipped configs, which are the one source of the components' defaults."""

from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

from thinc.api import Config

COMPONENTS = ("mention_detector", "span_proposer")  # Each has a config of its name.
LINKER = "mention_linker"  # So has this one, which finds no spans of its own.


def shipped_configs() -> dict[str, Path]:
    """Gives the file of each config that comes with the package, by its name."""
    folder = Path(__file__).with_name("configs")
    return {path.stem: path for path in sorted(folder.glob("*.cfg"))}


def default_settings(factory: str) -> dict[str, Any]:
    """Gives the component's section of its config."""
    settings = deepcopy(_read(factory)["components"][factory])
    del settings["factory"]
    return settings


def default_base_learn_rate(factory: str) -> float:
    return _read(factory)["initialize"]["components"][factory]["base_learn_rate"]


@cache
def _read(factory: str) -> Config:
    return Config().from_disk(shipped_configs()[factory], interpolate=False)
