"""What a component changes in the pipeline that it is made for."""

from functools import partial

import spacy
from spacy.language import Language
from thinc.api import Optimizer


def prepare_host(nlp: Language, max_text_length: int | None) -> None:
    # spaCy refuses long texts before any component runs, and does not save its limit.
    if max_text_length is not None:
        nlp.max_length = max(nlp.max_length, max_text_length)
    # Our schedules refer to ${training.max_steps}, and spaCy's own method does not look
    # references up. Writing the number into the config would cut the tie when it is saved.
    # The pipeline gets its config only after its components, so this is for every pipeline.
    nlp.create_optimizer = partial(_create_optimizer, nlp)  # type: ignore[method-assign]


def _create_optimizer(nlp: Language) -> Optimizer:
    if "${" not in str(nlp.config["training"].get("optimizer")):
        return type(nlp).create_optimizer(nlp)
    block = nlp.config.interpolate()["training"]["optimizer"]
    return spacy.registry.resolve({"optimizer": block})["optimizer"]
