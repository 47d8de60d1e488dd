"""What a component changes in the pipeline that it is made for, and only where it must."""

from functools import partial
from typing import Any

import spacy
from spacy.language import Language
from thinc.api import Model, Optimizer

from .stored import StoredPipe

# Of a schedule's highest rate. For the default configs, that gives spaCy's own default.
_STANDING_SHARE = 0.25


def lift_length_limit(nlp: Language, limit: int | None) -> None:
    """spaCy refuses long texts before any component runs, and does not save its limit.

    That limit keeps a parser from running out of memory, so it stays beside any statistical
    component but ours, and comes back if one is added later.
    """
    if limit is None or limit <= nlp.max_length or _needs_limit(nlp):
        return
    nlp.add_pipe = partial(_add_pipe, nlp, nlp.max_length, limit)  # type: ignore[method-assign]
    nlp.max_length = limit


def _needs_limit(nlp: Language) -> bool:
    others = (pipe for _, pipe in nlp.components if not isinstance(pipe, StoredPipe))
    return any(isinstance(getattr(pipe, "model", None), Model) for pipe in others)


def _add_pipe(nlp: Language, usual: int, lifted: int, /, *args: Any, **kwargs: Any) -> Any:
    pipe = type(nlp).add_pipe(nlp, *args, **kwargs)
    if nlp.max_length == lifted and _needs_limit(nlp):
        nlp.max_length = usual
    return pipe


def support_schedule(nlp: Language) -> None:
    """Let a pipeline whose config has a warm-up, as the shipped ones do, train in Python."""
    schedule = nlp.config["training"]["optimizer"].get("learn_rate")
    if isinstance(schedule, dict) and ("warmup_steps" in schedule or "${" in str(schedule)):
        nlp.create_optimizer = partial(_create_optimizer, nlp)  # type: ignore[method-assign]


def _create_optimizer(nlp: Language) -> Optimizer:
    # Our schedules refer to ${training.max_steps}, which spaCy's method does not look up.
    # Writing the number into the config would cut the tie when it is saved.
    block = nlp.config.interpolate()["training"]["optimizer"]
    optimizer = spacy.registry.resolve({"optimizer": block})["optimizer"]
    # A warm-up starts at 0, and `nlp.update` does not step it, so nothing would be learned.
    schedule = block.get("learn_rate")
    if optimizer.learn_rate == 0 and isinstance(schedule, dict):
        optimizer.learn_rate = _STANDING_SHARE * schedule.get("initial_rate", 0)
    return optimizer
