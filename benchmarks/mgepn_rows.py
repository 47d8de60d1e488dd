"""The experiments of docs/mgepn.md and docs/transformers.md."""

from typing import Any

from rows import Row

STEPS_PER_EPOCH = 800  # of MGEPN, on CoNLL-2003


def _steps(count: int, every: int) -> dict[str, Any]:
    return {"training.max_steps": count, "training.eval_frequency": every}


def _mgepn() -> list[Row]:
    flat, nested = (_steps(epochs * STEPS_PER_EPOCH, STEPS_PER_EPOCH) for epochs in (4, 2))
    return [
        Row("mgepn/conll2003", "mgepn", "conll2003", "en", flat, 92.28, test=True),
        Row(
            "multi-grained/mgepn",
            "mgepn",
            "conll2003-nested",
            "en",
            nested,
            90.80,
            test=True,
        ),
        Row("multi-grained/flat", "mention_detector", "conll2003-nested", "en", test=True),
    ]


def _transformers() -> list[Row]:
    # A pass over all of dev costs a fifth of an epoch, so a part of it draws the curve.
    detector = {**_steps(800, 400), "corpora.dev.limit": 50}
    proposer = {"corpora.dev.limit": 5}
    return [
        Row(
            "transformers/detector",
            "mention_detector_trf",
            "conll2003",
            None,
            detector,
            test=True,
        ),
        Row(
            "transformers/proposer",
            "span_proposer_trf",
            "litbank",
            None,
            proposer,
            test=True,
        ),
    ]


ROWS = [*_mgepn(), *_transformers()]
