"""Running a request through the torch network: all training, and what the engine cannot do."""

import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, count, zip_longest
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.vocab import Vocab
from thinc.api import Model, torch2xp, xp2torch

from ..errors import InputError
from ..lang.characters import visible
from ..nn.network import Inputs
from ..spans.records import Findings, InSegment
from ..text.segmenter.layout import SPACE
from .batching import by_length
from .binary_features import History
from .request import STATE_SCALE, Request
from .shim import NetworkShim, count_mixes, get_shim


class Row(NamedTuple):
    """A segment, ready for the network."""

    doc: int
    words: list[str]
    positions: NDArray[np.int64]  # among the tokens of all the request's Docs
    gaps: NDArray[np.int64]
    features: NDArray[np.bool_] | None = None


def run(model: Model, request: Request, is_train: bool) -> tuple[Any, Callable]:
    """Gives the loss in training, and else each segment's spans by its words; and the backprop."""
    # Another library may have turned autocast on.
    with torch.autocast(torch.device(get_shim(model).device).type, enabled=False):
        return _run(model, request, is_train)


def _run(model: Model, request: Request, is_train: bool) -> tuple[Any, Callable]:
    shim, tok2vec = get_shim(model), model.maybe_get_ref("tok2vec")
    lengths = [len(doc) for doc in request.docs]
    shape = count_mixes(tok2vec), shim.spec.contextual_width
    mixes = torch.zeros(sum(lengths), *shape, dtype=torch.float32, device=shim.device)
    # A listener's backprop must be called even for a batch that teaches us nothing, or
    # the shared encoder loses the gradients of its other listeners.
    uses_tok2vec = tok2vec is not None and sum(lengths) > 0
    if tok2vec is not None and uses_tok2vec:
        vectors, backprop_tok2vec = tok2vec(request.docs, is_train)
        flat = model.ops.xp.concatenate([model.ops.asarray(v) for v in vectors if len(v)])
        contextual = xp2torch(flat, requires_grad=is_train, device=mixes.device)
        _check_vectors(request, contextual)
        mixes = contextual.unflatten(1, shape)

    def backprop(_: object) -> None:
        if uses_tok2vec:
            gradient = contextual.grad
            if gradient is None or not gradient.isfinite().all():
                gradient = torch.zeros_like(contextual)
            backprop_tok2vec([torch2xp(part) for part in gradient.split(lengths)])

    if is_train:
        return _learn(shim, request, mixes, model.attrs["dropout_rate"]), backprop
    return predict(shim, request, mixes), backprop


def _check_vectors(request: Request, contextual: torch.Tensor) -> None:
    if not contextual.requires_grad and not contextual.isfinite().all():
        raise InputError("The component's tok2vec gave NaN, so its weights are damaged.")
    has_vector = contextual.detach().any(dim=1).cpu().numpy()
    if has_vector.all():
        return
    tokens = (token for doc in request.docs for token in doc)
    words = [
        (token.text, has)
        for token, has in zip(tokens, has_vector, strict=True)
        if visible(token.text).strip()
    ]
    missing = [word for word, has in words if not has]
    if any(map(str.isprintable, missing)) and len(missing) == len(words):
        # This is what a listener gives when there is nothing for it to listen to.
        raise InputError(
            "The component's tok2vec gave only zeros. Is the component that it listens "
            "to disabled, excluded, or later in the pipeline?"
        )
    if missing:
        warnings.warn(
            f"The component's tok2vec gave no vector to {len(missing)} words, such as "
            f"{missing[0]!r}. spacy-transformers drops the words past its wordpiece limit, "
            "and those without a wordpiece; spacy-mdrnn.Transformer.v1 drops none.",
            stacklevel=1,
        )


def predict(
    shim: NetworkShim, request: Request, contextual: torch.Tensor
) -> list[InSegment]:
    """Gives the findings of each of the request's segments.

    contextual: The tok2vec's (tokens, mixes, width) vectors for all the Docs.
    """
    network, rows = shim.network, _rows(request)
    found: list[InSegment] = [Findings([], [], [])] * len(rows)
    histories = [History() for _ in request.docs]
    has_cache = shim.architecture.features.cache
    with torch.inference_mode():
        for wave in _waves(rows) if has_cache else [range(len(rows))]:
            ready = [_with_features(shim, rows[i], histories) for i in wave]
            for indices, inputs in batches(shim, request, ready, contextual):
                batch = network.encode(inputs, 0.0, with_runners_up=request.with_runners_up)
                if request.encoded:
                    scaled = (
                        (STATE_SCALE * batch.states[batch.mask]).round().clamp(-127, 127)
                    )
                    positions = np.concatenate([ready[i].positions for i in indices])
                    request.encoded.states[positions] = scaled.cpu().numpy()
                predicted = network.predict(
                    batch,
                    names_bonus=request.names_bonus,
                    with_proposals=request.with_proposals,
                )
                for index, spans in zip(indices, predicted, strict=True):
                    found[wave[index]] = spans
            if has_cache:
                for index in wave:
                    worst_first = sorted(found[index].mentions, key=lambda span: span.score)
                    histories[rows[index].doc].remember(rows[index].words, worst_first)
    return found


