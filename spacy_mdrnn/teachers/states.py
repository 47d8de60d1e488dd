"""A transformer's state of each word, and its reduction to principal components."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc
from spacy.training.batchers import minibatch_by_words
from torch import Tensor

from ..annotations.tokens import TokenTable
from ..spans.records import Scored
from ..text.segmenter.passages import find_passages
from .readings import Reading

STUDENTS_WIDTH = 256  # A student learns so many of the largest components.
SENTENCES = 4  # that a transformer reads at once
_WORDS_AT_ONCE = 8000


class Encoded(NamedTuple):
    """A transformer's answer for the tokens of some Docs, end to end. Whitespace has zeros."""

    upper: Tensor  # (tokens, width), the mean of the upper half of the layers
    last: Tensor  # (tokens, width), the last layer
    spans: list[Scored]  # of a tagger


def encode(
    transformer: Any, docs: list[Doc], *, as_shown: bool, sentences: int = SENTENCES
) -> Encoded:
    """Run a `TransformerShim` over the Docs. With `as_shown`, it reads past markup."""
    model, spans = transformer.transformer, []
    shape = sum(map(len, docs)), model.config.hidden_size
    upper = torch.zeros(shape, dtype=torch.float32)
    last = torch.zeros(shape, dtype=torch.float32, device=model.device)
    passages = sorted(
        find_passages(docs, sentences, as_shown=as_shown), key=lambda p: len(p.words)
    )
    for batch in minibatch_by_words(
        passages, _WORDS_AT_ONCE, get_length=lambda p: len(p.words)
    ):
        tags: list[Tensor] | None = [] if hasattr(transformer, "spans") else None
        with torch.no_grad():
            vectors = transformer.word_vectors(
                batch, all_layers=True, in_training=False, tags=tags
            )
        for passage, logits in zip(batch, tags or (), strict=False):
            spans += transformer.spans(passage, logits)
        for passage, layers in zip(batch, vectors, strict=True):
            positions = torch.from_numpy(passage.positions)
            upper[positions] = layers[:, layers.shape[1] // 2 :].mean(dim=1).cpu()
            last[positions.to(model.device)] = layers[:, -1]
    return Encoded(upper, last, spans)


def with_states(
    readings: list[Reading], docs: list[Doc], states: Tensor
) -> Iterator[Reading]:
    """Gives each reading the states of its Doc's words, out of those of all the tokens."""
    tokens, rows = TokenTable(docs, [IDX, LENGTH]), states.numpy()
    for reading, (first, end) in zip(readings, pairwise(tokens.firsts), strict=True):
        words = first + np.flatnonzero(rows[first:end].any(axis=1))
        yield reading._replace(
            starts=tokens[IDX][words].astype(np.int32), states=rows[words]
        )


class Reduction(NamedTuple):
    """The projection of states onto their principal components, with the largest last."""

    mean: NDArray[np.float32]  # (width,)
    axes: NDArray[np.float32]  # (width, components)

    @classmethod
    def fit(cls, sample: NDArray[np.float32]) -> "Reduction":
        states = torch.from_numpy(sample)
        mean, deviation = states.mean(dim=0), states.std(dim=0).nan_to_num().clamp(min=1e-6)
        standard = (states - mean) / deviation
        variances, axes = torch.linalg.eigh(standard.T @ standard / len(states))
        variances = variances.clamp(min=1e-3)
        # Half way to equal variances, so that the first few components do not rule the loss.
        axes = axes / variances**0.25 / variances[-STUDENTS_WIDTH:].sqrt().mean().sqrt()
        return cls(mean.numpy(), (axes / deviation[:, None]).contiguous().numpy())

    def apply(self, reading: Reading, width: int | None) -> Reading:
        """Gives the reading with so many components of each state, or with all for None."""
        assert reading.states is not None
        axes = self.axes[:, -width:] if width else self.axes
        return reading._replace(
            states=((reading.states - self.mean) @ axes).astype(np.float16)
        )
