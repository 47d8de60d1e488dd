"""Writing scored spans to a Doc, and reading a span's score and kind back."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup

from ..spans.overlap import reading_order, select
from ..spans.records import Scored

# Marks the groups that are ours, and so hold their spans in reading order.
_OURS = "mdrnn_scored"


def write_group(
    doc: Doc, key: str, found: Sequence[Scored], labels: Sequence[str]
) -> list[Span]:
    """Replace `doc.spans[key]` with spans that are in reading order."""
    spans = [Span(doc, start, end, labels[label]) for start, end, label, *_ in found]
    # A Span does not know its group. Where another of ours holds the same span with a
    # score of its own, only an id can tell `mention_score` which one is meant.
    taken = {
        (span.start, span.end, span.label)
        for name, group in doc.spans.items()
        if name != key and group.attrs.get(_OURS)
        for span in group
        if not span.id
    }
    for span in spans if taken else ():
        if (span.start, span.end, span.label) in taken:
            span.id_ = key
    scores = np.array([span.score for span in found], dtype=np.float32)
    attrs = {"scores": scores, _OURS: True}
    if any(span.kind for span in found):
        attrs["kinds"] = [span.kind for span in found]
    doc.spans[key] = SpanGroup(doc, name=key, attrs=attrs, spans=spans)
    return spans


def write_ents(
    doc: Doc, ranked: list[Span], overwrite: bool | list[str], *, is_flat: bool
) -> None:
    """Add spans to `doc.ents`, best first, where no kept entity is in the way."""
    earlier = [] if overwrite is True else list(doc.ents)
    kept = [ent for ent in earlier if ent.label_ not in (overwrite or ())]  # type: ignore[operator]
    ents = ranked if is_flat and not kept else select([*kept, *ranked], "flat")
    doc.set_ents(ents, default="outside")


def get_mention_score(span: Span) -> float | None:
    score = _look_up(span, "scores")
    return None if score is None else float(score)


def get_mention_kind(span: Span) -> str | None:
    return _look_up(span, "kinds")


def _look_up(span: Span, attr: str) -> Any:
    """None for a span that we did not predict, or whose group has lost these values."""
    for group in span.doc.spans.values():
        values = group.attrs.get(attr, ())
        if not group.attrs.get(_OURS) or len(values) != len(group):
            continue
        extent = reading_order(span)
        index = bisect_left(group, extent, key=reading_order)
        while index < len(group) and reading_order(group[index]) == extent:
            if (group[index].label, group[index].id) == (span.label, span.id):
                return values[index]
            index += 1
    return None


# Getters, because a stored extension has one value for all the labels of an extent.
Span.set_extension("mention_score", getter=get_mention_score, force=True)
Span.set_extension("mention_kind", getter=get_mention_kind, force=True)
