"""MGEPN's anchors: at each token, one span of every length up to a limit."""

import numpy as np
from numpy.typing import NDArray


def anchors(tokens: int, max_length: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The first and the last token of each anchor, both (tokens, max_length).

    Every span of up to `max_length` tokens is exactly one anchor. Some leave the sentence.
    """
    k, r = np.arange(tokens)[:, None], np.arange(1, max_length + 1)
    return k - (r - 1) // 2, k + r // 2
