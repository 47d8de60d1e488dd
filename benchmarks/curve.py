"""Dev scores against CPU time."""

import json
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

import spacy
from spacy.language import Language
from spacy.training.loggers import console_logger

CURVE = "curve.json"


@spacy.registry.loggers("benchmarks.Curve.v1")
def build_logger(path: str) -> Callable[..., Any]:
    """spaCy's console logger, which also keeps (CPU seconds, score) for each evaluation."""

    def setup(
        nlp: Language, stdout: IO[str] = sys.stdout, stderr: IO[str] = sys.stderr
    ) -> tuple[Callable[..., None], Callable[[], None]]:
        log, finalize = console_logger()(nlp, stdout, stderr)
        points = []

        def log_step(info: dict[str, Any] | None) -> None:
            log(info)
            if info is not None:
                points.append((time.process_time(), info["score"]))
                Path(path).write_text(json.dumps(points))

        return log_step, finalize

    return setup


def seconds_to_pass(ours: Path, peer: Path) -> tuple[float | None, float]:
    """When our run first passed the peer's best dev score, and when the peer reached it."""
    our_curve, other = (json.loads((folder / CURVE).read_text()) for folder in (ours, peer))
    peer_seconds, best = max(other, key=lambda point: point[1])
    return next(
        (seconds for seconds, score in our_curve if score > best), None
    ), peer_seconds
