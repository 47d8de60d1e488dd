"""The network, which ranks a mention's candidates coarsely, and then the best of them finely.

The same lines run on numpy's arrays for prediction, and on torch's tensors for training.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.request import STATE_SCALE
from .candidates import Candidates, Drafts, candidates, far_candidates
from .confidence import DEFAULT_WEIGHTS
from .features import (
    COARSE_FEATURES,
    FINE_FEATURES,
    FLAGS,
    MENTION_FEATURES,
    DraftedPairs,
    Pairs,
)
from .mentions import Ints, Mentions

NEVER = -1e4  # the score of a link that cannot be
# To be ranked finely, a candidate needs this probability, and this share of the best one's.
_PLAUSIBLE, _SHARE_OF_THE_BEST = 0.025, 0.15
_UNLIKELY = np.float32(-3)  # where the scores start, as most links are wrong
_AT_ONCE = 512  # mentions, so that no table grows with the square of a document
_FEW = 64  # mentions, which take less time to project than to sort
_LIKENESS = 32  # the width in which two mentions are compared


def new_weights(state_width: int, width: int) -> dict[str, NDArray[np.float32]]:
    def normal(rows: int, columns: int, deviation: float = 0.0) -> NDArray[np.float32]:
        return np.random.normal(0, deviation or rows**-0.5, (rows, columns)).astype("f")

    return {
        "states": normal(3 * state_width, width),
        "mention_features": normal(MENTION_FEATURES.size, width, 0.1),
        **{name: normal(width, _LIKENESS, 0.5 * width**-0.5) for name in ("u", "v")},
        **{name: normal(1, _LIKENESS, 0.2) for name in ("u_bias", "v_bias")},
        "coarse_features": normal(COARSE_FEATURES.size, 1, 0.01),
        "as_mention": normal(width, width + 2 * _LIKENESS),
        "as_antecedent": normal(width, width + 2 * _LIKENESS),
        "pair_features": normal(FINE_FEATURES.size, width, 0.05),
        "flags": normal(len(FLAGS), width),
        "likeness": normal(2 * _LIKENESS, width),
        "hidden": normal(width, width // 2),
        "output": normal(width // 2, 1, 0.02),
        "calibration": DEFAULT_WEIGHTS.copy(),
    }


class Ranking(NamedTuple):
    """The scores of the candidates of a run of mentions. To start a new chain has the score 0."""

    # The plausible pairs, and their fine scores.
    mentions: Ints
    antecedents: Ints
    fine: Any
    first: "FirstRanking | None"  # only in training, as it takes most of the memory


class FirstRanking(NamedTuple):
    """The coarse scores of all the candidates of a run of mentions."""

    candidates: Candidates
    scores: Any  # (mentions, candidates)
    plausible: tuple[Ints, Ints]  # the places of the plausible pairs in that table


def _as_it_is(values: Any) -> Any:
    return values


@dataclass(frozen=True)
class Ranker:
    """The network's weights, with the few functions in which numpy and torch differ."""

    weights: dict[str, Any]
    wrap: Callable[[NDArray[Any]], Any] = _as_it_is  # from numpy
    unwrap: Callable[[Any], NDArray[Any]] = _as_it_is
    join: Callable[[list[Any]], Any] = np.concatenate
    relu: Callable[[Any], Any] = partial(np.maximum, np.float32(0))
    take: Callable[[Any, Any], Any] = lambda table, rows: table.take(rows, axis=0)
    drop: Callable[[Any], Any] = _as_it_is
    is_training: bool = False

    def __call__(self, m: Mentions) -> Iterator[Ranking]:
        """In prediction, a batch without a plausible pair gets no ranking at all."""
        runs = [(first, first + _AT_ONCE) for first in range(0, len(m), _AT_ONCE)]
        own, far = MENTION_FEATURES.rows(m, (len(m),)), far_candidates(m)
        vectors = self.join(
            [self._vectors(m.states_of(a, b), own[:, a:b]) for a, b in runs]
        )
        u, v = (vectors @ self.weights[k] + self.weights[f"{k}_bias"] for k in "uv")
        parents, kept = [], []
        for first, after in runs:
            found = candidates(m, far, first, after)
            pairs = Pairs(m, found.mentions[:, None], found.antecedents)
            coarse = self._coarse(
                u, v, found, COARSE_FEATURES.rows(pairs, found.is_real.shape)
            )
            odds = np.exp(np.minimum(self.unwrap(coarse), 50))
            best = np.arange(len(odds)), odds.argmax(axis=1)
            total = 1 + odds.sum(axis=1)
            parents.append(np.where(total > 2, found.antecedents[best], found.mentions))
            least = np.maximum(_PLAUSIBLE * total, _SHARE_OF_THE_BEST * odds[best])
            rows, columns = places = (odds > least[:, None]).nonzero()
            if len(rows) or self.is_training:
                whole = (
                    FirstRanking(found, coarse, (rows, columns))
                    if self.is_training
                    else None
                )
                scores = coarse[self.wrap(rows), self.wrap(columns)]
                ranking = Ranking(
                    found.mentions[rows], found.antecedents[places], scores, whole
                )
                kept.append((ranking, odds[places] / total[rows]))
        if not kept:
            return
        drafts = Drafts.of(m, np.concatenate(parents))
        for (i, j, scores, whole), probability in kept:
            pairs = DraftedPairs(m, i, j, drafts, probability)
            features = FINE_FEATURES.rows(pairs, i.shape)
            flags = np.array([is_so(pairs) for is_so in FLAGS.values()], np.float32).T
            fine = self._fine(vectors, i, j, pairs.chain.name, features, flags)
            yield Ranking(i, j, fine + scores, whole)

    def _at(self, table: Any, rows: Ints) -> Any:
        return self.take(table, self.wrap(rows))

    def _sum(self, name: str, features: Ints) -> Any:
        """Gives the sum of a table's rows, one for each feature."""
        return self._at(self.weights[name], features).sum(0)

    def _vectors(self, states: NDArray[np.int8], features: Ints) -> Any:
        hidden = self.drop(self.wrap(states.astype(np.float32))) @ self.weights["states"]
        hidden = self.drop(self.relu(hidden) * (2 / STATE_SCALE))
        return hidden + self._sum("mention_features", features)

    def _coarse(self, u: Any, v: Any, found: Candidates, features: Ints) -> Any:
        """score(i, j) = u(i)·v(j) + the weights of the pair's features"""
        scores = self._at(v, found.antecedents) @ self._at(u, found.mentions)[:, :, None]
        # Each of these weights has a large part to play, and is seldom met.
        scores = (scores + 8 * self._sum("coarse_features", features))[:, :, 0]
        return scores + self.wrap(np.where(found.is_real, _UNLIKELY, np.float32(NEVER)))

    def _fine(
        self,
        vectors: Any,
        i: Ints,
        j: Ints,
        named: Ints,
        features: Ints,
        flags: NDArray[Any],
    ) -> Any:
        """Gives the second ranking's scores. `named` stands for the chain of each `j`."""
        weights, width = self.weights, vectors.shape[1]
        own = self._projected(vectors, i, "as_mention")
        others = self._projected(vectors, np.concatenate([j, named]), "as_antecedent")
        other, chain = others[: len(j)], others[len(j) :]
        middle = width + _LIKENESS
        hidden = own[:, :width] + other[:, :width] + self.wrap(flags) @ weights["flags"]
        hidden += (own[:, width:middle] * other[:, width:middle]) @ weights["likeness"][
            :_LIKENESS
        ]
        hidden += (own[:, middle:] * chain[:, middle:]) @ weights["likeness"][_LIKENESS:]
        hidden += self._sum("pair_features", features)
        return (self.relu(self.relu(hidden) @ weights["hidden"]) @ weights["output"])[:, 0]

    def _projected(self, vectors: Any, mentions: Ints, name: str) -> Any:
        """Each mention is projected once, however many pairs it is in, unless they are few."""
        if len(mentions) <= _FEW:
            return self._at(vectors, mentions) @ self.weights[name]
        distinct, places = np.unique(mentions, return_inverse=True)
        return self._at(self._at(vectors, distinct) @ self.weights[name], places)
