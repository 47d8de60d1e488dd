"""What a component changes in the pipeline that it is made for."""

from functools import partial

import spacy
from spacy.language import Language
from thinc.api import Optimizer

# Of a schedule's highest rate. For the default configs, that gives spaCy's own default.
_STANDING_SHARE = 0.25


def prepare_host(nlp: Language, max_text_length: int | None) -> None:
    # spaCy refuses long texts before any component runs, and does not save its limit.
    if max_text_length is not None:
        nlp.max_length = max(nlp.max_length, max_text_length)
    # The pipeline gets its config only after its components, so this is for every pipeline.
    nlp.create_optimizer = partial(_create_optimizer, nlp)  # type: ignore[method-assign]


def _create_optimizer(nlp: Language) -> Optimizer:
    """For training in Python. `spacy train` makes its own."""
    block = nlp.config["training"]["optimizer"]
    if "${" in str(block):
        # Our schedules refer to ${training.max_steps}, which spaCy's method does not look
        # up. Writing the number into the config would cut the tie when it is saved.
        block = nlp.config.interpolate()["training"]["optimizer"]
        optimizer = spacy.registry.resolve({"optimizer": block})["optimizer"]
    else:
        optimizer = type(nlp).create_optimizer(nlp)
    # A warm-up starts at 0, and `nlp.update` does not step it, so nothing would be learned.
    schedule = block.get("learn_rate")
    if optimizer.learn_rate == 0 and isinstance(schedule, dict):
        optimizer.learn_rate = _STANDING_SHARE * schedule.get("initial_rate", 0)
    return optimizer
