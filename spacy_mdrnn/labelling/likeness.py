"""Which words are like those that a source has matched.

No word is known to be a negative. So each label's words are told from all the others, most of
which are negatives, and a word is judged by how its score compares with the scores that the
matched words get when they are left out.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

RIDGE = 1.0
# A word is taken if it scores over this share of the matched words, and is in doubt from the
# second share on.
SURE, DOUBTFUL = 0.25, 0.03
ROUNDS = 2
# A few odd matches must not put a large part of the vocabulary in doubt.
_LEAST_SURE, _LEAST_DOUBTFUL = 3.0, 2.0  # in standard deviations of all the words' scores


class Verdicts(NamedTuple):
    """Each array has a value for each word."""

    scores: NDArray[np.float64]
    is_sure: NDArray[np.bool_]
    is_doubtful: NDArray[np.bool_]  # or sure


class Likeness:
    """Ridge regression, in which leaving a word out costs nothing."""

    def __init__(self, features: NDArray[Any]) -> None:
        """Take (words, width) features, with a variance of about 1 in each column."""
        self._features = features - features.mean(axis=0)
        gram = self._features.T @ self._features
        gram[np.diag_indices_from(gram)] += RIDGE * len(features)
        self._solver = np.linalg.solve(gram, self._features.T)  # (width, words)
        self._leverage = np.einsum("wd,dw->w", self._features, self._solver)

    def judge(self, is_matched: NDArray[np.bool_]) -> Verdicts:
        is_sure = is_matched
        for _ in range(ROUNDS):
            # The words that the last round took are no longer counted among the others.
            scores = self._scores_when_left_out(is_sure.astype(np.float64))
            # A few matched words do not show the whole range of their kind.
            allowance = 1 - 1 / is_matched.sum()
            sure, doubtful = allowance * np.quantile(scores[is_matched], [SURE, DOUBTFUL])
            is_sure = is_matched | (scores >= max(sure, _LEAST_SURE))
        return Verdicts(
            scores, is_sure, is_sure | (scores >= max(doubtful, _LEAST_DOUBTFUL))
        )

    def _scores_when_left_out(self, wanted: NDArray[np.float64]) -> NDArray[np.float64]:
        wanted = wanted - wanted.mean()
        fitted = self._features @ (self._solver @ wanted)
        scores = (fitted - self._leverage * wanted) / (1 - self._leverage)
        return scores / (scores.std() or 1)
