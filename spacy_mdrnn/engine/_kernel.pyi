"""The kernel in C. Every array has two axes and is C-contiguous, or a ValueError is raised."""

import numpy as np
from numpy.typing import NDArray

def instruction_sets() -> list[str]:
    """Those that this processor has, the fastest first."""

def load(arrays: dict[str, NDArray[np.float32]], instruction_set: str, /) -> object:
    """Gives a network with a quantised copy of the arrays, which weights.py names."""

def embed(
    network: object,
    spellings: list[str],
    rows: NDArray[np.int64],
    casings: NDArray[np.float32],
    found: NDArray[np.bool_],
    vectors: NDArray[np.float32],
    gates: NDArray[np.int16],
    /,
) -> None:
    """Computes all that depends on a word type alone.

    spellings, rows, casings, found: The fields of `WordTypes`.
    vectors: Gets the (types, width) results of `WordEmbed`.
    gates: Gets their (types, 8 * hidden_width) share of the first LSTM's gates.
    """

def predict(
    network: object,
    vectors: NDArray[np.float32],
    gates: NDArray[np.int16],
    words: NDArray[np.int64],
    segments: NDArray[np.int64],
    min_probability: float,
    least_score: float,
    names_bonus: float,
    with_proposals: bool,
    with_runners_up: bool,
    states: NDArray[np.int8] | None,
    /,
) -> tuple[bytes, bytes, bytes]:
    """Gives the mentions, the bare names and the proposals, as `spans.table.SPAN` lays them out.

    vectors, gates: From `embed`.
    words: (4, words): each word's row in `vectors`, the gap before it, 1 if it is in
        lower case, and its row in `states`.
    segments: (segments, 4), as `find_windows` gives them.
    states: Gets the encoder's states, as `Encoded` has them.
    """
