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
    logits: NDArray[np.float32], lengths: Iterable[int]
) -> list[tuple[int, int, int, int]]:
    """Gives each span's (row, start, end, label), from (batch, tokens, tags) logits.

    In most rows each word's likeliest tag makes a legal path, which is then the best.
    """
    sizes = np.fromiter(lengths, int)
    tags = np.zeros((len(sizes), logits.shape[1] + 1), int)  # and an O to end on
    tags[:, :-1] = logits.argmax(axis=2)
    tags[np.arange(tags.shape[1]) >= sizes[:, None]] = 0
    spans: list[tuple[int, int, int, int]] = []
    illegal = set()
    start, awaited = 0, -1  # the label of the span that is open
    for row, column in np.argwhere(tags).tolist():
        label, part = divmod(tags.item(row, column) - 1, 4)
        if part + 1 in (_B, _U):
            start = column
        elif label != awaited:
            illegal.add(row)
        if part + 1 in (_L, _U):
            spans.append((row, start, column + 1, label))
            awaited = -1
        else:
            awaited = label
            if tags.item(row, column + 1) - 4 * label not in (_I, _L):
                illegal.add(row)
                awaited = -1
    if not illegal:
        return spans
    rows = sorted(illegal)
    searched = _viterbi(logits[rows, : sizes[rows].max()], sizes[rows])
    return [span for span in spans if span[0] not in illegal] + [
        (rows[row], start, end, label) for row, start, end, label in searched
    ]


def _viterbi(
    logits: NDArray[np.float32], lengths: NDArray[np.int64]
) -> list[tuple[int, int, int, int]]:
    """A path either stands between spans or has one label open.

    So a step costs as many operations as there are labels, not their square.
    """
    batch, steps, _ = logits.shape
    rows = np.arange(batch)
    # Scores relative to O, which then adds nothing, and which all padding must take.
    gains = (logits[:, :, 1:] - logits[:, :, :1]).reshape(batch, steps, -1, 4)
    gains[np.arange(steps) >= lengths[:, None]] = -np.inf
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
