"""The experiments of docs/mgepn.md and docs/teachers.md."""

from .experiment import Experiment


def _mgepn() -> list[Experiment]:
    return [
        Experiment(
            "mgepn/conll2003", "mgepn", "conll2003", "en", published=92.28, test=True
        ),
        Experiment(
            "multi-grained/mgepn",
            "mgepn",
            "conll2003-nested",
            "en",
            published=90.80,
            test=True,
        ),
        Experiment(
            "multi-grained/flat", "mention_detector", "conll2003-nested", "en", test=True
        ),
    ]


def _transformers() -> list[Experiment]:
    # A pass over all of dev costs a fifth of an epoch, so a part of it draws the curve.
    detector = {
        "training.max_steps": 800,
        "training.eval_frequency": 400,
        "corpora.dev.limit": 50,
    }
    proposer = {"corpora.dev.limit": 5}
    return [
        Experiment(
            "transformers/detector",
            "mention_detector_trf",
            "conll2003",
            None,
            detector,
            test=True,
        ),
        Experiment(
            "transformers/proposer",
            "span_proposer_trf",
            "litbank",
            None,
            proposer,
            test=True,
        ),
    ]


ROWS = [*_mgepn(), *_transformers()]
