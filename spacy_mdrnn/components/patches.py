"""The method of spaCy's and the one of srsly's that we replace, as no hook can do their jobs.

`nlp.resume_training()` makes its optimizer from the config's section alone. There it cannot
look up `${training.max_steps}`, which our schedules refer to, and it raises an error. It also
leaves a warm-up at its first rate, which is 0, so that `nlp.update` would learn nothing.
Writing other values into the config would change what `spacy train` does with a saved copy.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import spacy
import srsly
from spacy.language import Language
from thinc.api import Optimizer

# The share of a schedule's highest rate. For the default configs, it gives spaCy's own default.
_STANDING_SHARE = 0.25


def support_schedule(nlp: Language) -> None:
    """Let a pipeline whose config has a warm-up, as the shipped ones do, train in Python."""
    schedule = nlp.config["training"]["optimizer"].get("learn_rate")
    if isinstance(schedule, dict) and ("warmup_steps" in schedule or "${" in str(schedule)):
        nlp.create_optimizer = partial(_create_optimizer, nlp)  # type: ignore[method-assign]


def _create_optimizer(nlp: Language) -> Optimizer:
    block = nlp.config.interpolate()["training"]["optimizer"]
    optimizer = spacy.registry.resolve({"optimizer": block})["optimizer"]
    schedule = block.get("learn_rate")
    if optimizer.learn_rate == 0 and isinstance(schedule, dict):
        optimizer.learn_rate = _STANDING_SHARE * schedule.get("initial_rate", 0)
    return optimizer


@contextmanager
def encoders_found_once() -> Iterator[None]:
    """Keep srsly from searching all entry points for each value that it packs, in this block.

    A DocBin packs three values for each Doc, so that search would take most of its time.
    """
    encoders = srsly.msgpack_encoders.get_all()
    srsly.msgpack_encoders.get_all = lambda: encoders
    try:
        yield
    finally:
        vars(srsly.msgpack_encoders).pop("get_all", None)
