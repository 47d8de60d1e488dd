"""Writing what a component has found to a Doc."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE, SENT_START
from spacy.tokens import Doc, Span, SpanGroup

from ..spans.extensions import DETAILS, GROUP_DETAILS, OURS, details_key
from ..spans.overlap import select
from ..spans.records import Scored

_BEGINS = 3  # spaCy's ENT_IOB. Without a type, it marks a token that is blocked.


def write_group(
    doc: Doc, key: str, found: Sequence[Scored], labels: Sequence[str]
) -> list[Span]:
    """Replace `doc.spans[key]` with spans that are in reading order."""
    if user_data := doc.user_data:
        _forget_details(doc, key)
    # A Span does not know its group. Where another of ours holds the same span with a
    # score of its own, only an id can tell `mention_score` which one is meant.
    taken = {
        (span.start, span.end, span.label_)
        for name in doc.spans
        if name != key and doc.spans[name].attrs.get(OURS)
        for span in doc.spans[name]
        if not span.id
    }
    scores = np.array([span.score for span in found], dtype=np.float32)
    spans, listed, kinds, heads = [], [], [], []
    for (start, end, index, _, kind, head), score in zip(
        found, scores.tolist(), strict=True
    ):
        label = labels[index]
        span_id = key if taken and (start, end, label) in taken else ""
        span = Span(doc, start, end, label)
        if span_id:
            span.id_ = span_id
        left, right = span.start_char, span.end_char
        details = {
            "label": label,
            "score": score,
            "kind": kind,
            "head": None if head is None else doc[head].idx - left,
            "group": key,
            "id": span_id,
        }
        user_data.setdefault(details_key(left, right), []).append(details)
        spans.append(span)
        listed.append((left, right, details))
        kinds.append(kind)
        heads.append(None if head is None else head - start)
    attrs = {"scores": scores, OURS: True, GROUP_DETAILS: listed}
    for name, values in (("kinds", kinds), ("heads", heads)):
        if values.count(None) < len(values):
            attrs[name] = values
    doc.spans[key] = SpanGroup(doc, name=key, attrs=attrs, spans=spans)
    return spans


def _forget_details(doc: Doc, group: str) -> None:
    """Those of an earlier run. Serialising has turned the lists into tuples."""
    for key in [k for k in doc.user_data if isinstance(k, tuple) and k[1:2] == (DETAILS,)]:
        if kept := [entry for entry in doc.user_data.pop(key) if entry["group"] != group]:
            doc.user_data[key] = kept


def write_ents(
    doc: Doc, ranked: list[Span], overwrite: bool | list[str], *, is_flat: bool
) -> list[Span]:
    """Add spans to `doc.ents`, best first, where no blocked token or kept entity is.

    Gives the spans that an earlier entity with other tokens or another label kept out.
    """
    wanted = ranked if is_flat else select(ranked, "flat")
    if not doc.has_annotation(ENT_IOB):
        doc.set_ents(wanted, default="outside")
        return []
    tags, types = doc.to_array([ENT_IOB, ENT_TYPE]).T
    blocked = [doc[i : i + 1] for i in ((tags == _BEGINS) & (types == 0)).nonzero()[0]]
    earlier = [] if overwrite is True else list(doc.ents)
    kept = [ent for ent in earlier if ent.label_ not in (overwrite or ())]  # type: ignore[operator]
    ents = [span for span in select([*blocked, *kept, *ranked], "flat") if span.label]
    doc.set_ents(ents, blocked=blocked, default="outside")
    written = {(ent.start, ent.end, ent.label) for ent in ents}
    covered = {index for ent in kept for index in range(ent.start, ent.end)}
    return [
        span
        for span in wanted
        if (span.start, span.end, span.label) not in written
        and not covered.isdisjoint(range(span.start, span.end))
    ]


def write_sentences(doc: Doc, starts: list[int], mentions: Iterable[Span]) -> None:
    """`starts` are tokens. No sentence ends inside a mention, and a parser's stay."""
    if not len(doc) or doc.has_annotation("DEP"):
        return
    marks: Any = np.full(len(doc), -1, np.int64)
    marks[[0, *starts]] = 1
    for span in mentions:
        marks[span.start + 1 : span.end] = -1
    doc.from_array([SENT_START], marks.view(np.uint64))
