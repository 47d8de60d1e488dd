"""The Thinc model of both components. It chooses between the engine and torch."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from ..engine.engine import IS_COMPILED, Engine
from ..engine.lock import engine_lock
from ..errors import InputError, require_torch
from ..spans.records import Findings, Found, InSegment
from ..spans.table import NONE, SpanTable, in_order, span_table
from ..text.segmenter.layout import Layout
from ..text.segmenter.segments import Segments
from .architecture import Architecture, Spec
from .default.embedder import WordEmbedder
from .request import Backend, Request
from .shim import NetworkShim, count_mixes, get_shim
from .statistics import CorpusStatistics
from .warm_start import Base
from .word_lists import Paths

_SEGMENTS_AT_ONCE = 2048  # so that the words of a huge Doc fit in the engine's cache
_HIGHEST_SCORE = np.float32(0.9999999)  # Rounding must not make a span certain.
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
    statistics: CorpusStatistics,
    vocab: Vocab,
    lists: dict[str, Paths | None],
    base: Base | None = None,
) -> None:
    """Build a fresh network for the shim's labels, the training data and the user's lists."""
    shim, tok2vec = get_shim(model), model.maybe_get_ref("tok2vec")
    width, embed = 0, shim.architecture.embed
    if tok2vec is not None:
        tok2vec.initialize(X=statistics.sample)
        width = (
            tok2vec.maybe_get_dim("nO") or tok2vec.predict(statistics.sample)[0].shape[1]
        )
        width //= count_mixes(tok2vec)
    spec = Spec(
        labels=shim.spec.labels,
        contextual_width=width,
        embed=None if embed is None or base else embed.collect(statistics.words, vocab),
        lists=shim.architecture.features.collect(statistics.lists, lists),
        has_kinds=statistics.has_kinds,
        has_heads=statistics.has_heads,
        inner_weight=statistics.inner_weight,
        has_gaps=shim.segmenter.layout,
        joins=shim.spec.joins,
        name_labels=shim.spec.name_labels,
    )
    if base is None:
        shim.build(spec)
    else:
        shim.build(base.extend(spec, statistics.words, shim.architecture))
        base.copy_weights(shim)
    shim.steps = 0


def choose_backend(model: Model, wanted: Backend) -> Backend:
    """Gives "engine" or "torch". It is an error to ask for an engine that cannot run."""
    if wanted == "torch":
        return wanted
    obstacle = _engine_obstacle(get_shim(model))
    if obstacle is None and IS_COMPILED:
        return "engine"
    if wanted == "engine":
        raise InputError(f"backend is 'engine', but {obstacle or _NOT_COMPILED}")
    if obstacle is None:
        _warn_of_slowness()
    return "torch"


@cache
def _warn_of_slowness() -> None:
    warnings.warn(f"torch predicts, several times slower: {_NOT_COMPILED}", stacklevel=1)


def predict_segments(model: Model, request: Request) -> list[InSegment]:
    """Gives each segment's findings, by its own words, as training takes its gold."""
    return _run_torch(model, request, False)[0]


def token_states(model: Model, docs: list[Doc]) -> NDArray[np.float32]:
    """Gives (tokens, width) states of a model without a tok2vec. Whitespace has zeros."""
    require_torch("Reading a base's states")
    from . import torch_path

    shim = get_shim(model)
    return torch_path.token_states(
        shim, Request(docs=docs, segments=shim.segment(docs).listed())
    )


def _forward(
    model: Model, request: Request | list[Doc], is_train: bool
) -> tuple[Any, Callable]:
    """Gives the loss in training, and else `Findings` of span tables by token."""
    if not isinstance(request, Request):
        if is_train:
            raise InputError("The model learns only through its component's update().")
        request = Request(docs=request)
    if is_train:
        return _run_torch(model, request, True)
    backend = choose_backend(model, request.backend)
    if not request.docs:
        return Findings(*(span_table([]) for _ in range(3))), _no_backprop
    with engine_lock():
        segments = get_shim(model).segment(request.docs)
    if request.encoded:
        request.encoded.opens_sentence[segments.layout.tokens[segments.windows[:, 0]]] = (
            True
        )
    if backend == "torch":
        by_segment = predict_segments(model, replace(request, segments=segments.listed()))
        return as_tables(by_segment, segments), _no_backprop
    found = _run_engine(get_shim(model), request, segments)
    return found.map(partial(_by_token, layout=segments.layout)), _no_backprop