def token_states(shim: NetworkShim, request: Request) -> NDArray[np.float32]:
    network, rows = shim.network, _rows(request)
    states = np.zeros((sum(map(len, request.docs)), network.encoder.width), np.float32)
    no_tok2vec = torch.zeros(0, 1, 0, device=shim.device)
    with torch.inference_mode():
        for indices, inputs in batches(shim, request, rows, no_tok2vec):
            batch = network.encode(inputs, 0.0)
            positions = np.concatenate([rows[index].positions for index in indices])
            states[positions] = batch.states[batch.mask].cpu().numpy()
    return states


def _waves(rows: list[Row]) -> Iterator[Sequence[int]]:
    """Gives every Doc's first segment, then every second, as the cache needs the ones before."""
    by_doc = defaultdict(list)
    for index, row in enumerate(rows):
        by_doc[row.doc].append(index)
    for wave in zip_longest(*by_doc.values()):
        yield [index for index in wave if index is not None]


def _learn(
    shim: NetworkShim, request: Request, contextual: torch.Tensor, dropout: float
) -> float:
    """Gives the loss for each word. Each batch is differentiated at once, to free its graph."""
    words = sum(len(segment.tokens) for segment in request.segments)
    total = 0.0
    network = shim.network.train()
    try:
        rows = []
        for row, target in zip(_rows(request), request.gold, strict=True):
            rows.append(_with_features(shim, row, request.histories))
            if shim.architecture.features.cache:
                request.histories[row.doc].remember(row.words, target.spans, target.unknown)
        with torch.enable_grad():
            for indices, inputs in batches(shim, request, rows, contextual):
                gold = [request.gold[index] for index in indices]
                loss = network.loss(inputs, gold, dropout, shim.phase) / words
                loss.backward()
                total += loss.item()
    finally:
        network.eval()
    return total


def _rows(request: Request) -> list[Row]:
    starts = np.cumsum([0, *map(len, request.docs)])
    return [Row(s.doc, s.words, starts[s.doc] + s.tokens, s.gaps) for s in request.segments]


def _with_features(shim: NetworkShim, row: Row, histories: Sequence[History]) -> Row:
    if shim.featurizer is None:
        return row
    features = shim.featurizer(row.words, histories[row.doc], shim.network.training)
    return row._replace(features=features)


def batches(
    shim: NetworkShim, request: Request, rows: list[Row], contextual: torch.Tensor
) -> Iterator[tuple[list[int], Inputs]]:
    """Gives the rows as padded batches, with their indices."""
    lengths = [len(row.words) for row in rows]
    feature_width = 0 if shim.featurizer is None else shim.featurizer.width
    for indices in by_length(lengths, request.batch_tokens, spare_rows=3):
        positions = np.zeros((len(indices), lengths[indices[0]]), dtype=np.int64)
        features = np.zeros((*positions.shape, feature_width), dtype=np.float32)
        gaps = np.full(positions.shape, SPACE)
        for batch_row, index in enumerate(indices):
            # What stands before a segment is not known in training, so none is shown.
            gaps[batch_row, 1 : lengths[index]] = rows[index].gaps[1:]
            positions[batch_row, : lengths[index]] = rows[index].positions
            if feature_width:
                features[batch_row, : lengths[index]] = rows[index].features
        if contextual.shape[2]:
            padded = contextual[torch.from_numpy(positions).to(shim.device)]
        else:
            padded = contextual.new_zeros(*positions.shape, 1, 0)
        if shim.embedder:
            texts = [rows[index].words for index in indices]
            words = _embed(shim, texts, request.docs[0].vocab)
        else:
            words = padded[:, :, 0, :0]
        inputs = Inputs(
            lengths=torch.from_numpy(np.array([lengths[i] for i in indices], np.int64)),
            words=words,
            contextual=padded,
            gaps=torch.from_numpy(gaps).to(shim.device),
            features=torch.from_numpy(features).to(shim.device),
        )
        yield indices, inputs


def _embed(shim: NetworkShim, segments: list[list[str]], vocab: Vocab) -> torch.Tensor:
    """Gives (batch, tokens, width) vectors, with each word type's vector computed once."""
    embedder, module, device = shim.embedder, shim.network.embed, shim.device
    assert embedder is not None and module is not None
    embedder.check_vectors(vocab)
    words = list(
        chain(*map(embedder.augment, segments) if shim.network.training else segments)
    )
    rows = dict(zip(dict.fromkeys(words), count()))
    arrays = embedder.features(list(rows), vocab)
    vectors = module(*(torch.from_numpy(array).to(device) for array in arrays))
    lengths = np.fromiter(map(len, segments), np.int64)[:, None]
    types = np.zeros((len(segments), lengths.max()), dtype=np.int64)
    types[np.arange(types.shape[1]) < lengths] = list(map(rows.__getitem__, words))
    return module.spread(vectors, torch.from_numpy(types).to(device))
