"""The input of both components' Thinc model."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from ..spans.records import Target
from ..text.segmenter.segments import Segment
from .binary_features import History

Backend = Literal["auto", "engine", "torch"]
STATE_SCALE = 48  # as in the kernel. Two LSTM layers give states from -2 to 2.


class Encoded(NamedTuple):
    """What the network has made of some tokens, beside their spans."""

    # (tokens, width): each word's state times STATE_SCALE, in the row of its first token.
    states: NDArray[np.int8]
    opens_sentence: NDArray[np.bool_]  # (tokens,), as the segmenter has cut them


@dataclass(kw_only=True)
class Request:
    """The model answers with a loss in training, and else with the Docs' spans."""

    docs: list[Doc]
    segments: Sequence[Segment] = ()  # for torch
    backend: Backend = "auto"
    batch_tokens: int = 4096  # the most that torch reads at once, padding included
    gold: Sequence[Target] = ()  # in training, one for each segment
    histories: Sequence[History] = ()  # in training, one for each Doc
    with_proposals: bool = False  # give the untyped candidates too
    with_runners_up: bool = False  # and each extent's less likely labels
    # Spans under this may be left out. Not so bare names, nor, with runners-up, a span
    # without a word in lower case: agreement weighs those, and a threshold must not sway it.
    least_score: float = 0.0
    # A second search for bare names adds this to the log odds of each word inside one. What
    # it finds beside the first search's names is added to them.
    names_bonus: float = 0.0
    # For a linker, the model fills this in for all the Docs.
    encoded: Encoded | None = None