def as_tables(by_segment: list[InSegment], segments: Segments) -> Findings[SpanTable]:
    """Gives the findings of all segments together, by the positions of tokens."""
    found = Findings(
        [each.mentions for each in by_segment],
        [each.names for each in by_segment],
        [each.proposals for each in by_segment],
    )
    return found.map(
        lambda spans: _by_token(_owned_spans(spans, segments), segments.layout)
    )


def _by_token(spans: SpanTable, layout: Layout) -> SpanTable:
    """Gives the spans in order, with the positions of tokens in place of those of words."""
    if not len(spans):
        return spans
    if layout.captions:  # Their words have no tokens, so no span starts there.
        spans = spans.compress((layout.ends > layout.tokens)[spans["start"]])
    spans["head"] = np.where(spans["head"] == NONE, NONE, layout.tokens[spans["head"]])
    np.minimum(spans["score"], _HIGHEST_SCORE, out=spans["score"])
    spans["start"] = layout.tokens[spans["start"]]
    spans["end"] = layout.ends[spans["end"] - 1]
    return in_order(spans)


def _owned_spans(by_segment: Found, segments: Segments) -> SpanTable:
    """Gives the spans whose middle is in their window's core, by the words of the whole batch."""
    return span_table(
        span._replace(
            start=first + span.start,
            end=first + span.end,
            head=None if span.head is None else first + span.head,
        )
        for spans, (first, _, twice_start, twice_end) in zip(
            by_segment, segments.windows.tolist(), strict=True
        )
        for span in spans
        if twice_start <= span.start + span.end < twice_end
    )


def _run_torch(model: Model, request: Request, is_train: bool) -> tuple[Any, Callable]:
    require_torch("Training" if is_train else "Without the engine, prediction")
    from . import torch_path

    return torch_path.run(model, request, is_train)


def _no_backprop(_: object) -> None:
    pass


def _engine_obstacle(shim: NetworkShim) -> str | None:
    """Why the engine cannot run this model, as the end of a sentence. None if it can."""
    if shim.device != "cpu":
        return "the model is on a GPU."
    if shim.spec.contextual_width:
        return "the model has a tok2vec."
    if shim.featurizer is not None:
        return "the model has binary features."
    if not shim.architecture.has_default_stages:
        return "the model has other stages than those of the default configs."
    return None


def _run_engine(
    shim: NetworkShim, request: Request, segments: Segments
) -> Findings[SpanTable]:
    """Gives the spans by the words of the whole batch."""
    with engine_lock():
        if (engine := shim.engine) is None:
            min_probability = shim.shaped_architecture.min_probability
            engine = shim.engine = Engine(shim.arrays(), min_probability)
        embedder, vocab = shim.embedder, request.docs[0].vocab
        assert isinstance(embedder, WordEmbedder)
        embedder.check_vectors(vocab)
    describe, found = partial(embedder.look_up, vocab=vocab), []
    for first in range(0, len(segments.windows), _SEGMENTS_AT_ONCE):
        with engine_lock():
            block = engine.prepare(
                segments, slice(first, first + _SEGMENTS_AT_ONCE), describe
            )
        found.append(
            engine.predict(
                block,
                least_score=request.least_score,
                names_bonus=request.names_bonus,
                with_proposals=request.with_proposals,
                with_runners_up=request.with_runners_up,
                states=request.encoded.states if request.encoded else None,
            )
        )
    if len(found) == 1:
        return found[0]
    each = Findings(
        *([getattr(f, name) for f in found] for name in ("mentions", "names", "proposals"))
    )
    return each.map(lambda tables: np.concatenate([span_table([]), *tables]))
