"""The BILUO tags that the networks learn, and the best legal path through them.

Tag 0 is O. Label `k` has the tags `1 + 4k` to `4 + 4k`, in the order B, I, L, U, so a
new label only appends tags.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

_B, _I, _L, _U = 1, 2, 3, 4


def count_tags(n_labels: int) -> int:
    return 1 + 4 * n_labels


def span_tags(length: int, label: int) -> list[int]:
    parts = [_U] if length == 1 else [_B, *[_I] * (length - 2), _L]
    return [4 * label + part for part in parts]


def best_spans(
    log_probs: NDArray[np.float32], lengths: Iterable[int]
) -> list[tuple[int, int, int, int]]:
    """Viterbi over legal transitions. Gives each span's (row, start, end, label).

    `log_probs` is (batch, tokens, tags). A path either stands between spans or has one
    label open, so a step costs as many operations as there are labels, not their square.
    """
    batch, steps, _ = log_probs.shape
    rows = np.arange(batch)
    # Scores relative to O, which then adds nothing, and which all padding must take.
    gains = (log_probs[:, :, 1:] - log_probs[:, :, :1]).reshape(batch, steps, -1, 4)
    gains[np.arange(steps) >= np.fromiter(lengths, int)[:, None]] = -np.inf
    begin, inside, last, unit = gains.transpose(3, 1, 0, 2)  # (tokens, batch, labels)

    closed = np.zeros((batch, 1))
    opened = np.full(begin.shape[1:], -np.inf)
    opened_at = np.zeros(begin.shape[1:], dtype=int)
    # The span that the best closed path ends at each token; label -1 where it takes O.
    end_label = np.empty((steps, batch), dtype=int)
    end_start = np.empty((steps, batch), dtype=int)
    for t in range(steps):
        as_unit, as_last = closed + unit[t], opened + last[t]
        ending = np.maximum(as_unit, as_last)
        label = ending.argmax(axis=1)
        best = ending[rows, label]
        end_label[t] = np.where(best > closed[:, 0], label, -1)
        end_start[t] = np.where(as_unit[rows, label] == best, t, opened_at[rows, label])
        as_begin, as_inside = closed + begin[t], opened + inside[t]
        opened_at[as_begin >= as_inside] = t
        opened = np.maximum(as_begin, as_inside)
        closed = np.maximum(closed, best[:, None])

    spans = []
    limit = [steps] * batch
    for t, row in np.argwhere(end_label >= 0)[::-1].tolist():
        if t < limit[row]:
            limit[row] = int(end_start[t, row])
            spans.append((row, limit[row], t + 1, int(end_label[t, row])))
    return spans
