"""The BIO2 tags of the recurrent paper's models.

Tag 0 is O. Label `k` has the tags `1 + 2k` (B) and `2 + 2k` (I), so a new label only
appends tags.
"""

from collections.abc import Sequence

from .records import Scored


def count_tags(n_labels: int) -> int:
    return 1 + 2 * n_labels


def span_tags(length: int, label: int) -> list[int]:
    return [1 + 2 * label, *[2 + 2 * label] * (length - 1)]


def read_spans(tags: Sequence[int], probabilities: Sequence[float]) -> list[Scored]:
    """A stray I opens a span. A span's score is that of its least certain tag."""
    spans: list[Scored] = []
    for index, (tag, score) in enumerate(zip(tags, probabilities, strict=True)):
        if not tag:
            continue
        label, inside = divmod(tag - 1, 2)
        start = index
        if inside and spans and (spans[-1].end, spans[-1].label) == (index, label):
            opened = spans.pop()
            start, score = opened.start, min(opened.score, score)
        spans.append(Scored(start, index + 1, label, score))
    return spans
