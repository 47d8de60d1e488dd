"""Making a mention of a list such as "France, Russia and Germany", where "they" may mean it.

Corpora mark such a list only if the text refers to it later. A network that reads one sentence
cannot see that, so it finds few of them.
"""

from collections.abc import Sequence

import numpy as np

from ..lang import en
from .records import KINDS, PERSON_LABELS, PLACE_LABELS
from .table import SpanTable, TokenColumns, in_order, is_among

_LABELS = (*PERSON_LABELS, *PLACE_LABELS, "ORG", "organization")
_REACH = 30  # in tokens, from the "and" to the pronoun
_NEAR = 40  # rows on either side of the "and" that may be parts of the list
_CHANCE = 0.6  # that such a list is a mention, if all its parts are
_PRONOUN = KINDS.index("pronoun")


def with_coordinations(
    tokens: TokenColumns, mentions: SpanTable, labels: Sequence[str], threshold: float
) -> SpanTable:
    """Gives the mentions, with each list of people, places or organisations before a "they"."""
    starts = mentions["start"]
    pronouns = starts[is_among(tokens, starts, en.PLURAL_PRONOUNS)]
    if not len(pronouns):
        return mentions
    ands = np.unique(starts[is_among(tokens, starts - 1, ["and"])] - 1)
    following = pronouns.take(pronouns.searchsorted(ands + 2), mode="clip")
    is_meant = (following > ands + 1) & (following - ands <= _REACH)
    is_meant &= tokens.doc_numbers(following) == tokens.doc_numbers(ands - 1)
    added: list[SpanTable] = []
    for at in ands[is_meant].tolist():
        row = int(starts.searchsorted(at))
        near = mentions[max(0, row - _NEAR) : row + _NEAR]
        whole = _list_around(tokens, near, at)
        if whole is not None and labels[whole["label"][0]] in _LABELS:
            is_apart = not added or added[-1]["end"][0] <= whole["start"][0]
            if is_apart and whole["score"][0] >= threshold:
                added.append(whole)
    return in_order(np.concatenate([mentions, *added])) if added else mentions


def _list_around(tokens: TokenColumns, near: SpanTable, at: int) -> SpanTable | None:
    """Gives a table of the one list whose "and" is at that position, unless a mention has it."""
    starts, ends = near["start"], near["end"]

    def is_comma(position: int) -> bool:
        return bool(is_among(tokens, np.array([position]), [","])[0])

    parts = [int(starts.searchsorted(at + 1))]
    is_alike = (near["label"] == near["label"][parts[0]]) & (near["kind"] != _PRONOUN)
    end = at - is_comma(at - 1)
    while len(rows := (is_alike & (ends == end)).nonzero()[0]):
        parts.append(rows.item(0))
        end = starts.item(parts[-1]) - 1
        if not is_comma(end):
            break
    # With two parts, a comma before the "and" shows that it joins two clauses.
    if len(parts) < 2 + is_comma(at - 1) or not is_alike[parts[0]]:
        return None
    start, end = starts[parts[-1]], ends[parts[0]]
    holds_it = (starts <= start) & (ends >= end) & (ends - starts > end - start)
    crosses = ((starts < start) & (ends > start)) | ((starts <= at) & (ends > at))
    if (crosses & ~holds_it).any():
        return None
    whole = near[parts[-1:]]
    whole["end"], whole["score"] = end, _CHANCE * near["score"][parts].min()
    return whole
