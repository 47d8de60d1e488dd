"""The Thinc model of both components: one torch network, and an optional tok2vec."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
import torch
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model, torch2xp, xp2torch

from ..nn.batch import Found
from ..nn.network import Inputs, Stage
from ..spans.records import Target
from ..spans.segments import Segment
from .shim import NetworkShim, Spec
from .word_features import WordEmbedding

_ROWS_OF_PADDING, _TOKENS_OF_PADDING = 3, 100


@dataclass(frozen=True, kw_only=True)
class Request:
    """The model's input. It gives a loss in training, and `Found` otherwise."""

    docs: list[Doc]
    segments: list[tuple[int, Segment]]  # each with the index of its Doc
    batch_tokens: int  # the most that the network reads at once, padding included
    gold: Sequence[Target] = ()  # one for each segment


def bridge(
    *, embed: WordEmbedding | None, encode: Stage, head: Stage, tok2vec: Model | None
) -> Model:
    if embed is None and tok2vec is None:
        raise ValueError("The model needs an embed stage, a tok2vec, or both.")
    return Model(
        "spacy-mdrnn",
        _forward,
        layers=[] if tok2vec is None else [tok2vec],
        refs={"tok2vec": tok2vec},
        shims=[NetworkShim(embed=embed, encode=encode, head=head)],
        attrs={"dropout_rate": 0.0},  # where spaCy puts [training] dropout
    )


def get_shim(model: Model) -> NetworkShim:
    return cast(NetworkShim, model.shims[0])


def initialize(
    model: Model, *, words: Counter[str], sample: list[Doc], vocab: Vocab
) -> None:
    """Build a fresh network for the shim's labels and these training words."""
    shim, tok2vec = get_shim(model), model.maybe_get_ref("tok2vec")
    width = 0
    if tok2vec is not None:
        tok2vec.initialize(X=sample)
        width = tok2vec.maybe_get_dim("nO") or tok2vec.predict(sample)[0].shape[1]
    embed = None if shim.embed is None else shim.embed.collect(words, vocab)
    shim.build(Spec(labels=shim.spec.labels, contextual_width=width, embed=embed))


def _forward(model: Model, request: Request, is_train: bool) -> tuple[Any, Callable]:
    shim, tok2vec = get_shim(model), model.maybe_get_ref("tok2vec")
    lengths = [len(doc) for doc in request.docs]
    contextual = torch.zeros(sum(lengths), 0, device=shim.device)
    # A listener's backprop must be called even for a batch that teaches us nothing, or
    # the shared encoder loses the gradients of its other listeners.
    uses_tok2vec = tok2vec is not None and sum(lengths) > 0
    if tok2vec is not None and uses_tok2vec:
        vectors, backprop_tok2vec = tok2vec(request.docs, is_train)
        flat = model.ops.xp.concatenate([model.ops.asarray(v) for v in vectors if len(v)])
        if not is_train and not flat.any():
            # This is what a listener gives when there is nothing for it to listen to.
            raise ValueError(
                "The component's tok2vec gave only zeros. Is the component that it listens "
                "to disabled, excluded, or later in the pipeline?"
            )
        contextual = xp2torch(flat, requires_grad=is_train, device=shim.device)

    def backprop(_: object) -> None:
        if uses_tok2vec:
            gradient = contextual.grad
            if gradient is None or not gradient.isfinite().all():
                gradient = torch.zeros_like(contextual)
            backprop_tok2vec([torch2xp(part) for part in gradient.split(lengths)])

    if is_train:
        return _learn(shim, request, contextual, model.attrs["dropout_rate"]), backprop
    return _predict(shim, request, contextual), backprop


def _predict(shim: NetworkShim, request: Request, contextual: torch.Tensor) -> Found:
    network = shim.network
    found: Found = [[] for _ in request.segments]
    with torch.inference_mode():
        for indices, inputs in _batches(shim, request, contextual):
            for index, spans in zip(indices, network.predict(inputs), strict=True):
                found[index] = spans
    return found


def _learn(
    shim: NetworkShim, request: Request, contextual: torch.Tensor, dropout: float
) -> float:
    """The loss for each word. Each batch is differentiated at once, to free its graph."""
    words = sum(len(segment.tokens) for _, segment in request.segments)
    total = 0.0
    network = shim.network.train()
    try:
        with torch.enable_grad():
            for indices, inputs in _batches(shim, request, contextual):
                gold = [request.gold[index] for index in indices]
                loss = network.loss(inputs, gold, dropout) / words
                loss.backward()
                total += loss.item()
    finally:
        network.eval()
    return total


def _batches(
    shim: NetworkShim, request: Request, contextual: torch.Tensor
) -> Iterator[tuple[list[int], Inputs]]:
    """The segments of all Docs as padded batches, with their indices in the request."""
    docs = request.docs
    doc_starts = np.cumsum([0, *map(len, docs)])
    lengths = [len(segment.tokens) for _, segment in request.segments]
    for indices in _by_length(lengths, request.batch_tokens):
        positions = np.zeros((len(indices), lengths[indices[0]]), dtype=np.int64)
        words = []
        for row, index in zip(positions, indices, strict=True):
            doc_index, segment = request.segments[index]
            doc = docs[doc_index]
            row[: lengths[index]] = doc_starts[doc_index] + segment.tokens
            words.append([doc[i].text for i in segment.tokens.tolist()])
        padded = contextual[torch.from_numpy(positions).to(shim.device)]
        inputs = Inputs(
            lengths=torch.tensor([lengths[index] for index in indices], device="cpu"),
            words=shim.embedder(words, docs[0].vocab)
            if shim.embedder
            else padded[:, :, :0],
            contextual=padded,
        )
        yield indices, inputs


def _by_length(lengths: list[int], batch_tokens: int) -> Iterator[list[int]]:
    """Groups of indices, longest first, that waste little on padding."""
    group: list[int] = []
    padding = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        longest = lengths[group[0] if group else index]
        padding += longest - lengths[index]
        # Starting another batch costs about as much as a few more rows in this one.
        wasteful = padding > _ROWS_OF_PADDING * longest + _TOKENS_OF_PADDING
        if group and (wasteful or (len(group) + 1) * longest > batch_tokens):
            yield group
            group, padding = [], 0
        group.append(index)
    if group:
        yield group
