"""Making bare names agree with each other, and with the whole mentions around them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import LOWER

from .records import KINDS
from .table import NONE, SpanTable, in_order, is_best, positions_in
from .tokens import TokenTable


def keep_people(tokens: TokenTable, names: SpanTable, person: int) -> SpanTable:
    """A word of a person's full name is that person, wherever the network finds it possible.

    After "Ann Houston", "Houston said" is her, and "flew to Houston" is still a place.
    `names` has each extent once for every label that it might have.
    """
    is_first, is_person = is_best(names), names["label"] == person
    is_word = names["end"] - names["start"] == 1
    doubtful = (is_person & is_word & ~is_first).nonzero()[0]
    if not len(doubtful):
        return names
    known = positions_in(names.compress(is_person & is_first & ~is_word))
    words = set(_word_keys(tokens, known))
    rows = doubtful[[key in words for key in _word_keys(tokens, names["start"][doubtful])]]
    best = is_first.nonzero()[0][is_first.cumsum()[rows] - 1]
    scores = names["score"]
    scores[rows], scores[best] = scores[best], scores[rows]
    return in_order(names)


def _word_keys(tokens: TokenTable, positions: NDArray[Any]) -> list[int]:
    return (tokens[LOWER][positions] + tokens.doc_numbers(positions)).tolist()


def outermost_names(spans: SpanTable) -> SpanTable:
    """Those that no earlier or longer one overlaps. Of one extent, the lowest label stays."""
    spans = spans.take(np.lexsort((spans["label"], -spans["end"], spans["start"])))
    is_outer = np.ones(len(spans), bool)
    is_outer[1:] = spans["start"][1:] >= np.maximum.accumulate(spans["end"])[:-1]
    return spans.compress(is_outer)


def with_mentions_of(names: SpanTable, mentions: SpanTable) -> SpanTable:
    """The mentions, changed so that each name has one with its label.

    That is the shortest one that holds the name and has its head there. Where there is none,
    the name itself is added. The names do not overlap, and have the mentions' labels.
    """
    if not len(names):
        return mentions
    starts, ends = mentions["start"], mentions["end"]
    first, last = _holder(names, starts), _holder(names, ends - 1)
    crosses = (first != last) & (
        ((first != NONE) & (names["start"][first] < starts))
        | ((last != NONE) & (names["end"][last] > ends))
    )
    mentions = mentions.compress(~crosses)

    name = _holder(
        names, np.where(mentions["head"] == NONE, mentions["end"] - 1, mentions["head"])
    )
    holds = (name != NONE) & (mentions["start"] <= names["start"][name])
    holds &= mentions["end"] >= names["end"][name]
    rows = holds.nonzero()[0]
    # The shortest comes first, and of the labels of one extent the name's own.
    differs = mentions["label"][rows] != names["label"][name[rows]]
    rows = rows[np.lexsort((differs, (mentions["end"] - mentions["start"])[rows]))]
    found, firsts = np.unique(name[rows], return_index=True)
    rows = rows[firsts]
    changed = mentions["label"][rows] != names["label"][found]
    for field in ("label", "score"):
        mentions[field][rows[changed]] = names[field][found[changed]]
    added = np.delete(names, found)
    added["kind"] = KINDS.index("name")
    return in_order(np.append(mentions, added))


def _holder(names: SpanTable, positions: NDArray[Any]) -> NDArray[np.int64]:
    """For each position, the row of the name that it lies in, or NONE."""
    rows = names["start"].searchsorted(positions, "right") - 1
    return np.where(positions < names["end"][rows], rows, NONE)
