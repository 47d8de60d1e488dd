"""From an Example's gold to a target for each segment, counting what has no place."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Mapping

from spacy.training import Example

from ..spans.gold import Annotation
from ..spans.offsets import solid_offsets
from ..spans.records import KINDS, Labelled, Target
from ..spans.segments import Segment

MISALIGNED = "start or end inside a token, or hold only whitespace"
CUT = "cross a sentence boundary or the segmenter's max_length"


def make_targets(
    example: Example,
    gold: Annotation,
    segments: list[Segment],
    labels: Mapping[str, int],
    lost: Counter[str],
) -> list[Target]:
    """Gold that no segment can hold is added to `lost`, and its words become unknown."""
    source, offsets = solid_offsets(example.reference), solid_offsets(example.predicted)
    if source[-1] != offsets[-1]:
        raise ValueError(
            "The two sides of an Example differ in more than whitespace: "
            f"{example.predicted.text[:60]!r} and {example.reference.text[:60]!r}."
        )
    firsts = [segment.tokens[0] for segment in segments]
    lasts = [segment.tokens[-1] for segment in segments]
    covers = gold.covers
    covered = (
        None if covers is None else frozenset(labels[k] for k in covers if k in labels)
    )
    targets = [Target([], [], [], covered) for _ in segments]

    def place(start: int, end: int, label: int | None, kind: str | None) -> str | None:
        """Mark gold tokens in each segment that they touch. Says why if none holds them."""
        left, right = source[start], source[end]
        if left == right:
            return MISALIGNED
        # The predicted words that hold the first character and the last.
        first, last = bisect_right(offsets, left) - 1, bisect_left(offsets, right) - 1
        aligned = (offsets[first], offsets[last + 1]) == (left, right)
        held = False
        for index in range(bisect_left(lasts, first), bisect_right(firsts, last)):
            words = segments[index].tokens.searchsorted([first, last + 1]).tolist()
            if (
                label is not None
                and aligned
                and firsts[index] <= first <= last <= lasts[index]
            ):
                targets[index].spans.append(Labelled(words[0], words[1], label))
                if kind:
                    targets[index].kinds.append(
                        Labelled(words[0], words[1], KINDS.index(kind))
                    )
                held = True
            else:
                targets[index].unknown.append((words[0], words[1]))
        return None if held else CUT if aligned else MISALIGNED

    for start, end in gold.unknown:
        place(start, end, None, None)
    for span, kind in zip(gold.spans, gold.kinds, strict=True):
        if reason := place(span.start, span.end, labels[span.label_], kind):
            lost[reason] += 1
    return targets
