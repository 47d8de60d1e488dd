"""A teacher of links: a wide ranker that reads a transformer's states beside the proposer's."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX
from thinc.api import Adam

from ..linking.candidates import Drafts
from ..linking.learning import MENTIONS_IN_A_STEP, loss_and_gradients
from ..linking.mentions import Ints, Mentions
from ..linking.ranker import Ranker, new_weights
from ..progress import progress
from .readings import Reading

_WIDTH, _DROPOUT, _LEARN_RATE, _WEIGHT_DECAY = 192, 0.4, 0.001, 0.1
_EPOCHS, _LEAST_STEPS, _WARM_UP, _TOKENS_IN_A_STEP = 3, 200, 100, 1100
_STATE_SCALE = 30  # It spreads the transformer's reduced states over the range of a byte.

Lesson = tuple[Mentions, Ints]  # the mentions of a Doc, and the gold chain of each


def with_teachers_states(m: Mentions, reading: Reading) -> Mentions:
    """Gives the mentions of one Doc, with each token's state in the transformer as well."""
    states = reading.states_at(m.tokens[IDX]).astype(np.float32) * _STATE_SCALE
    return replace(m, states=np.hstack([m.states, states.clip(-127, 127).astype(np.int8)]))


@dataclass(frozen=True)
class LinkTeacher:
    ranker: Ranker

    @classmethod
    def trained_on(cls, lessons: Sequence[Lesson]) -> "LinkTeacher":
        weights: dict[str, Any] = new_weights(lessons[0][0].states.shape[1], _WIDTH)
        tokens = sum(len(m.tokens) for m, _ in lessons)
        steps = max(_LEAST_STEPS, _EPOCHS * tokens // _TOKENS_IN_A_STEP)
        optimizer = Adam(_LEARN_RATE, L2=_WEIGHT_DECAY, beta2=0.98, use_averages=False)
        stream = _shuffled_again_and_again(lessons)
        for step in progress(range(steps), "Training the teacher", "steps"):
            share = min((step + 1) / _WARM_UP, (steps - step) / (steps - _WARM_UP))
            optimizer.learn_rate = _LEARN_RATE * share
            for name, gradient in _gradients(
                weights, stream, min(tokens, _TOKENS_IN_A_STEP)
            ).items():
                weights[name] = optimizer((0, name), weights[name], gradient)[0]
        return cls(Ranker(weights))

    def draw_chains(self, m: Mentions, count: int) -> list[Ints]:
        """Gives so many sets of chains, in each of which the links are drawn at random.

        Each link is drawn with its probability, so a student learns the teacher's doubt too.
        """
        rankings, drawn = list(self.ranker(m)), []
        for _ in range(count):
            # The best score after Gumbel noise is a draw from the softmax. A new chain has 0.
            parents, best = np.arange(len(m)), np.random.gumbel(size=len(m))
            for mentions, antecedents, scores, _first in rankings:
                noisy = scores + np.random.gumbel(size=len(scores))
                np.maximum.at(best, mentions, noisy)
                is_drawn = noisy == best[mentions]
                parents[mentions[is_drawn]] = antecedents[is_drawn]
            drawn.append(Drafts.of(m, parents).root)
        return drawn


def _shuffled_again_and_again(lessons: Sequence[Lesson]) -> Iterator[Lesson]:
    while True:
        yield from random.sample(lessons, len(lessons))


def _gradients(
    weights: dict[str, NDArray[Any]], stream: Iterator[Lesson], least_tokens: int
) -> dict[str, NDArray[Any]]:
    """Gives the gradients of one step, over the next lessons."""
    sums: dict[str, Any] = {}
    tokens = 0
    while tokens < least_tokens:
        m, chains = next(stream)
        tokens += len(m.tokens)
        for name, gradient in loss_and_gradients(weights, m, chains, _DROPOUT)[1].items():
            sums[name] = sums.get(name, 0) + gradient
    return {name: gradient / MENTIONS_IN_A_STEP for name, gradient in sums.items()}
