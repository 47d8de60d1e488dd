"""One training run of the papers' workflow."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Experiment:
    name: str  # TABLE/ROW
    config: str
    corpus: str  # a named corpus, perhaps with "-heads" or "-nested"
    vectors: str | None  # a language, or a method of `spacy-mdrnn vectors`
    overrides: dict[str, Any] = field(default_factory=dict)
    published: float | None = None
    test: bool = False  # score on the test set too
    optional: bool = False  # run only when it is asked for by name
    seed: int = 0


def scored_once(steps: int) -> dict[str, Any]:
    """The overrides for a run of that length. Patience could end it before its score."""
    return {
        "training.max_steps": steps,
        "training.eval_frequency": steps,
        "training.patience": 0,
    }
