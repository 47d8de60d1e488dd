"""A span's score, kind and head, as `span._` gives them.

No one place in a Doc survives all that users do with it. So each span's details are kept in
two: `doc.user_data`, which outlives the span's group, and the group's `attrs`, which a
DocBin keeps by default. Both are looked up by the span's characters, never by its position.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.strings import get_string_id
from spacy.tokens import Span, SpanGroup, Token

DETAILS = "mention_details"  # the stored extension: one entry for each label of an extent
# In a group's attrs, which span each of the scores, kinds and heads belongs to. A row has its
# first character, the one after its last, its label and its id. They are in reading order.
IDENTITIES = "mdrnn_spans"
OURS = "mdrnn_scored"  # marks the groups that our components wrote
EXTENSIONS = [f"span._.mention_{name}" for name in ("score", "kind", "head", "details")]


def details_key(start_char: int, end_char: int) -> Any:
    """spaCy's key for the extension's value in `doc.user_data`."""
    return "._.", DETAILS, start_char, end_char


def get_mention_score(span: Span) -> float | None:
    return _details(span).get("score")


def get_mention_kind(span: Span) -> str | None:
    return _details(span).get("kind")


def get_mention_head(span: Span) -> Token | None:
    if (offset := _details(span).get("head")) is None:
        return None
    return next(
        token for token in span if token.idx + len(token) > span.start_char + offset
    )


def _details(span: Span) -> dict[str, Any]:
    """Empty for a span that we did not predict."""
    stored = span.doc.user_data.get(details_key(span.start_char, span.end_char), ())
    for entries in (stored, _in_groups(span)):
        if alike := [entry for entry in entries if entry["label"] == span.label_]:
            # An id that the user has given the span does not hide its details.
            return next((entry for entry in alike if entry["id"] == span.id_), alike[0])
    return {}


def _in_groups(span: Span) -> Iterator[dict[str, Any]]:
    for group in span.doc.spans.values():
        if not group.attrs.get(OURS):
            continue
        starts = (known := identities(group))[:, 0]
        for row in range(
            *(find(starts, span.start_char) for find in (bisect_left, bisect_right))
        ):
            if known[row, 1:3].tolist() == [span.end_char, span.label]:
                yield _entry(group, row, span)


def group_details(group: SpanGroup) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """The characters and the details of each span that we wrote to a group."""
    doc = group.doc
    for row, (start, end, label, _) in enumerate(identities(group).tolist()):
        span = doc.char_span(start, end, label, alignment_mode="expand")
        assert span is not None
        yield start, end, _entry(group, row, span)


def _entry(group: SpanGroup, row: int, span: Span) -> dict[str, Any]:
    attrs = group.attrs
    kind, head, chain = (
        attrs[name][row] if name in attrs else None for name in ("kinds", "heads", "chains")
    )
    return {
        "label": span.label_,
        "id": group.name if attrs[IDENTITIES][row, 3] else "",
        "score": float(attrs["scores"][row]),
        "kind": kind,
        "head": head and span[min(head, len(span) - 1)].idx - span.start_char,
        "chain": chain,
    }


def identities(group: SpanGroup) -> NDArray[np.uint64]:
    """A group that an earlier release has written gets them on first use."""
    if IDENTITIES not in (attrs := group.attrs):
        rows = [
            (start, end, get_string_id(entry["label"]), get_string_id(entry["id"]))
            for start, end, entry in attrs.get("mdrnn_details", ())
        ]
        if not rows and len(attrs.get("scores", ())) == len(group):
            rows = [(span.start_char, span.end_char, span.label, span.id) for span in group]
        attrs[IDENTITIES] = np.array(rows, np.uint64).reshape(-1, 4)
    return attrs[IDENTITIES]


# Getters, because a stored extension has one value for all the labels of an extent.
Span.set_extension("mention_score", getter=get_mention_score, force=True)
Span.set_extension("mention_kind", getter=get_mention_kind, force=True)
Span.set_extension("mention_head", getter=get_mention_head, force=True)
Span.set_extension(DETAILS, default=None, force=True)
