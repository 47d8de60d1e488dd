"""Opening the pipeline that `--paths.base` names."""

from pathlib import Path

import spacy
from spacy.language import Language

from ..errors import InputError
from ..models.pretrained import Base
from ..models.recipe import require_torch
from ..models.shim import get_shim
from .stored import StoredPipe

BASE_LEARN_RATE = 0.2


def open_base(
    name: str, learn_rate_factor: float, pipe: StoredPipe, nlp: Language | None
) -> Base:
    """Also names the base and its licence in the meta of `nlp`."""
    require_torch()
    if not 0 <= learn_rate_factor <= 1:
        raise InputError(f"base_learn_rate must be from 0 to 1, not {learn_rate_factor}.")
    if not Path(name).exists() and not spacy.util.is_package(name):
        raise InputError(f"The base {name} is no folder and no installed pipeline.")
    source = spacy.load(name)
    if source.vocab.lang != pipe.vocab.lang:
        raise InputError(
            f"The base {name} is for the language {source.vocab.lang!r}, and this pipeline "
            f"is for {pipe.vocab.lang!r}. `spacy-mdrnn pretrain` makes a base for any language."
        )
    ours = [other for _, other in source.components if isinstance(other, StoredPipe)]
    if not ours:
        raise InputError(
            f"The base {name} has no mention_detector and no span_proposer. To take only "
            "its word vectors, name it as --paths.vectors."
        )
    chosen = next((other for other in ours if type(other) is type(pipe)), ours[0])
    base = Base(name=name, shim=get_shim(chosen.model), learn_rate_factor=learn_rate_factor)
    has_tok2vec = bool(pipe.model.has_ref("tok2vec"))
    base.check(get_shim(pipe.model).architecture, has_tok2vec=has_tok2vec)
    if nlp is not None:
        nlp.meta["base"] = {
            "name": "{lang}_{name}".format(**source.meta),
            "version": source.meta["version"],
            "license": source.meta["license"],
        }
    return base
