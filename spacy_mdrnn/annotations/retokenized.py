"""Keeping our span groups on their words when a Doc's tokens are merged or split.

spaCy keeps a group's spans by token, does not update them in `doc.retokenize()`, and has no
hook there. So the dict behind `doc.spans` of a Doc that we write to is one that mends a group
of ours before it gives it out. This is the one place where we reach into an object of spaCy's.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span, SpanGroup

DETAILS = "mention_details"  # the stored extension: one entry for each label of an extent
# In a group's attrs, which span each of the scores, kinds and heads belongs to. A row has its
# first character, the one after its last, its label and its id. They are in reading order.
IDENTITIES = "mdrnn_spans"
OURS = "mdrnn_scored"  # marks the groups that our components wrote
TOKENS = "mdrnn_tokens"  # the number of tokens that the Doc had when the group was written
_PER_SPAN = ("scores", "kinds", "heads", "chains", "links")


def details_key(start_char: int, end_char: int) -> Any:
    """spaCy's key for the extension's value in `doc.user_data`."""
    return "._.", DETAILS, start_char, end_char


class _MendingGroups(dict[str, SpanGroup]):
    doc_ref: Callable[[], Doc | None]  # weak, as that of `doc.spans` is

    def __getitem__(self, key: str) -> SpanGroup:
        group, doc = super().__getitem__(key), self.doc_ref()
        if doc is not None and group.attrs.get(TOKENS, len(doc)) != len(doc):
            group = self[key] = _on_todays_tokens(group)
        return group


def follow_tokens(doc: Doc) -> None:
    """Let the Doc's groups of ours follow any change of its tokens."""
    if type(doc.spans.data) is dict:
        doc.spans.data = groups = _MendingGroups(doc.spans.data)
        groups.doc_ref = doc.spans.doc_ref


def is_stale(span: Span) -> bool:
    """Whether the span was made before its Doc's tokens changed, and now has other words."""
    doc = span.doc
    if span.end > len(doc):
        return True
    first, last = doc[span.start], doc[span.end - 1]
    return (first.idx, last.idx + len(last)) != (span.start_char, span.end_char)


def _on_todays_tokens(group: SpanGroup) -> SpanGroup:
    """A span whose edge now lies inside a token is left out, as no Span can stand for it."""
    doc, attrs = group.doc, dict(group.attrs)
    found = (
        doc.char_span(s.start_char, s.end_char, s.label, s.kb_id, span_id=s.id)
        for s in _as_stored(group)
    )
    extents = attrs[IDENTITIES][:, :2].tolist() if IDENTITIES in attrs else []
    spans = [doc.char_span(*extent) for extent in extents]
    rows = [row for row, span in enumerate(spans) if span is not None]
    if "heads" in attrs:
        attrs["heads"] = [span and _head_in(span) for span in spans]
    for name in attrs.keys() & {*_PER_SPAN, IDENTITIES}:
        values = attrs[name]
        is_array = isinstance(values, np.ndarray)
        attrs[name] = values[rows] if is_array else [values[row] for row in rows]
    for extent, span in zip(extents, spans, strict=True):
        if span is None:
            doc.user_data.pop(details_key(*extent), None)
    attrs[TOKENS] = len(doc)
    return SpanGroup(doc, name=group.name, attrs=attrs, spans=list(filter(None, found)))


def _as_stored(group: SpanGroup) -> Iterator[Span]:
    """Gives spans with the characters that the group's have.

    Its own cannot be read where they now lie past the Doc's end, so a copy over a Doc of the
    earlier length gives them.
    """
    stand_in = Doc(group.doc.vocab, words=["_"] * max(group.attrs[TOKENS], len(group.doc)))
    yield from SpanGroup(stand_in).from_bytes(group.to_bytes())


def _head_in(span: Span) -> int | None:
    """Gives the place of the span's head among its tokens, if the Doc still knows its character."""
    entries = span.doc.user_data.get(details_key(span.start_char, span.end_char))
    if not entries or (offset := entries[0]["head"]) is None:
        return None
    return sum(token.idx <= span.start_char + offset for token in span) - 1
