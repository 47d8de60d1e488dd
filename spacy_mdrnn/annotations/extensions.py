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
from spacy.attrs import ENT_ID
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span, SpanGroup, Token

from ..errors import InputError
from .retokenized import DETAILS, IDENTITIES, OURS, details_key, follow_tokens, is_stale

EXTENSIONS = [f"span._.mention_{name}" for name in ("score", "kind", "head", "details")]
# A default DocBin and then `Doc.from_docs` keep neither place. They do keep each token's
# entity id, so one token outside the entities has this id, to tell that something is lost.
WITNESS = "spacy-mdrnn"
WORD_BITS = 2**31 - 1  # of the hash of its first word, which an entry of details has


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
    """Gives the entry of a span's details. It is empty for a span that we did not predict."""
    if not len(span):
        return {}
    check_fresh(span)
    stored = span.doc.user_data.get(details_key(span.start_char, span.end_char), ())
    for entries in (stored, _in_groups(span)):
        if alike := [e for e in entries if e["label"] == span.label_ and fits(e, span)]:
            # An id that the user has given the span does not hide its details.
            return next((entry for entry in alike if entry["id"] == span.id_), alike[0])
    check_not_lost(span.doc)
    return {}


def check_fresh(span: Span) -> None:
    if len(span) and is_stale(span):
        follow_tokens(span.doc)
        raise InputError(
            "This span was made before the Doc's tokens were merged or split, so it now has "
            "other words. Take it from doc.spans again."
        )


def check_not_lost(doc: Doc) -> None:
    """Raise an error if we have annotated the Doc, and all its details are gone."""
    if (
        doc.spans
        and not any(group.attrs.get(OURS) for group in doc.spans.data.values())
        and not any(map(is_details_key, doc.user_data))
        and get_string_id(WITNESS) in doc.to_array(ENT_ID)
    ):
        raise InputError(
            "This Doc has lost its mentions' scores, kinds, heads and chains. A DocBin keeps "
            "them through Doc.from_docs, or in a group that you have replaced, only with "
            "store_user_data=True."
        )


def is_details_key(key: object) -> bool:
    return isinstance(key, tuple) and key[1:2] == (DETAILS,)


def fits(entry: dict[str, Any], span: Span) -> bool:
    """Whether the entry is about this span's words.

    `Span.as_doc` copies the entries of the whole Doc, and joining such Docs moves them
    onto other words.
    """
    if (word := entry.get("word")) is None or word == span[0].orth & WORD_BITS:
        return True
    text = span.text  # Its first token may have been merged or split since.
    return any(get_string_id(text[: n + 1]) & WORD_BITS == word for n in range(len(text)))


def our_groups(doc: Doc) -> list[SpanGroup]:
    """Gives the groups that our components have written, on the Doc's tokens of today."""
    keys = [key for key, group in doc.spans.data.items() if group.attrs.get(OURS)]
    if keys:
        follow_tokens(doc)
    return [doc.spans[key] for key in keys]


def _in_groups(span: Span) -> Iterator[dict[str, Any]]:
    for group in our_groups(span.doc):
        starts = (known := identities(group))[:, 0]
        for row in range(
            *(find(starts, span.start_char) for find in (bisect_left, bisect_right))
        ):
            if known[row, 1:3].tolist() == [span.end_char, span.label]:
                yield _entry(group, row, span)


def group_details(group: SpanGroup) -> Iterator[tuple[int, int, dict[str, Any]]]:
    """Gives the characters and the details of each span that we wrote to a group."""
    doc = group.doc
    for row, (start, end, label, _) in enumerate(identities(group).tolist()):
        if (span := doc.char_span(start, end, label)) is not None:
            yield start, end, _entry(group, row, span)


def _entry(group: SpanGroup, row: int, span: Span) -> dict[str, Any]:
    attrs = group.attrs
    kind, head, chain, link = (
        attrs[name][row] if name in attrs else None
        for name in ("kinds", "heads", "chains", "links")
    )
    return {
        "label": span.label_,
        "id": group.name if attrs[IDENTITIES][row, 3] else "",
        "score": float(attrs["scores"][row]),
        "kind": kind,
        "head": head and span[min(head, len(span) - 1)].idx - span.start_char,
        "chain": chain,
        "link": link,
    }


def identities(group: SpanGroup) -> NDArray[np.uint64]:
    """Gives the group's rows of IDENTITIES.

    One that an earlier release wrote gets them on first use.
    """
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
