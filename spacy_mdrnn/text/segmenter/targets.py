"""From an Example's gold to a target for each segment, with what has no place in any."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from itertools import pairwise

from spacy.tokens import Span

from ...annotations.gold import Annotation
from ...annotations.offsets import TokenMap
from ...spans.records import KINDS, InSegment, Labelled, Scored, Target
from .segments import Segment

# Why a gold span cannot be learned.
MISALIGNED = "start or end inside a token, or hold only whitespace"
CUT = "cross a sentence boundary or a line end that the segmenter cuts at"
TOO_LONG = "do not fit in a window of the segmenter's max_length"

_SURE, _UNSURE = 0.5, 0.2  # a prediction between these scores is neither gold nor negative

Lost = list[tuple[Span, str]]


def make_targets(
    gold: Annotation,
    token_map: TokenMap,
    segments: list[Segment],
    labels: Mapping[str, int],
) -> tuple[list[Target], Lost]:
    """The words of a gold span that no segment can hold become unknown."""
    firsts = [segment.tokens.item(0) for segment in segments]
    lasts = [segment.end - 1 for segment in segments]
    # The segments of asides follow the others, so there may be two runs in reading order.
    turns = [
        index
        for index in range(1, len(firsts))
        if lasts[index] < lasts[index - 1] or firsts[index] < firsts[index - 1]
    ]
    runs = list(pairwise([0, *turns, len(segments)]))
    covers = gold.covers
    covered = (
        None if covers is None else frozenset(labels[k] for k in covers if k in labels)
    )
    heads: list[list[Labelled]] = [[] for _ in segments]
    targets = [Target([], [], [], covered, segment_heads) for segment_heads in heads]

    def parts(start: int, end: int) -> list[tuple[int, ...]]:
        """Gives each segment that gold tokens touch, with the words that they have there."""
        first, after = token_map(start, end)
        return [
            (index, *segments[index].tokens.searchsorted([first, after]).tolist())
            for run in runs
            for index in range(
                bisect_left(lasts, first, *run), bisect_right(firsts, after - 1, *run)
            )
        ]

    for start, end in gold.unknown:
        for index, left, right in parts(start, end):
            targets[index].unknown.append((left, right))
    lost: Lost = []
    for span, kind, head in zip(gold.spans, gold.kinds, gold.heads, strict=True):
        first, after = token_map(span.start, span.end)
        is_exact, is_held = token_map.is_exact(span.start, span.end), False
        touched = parts(span.start, span.end)
        for index, left, right in touched:
            target = targets[index]
            if not (is_exact and firsts[index] <= first and after - 1 <= lasts[index]):
                target.unknown.append((left, right))
            elif left < right:
                is_held = True
                target.spans.append(Labelled(left, right, labels[span.label_]))
                if kind:
                    target.kinds.append(Labelled(left, right, KINDS.index(kind)))
                if head is not None:
                    # Of a head that the pipeline has split, the last piece counts.
                    token = token_map(span.start + head, span.start + head + 1)[1] - 1
                    word = int(segments[index].tokens.searchsorted(token))
                    heads[index].append(
                        Labelled(left, right, min(max(word, left), right - 1))
                    )
        if not is_held:
            in_windows = len(touched) > 1 and firsts[touched[1][0]] <= lasts[touched[0][0]]
            reason = TOO_LONG if in_windows else CUT
            lost.append((span, reason if is_exact and touched else MISALIGNED))
    return targets, lost


def targets_from_predictions(found: list[InSegment], labels: int) -> list[Target]:
    """Gives each segment's sure spans as gold for the first `labels` labels."""
    covered = frozenset(range(labels))
    return [as_target(spans, _SURE, _UNSURE)._replace(covered=covered) for spans in found]


def as_target(predicted: InSegment, sure: float, unsure: float) -> Target:
    """Gives a segment's predictions as gold. Those between the two scores are unknown."""

    def layer(spans: list[Scored]) -> Target:
        taken = [span for span in spans if span.score >= sure]
        return Target(
            spans=[Labelled(*span[:3]) for span in taken],
            unknown=[span[:2] for span in spans if unsure <= span.score < sure],
            kinds=[Labelled(*s[:2], KINDS.index(s.kind)) for s in taken if s.kind],
            heads=[Labelled(*s[:2], s.head) for s in taken if s.head is not None],
        )

    return layer(predicted.mentions)._replace(names=layer(predicted.names))
