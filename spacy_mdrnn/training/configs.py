"""Finding the shipped configs, and filling them in."""

from pathlib import Path

from spacy.util import is_package
from thinc.api import Config

from ..errors import InputError

COMPONENTS = ("mention_detector", "span_proposer")  # each has a config of its name
_PACKAGE = Path(__file__).parent.parent
_EVALUATIONS = 4


def shipped_configs() -> dict[str, Path]:
    """By name. They lie inside an installed package, and beside that of a checkout."""
    installed = _PACKAGE / "configs"
    folder = installed if installed.is_dir() else _PACKAGE.parent / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.cfg"))}


def check_pipeline_exists(option: str, name: str | Path | None) -> None:
    if name is not None and not (Path(name).exists() or is_package(str(name))):
        raise InputError(f"{option} {name}: is no folder and no installed pipeline.")


def set_steps(config: Config, steps: int) -> None:
    # spaCy scores only at multiples of eval_frequency: the last step must be one.
    every = -(-steps // _EVALUATIONS)
    # Patience counts steps too. Under `every`, it would end the run before any score.
    config["training"].update(
        max_steps=every * _EVALUATIONS, eval_frequency=every, patience=0
    )
    # A short run must not be all warm-up.
    rate = config["training"].get("optimizer", {}).get("learn_rate")
    if isinstance(rate, dict) and isinstance(rate.get("warmup_steps"), int):
        rate["warmup_steps"] = min(rate["warmup_steps"], 1 + steps // 10)
