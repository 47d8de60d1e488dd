"""The Thinc model of both components. It chooses between the engine and torch."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from ..errors import InputError
from ..inference import engine
from ..spans.records import Found, best_first
from . import engine_path
from .architecture import Architecture, Spec
from .pretrained import Base
from .recipe import require_torch
from .request import Backend, Request
from .shim import NetworkShim, count_mixes, get_shim
from .survey import Survey
from .word_lists import Paths

_NOT_COMPILED = (
    "spacy-mdrnn was installed without its compiled engine. To get it, install a C "
    "compiler and Python's headers, and then install spacy-mdrnn again with pip's options "
    "--force-reinstall --no-deps --no-cache-dir."
)


def bridge(architecture: Architecture, tok2vec: Model | None) -> Model:
    if architecture.embed is None and tok2vec is None:
        raise InputError("The model needs an embed stage, a tok2vec, or both.")
    return Model(
        "spacy-mdrnn",
        _forward,
        layers=[] if tok2vec is None else [tok2vec],
        refs={"tok2vec": tok2vec},
        shims=[NetworkShim(architecture)],
        attrs={"dropout_rate": 0.0},  # where spaCy puts [training] dropout
    )


def initialize(
    model: Model,
    survey: Survey,
    vocab: Vocab,
    lists: dict[str, Paths | None],
    base: Base | None = None,
) -> None:
    """Build a fresh network for the shim's labels, the training data and the user's lists."""
    shim, tok2vec = get_shim(model), model.maybe_get_ref("tok2vec")
    width, embed = 0, shim.architecture.embed
    if tok2vec is not None:
        tok2vec.initialize(X=survey.sample)
        width = tok2vec.maybe_get_dim("nO") or tok2vec.predict(survey.sample)[0].shape[1]
        width //= count_mixes(tok2vec)
    spec = Spec(
        labels=shim.spec.labels,
        contextual_width=width,
        embed=None if embed is None or base else embed.collect(survey.words, vocab),
        lists=shim.architecture.features.collect(survey.lists, lists),
        has_kinds=survey.has_kinds,
        has_heads=survey.has_heads,
        joins=shim.spec.joins,
        name_labels=shim.spec.name_labels,
    )
    if base is None:
        shim.build(spec)
    else:
        shim.build(base.extend(spec, survey.words, shim.architecture))
        base.copy_weights(shim)
    shim.steps = 0


def choose_backend(model: Model, wanted: Backend) -> Backend:
    """Gives "engine" or "torch". It is an error to ask for an engine that cannot run."""
    if wanted == "torch":
        return wanted
    obstacle = engine_path.find_obstacle(get_shim(model))
    if obstacle is None and engine.IS_COMPILED:
        return "engine"
    if wanted == "engine":
        raise InputError(f"backend is 'engine', but {obstacle or _NOT_COMPILED}")
    if obstacle is None:
        _warn_of_slowness()
    return "torch"


@cache
def _warn_of_slowness() -> None:
    warnings.warn(f"torch predicts, several times slower: {_NOT_COMPILED}", stacklevel=1)


def predict_segments(model: Model, request: Request) -> Found:
    """Each segment's spans, by its own words, as training takes its gold."""
    return _run_torch(model, request, False)[0]


def token_states(model: Model, docs: list[Doc]) -> NDArray[np.float32]:
    """(tokens, width) states of a model without a tok2vec. Whitespace has zeros."""
    require_torch("Reading a base's states")
    from . import torch_path

    shim = get_shim(model)
    return torch_path.token_states(shim, Request(docs=docs, segments=shim.segment(docs)))


def _forward(
    model: Model, request: Request | list[Doc], is_train: bool
) -> tuple[Any, Callable]:
    """Prediction gives each Doc's spans, by its tokens, best first."""
    if not isinstance(request, Request):
        if is_train:
            raise InputError("The model learns only through its component's update().")
        request = Request(docs=request)
    if is_train:
        return _run_torch(model, request, True)
    if choose_backend(model, request.backend) == "engine":
        return engine_path.predict(get_shim(model), request), _no_backprop
    found: Found = [[] for _ in request.docs]
    segments = get_shim(model).segment(request.docs)
    by_segment = predict_segments(model, replace(request, segments=segments))
    for (index, segment), spans in zip(segments, by_segment, strict=True):
        found[index] += segment.in_doc(spans)
    return list(map(best_first, found)), _no_backprop


def _run_torch(model: Model, request: Request, is_train: bool) -> tuple[Any, Callable]:
    require_torch("Training" if is_train else "Without the engine, prediction")
    from . import torch_path

    return torch_path.run(model, request, is_train)


def _no_backprop(_: object) -> None:
    pass
