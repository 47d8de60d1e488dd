"""A span's score, kind and head, as `span._` gives them.

No one place in a Doc survives all that users do with it. So each span's details are kept in
two: `doc.user_data`, which outlives the span's group, and the group's `attrs`, which a
DocBin keeps by default. Both are looked up by the span's characters, never by its position.
"""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import takewhile
from operator import itemgetter
from typing import Any

from spacy.tokens import Span, Token

from .overlap import reading_order

DETAILS = "mention_details"  # the stored extension: one entry for each label of an extent
GROUP_DETAILS = "mdrnn_details"  # each entry after its start and end, in reading order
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
        if GROUP_DETAILS in group.attrs:
            listed = group.attrs[GROUP_DETAILS]
            first = bisect_left(listed, span.start_char, key=itemgetter(0))
            later = map(listed.__getitem__, range(first, len(listed)))
            for _, end, entry in takewhile(lambda row: row[0] == span.start_char, later):
                if end == span.end_char:
                    yield entry
        elif group.attrs.get(OURS) and len(group.attrs.get("scores", ())) == len(group):
            # Version 0.1.0 wrote no details, but only a value for each position.
            extent, kinds = reading_order(span), group.attrs.get("kinds")
            index = bisect_left(group, extent, key=reading_order)
            while index < len(group) and reading_order(other := group[index]) == extent:
                yield {
                    "label": other.label_,
                    "id": other.id_,
                    "score": float(group.attrs["scores"][index]),
                    "kind": kinds and kinds[index],
                }
                index += 1


# Getters, because a stored extension has one value for all the labels of an extent.
Span.set_extension("mention_score", getter=get_mention_score, force=True)
Span.set_extension("mention_kind", getter=get_mention_kind, force=True)
Span.set_extension("mention_head", getter=get_mention_head, force=True)
Span.set_extension(DETAILS, default=None, force=True)
