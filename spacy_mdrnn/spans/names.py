"""Making bare names agree with each other, and with the whole mentions around them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IS_SPACE, LOWER

from ..lang import en
from .records import KINDS
from .table import NONE, SpanTable, TokenColumns, in_order, is_among, is_best, positions_in

# A word with two senses is the person if that has this share of the best label's score.
_LIKELY_PERSON = 0.15


def keep_people(
    tokens: TokenColumns, names: SpanTable, person: int
) -> tuple[SpanTable, NDArray[np.bool_]]:
    """A word of a person's full name is that person, wherever the network finds it possible.

    After "Ann Houston", "Houston said" is her. But once the text has "in Houston" or "the
    mayor of Houston", or if she is only its author, the word has two senses, and each
    occurrence is judged by its own sentence.

    names: Each extent once for every label that it might have.
    Also gives the rows of the words with two senses, which agreement must leave alone.
    """
    is_first, is_person = is_best(names), names["label"] == person
    is_word, starts = names["end"] - names["start"] == 1, names["start"]
    is_other = is_word & is_first & ~is_person
    full_names = names.compress(is_person & is_first & ~is_word)
    if not len(full_names) or not is_other.any():
        return names, np.zeros(len(names), bool)
    keys = _word_keys(tokens, starts)
    is_known = is_word & np.isin(keys, _word_keys(tokens, positions_in(full_names)))
    if not (is_known & is_other).any():
        return names, np.zeros(len(names), bool)
    is_place = _stands_as_a_place(tokens, starts)
    subjects = full_names.compress(~_is_byline(tokens, full_names["start"]))
    has_two_senses = is_known & (
        np.isin(keys, keys[is_other & is_place])
        | ~np.isin(keys, _word_keys(tokens, positions_in(subjects)))
    )
    best, scores = is_first.nonzero()[0][is_first.cumsum() - 1], names["score"]
    is_likely = ~is_place & (scores >= _LIKELY_PERSON * scores[best])
    rows = (is_known & is_person & ~is_first & (is_likely | ~has_two_senses)).nonzero()[0]
    scores[rows], scores[best[rows]] = scores[best[rows]], scores[rows]
    return in_order(names), has_two_senses


def _stands_as_a_place(tokens: TokenColumns, at: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether the words around each position are those around a place, in English."""
    is_reached = is_among(tokens, at - 2, en.BEFORE_TO_A_PLACE)
    is_reached |= is_among(tokens, at - 3, ["from"]) | is_among(tokens, at - 4, ["from"])
    is_place = (
        is_among(tokens, at - 1, en.BEFORE_A_PLACE)
        | is_among(tokens, at - 1, ["to", "from"]) & is_reached
        | is_among(tokens, at - 1, ["of"]) & is_among(tokens, at - 2, en.BEFORE_OF_A_PLACE)
    )
    is_place &= ~is_among(tokens, at + 1, en.CLITICS)  # in Houston's view
    return is_place | is_among(tokens, at + 1, en.AFTER_A_PLACE)


def _is_byline(tokens: TokenColumns, starts: NDArray[Any]) -> NDArray[np.bool_]:
    """Whether "By" stands before each, and opens a line or its Doc."""
    opens = tokens.doc_numbers(starts - 2) != tokens.doc_numbers(starts)
    opens |= tokens[IS_SPACE].take(starts - 2, mode="clip") > 0
    return opens & is_among(tokens, starts - 1, ["by"])


def _word_keys(tokens: TokenColumns, positions: NDArray[Any]) -> NDArray[np.int64]:
    return tokens[LOWER][positions] + tokens.doc_numbers(positions)


def outermost_names(spans: SpanTable) -> SpanTable:
    """Gives the spans that no earlier or longer one overlaps.

    Of one extent, the lowest label stays.
    """
    spans = spans.take(np.lexsort((spans["label"], -spans["end"], spans["start"])))
    is_outer = np.ones(len(spans), bool)
    is_outer[1:] = spans["start"][1:] >= np.maximum.accumulate(spans["end"])[:-1]
    return spans.compress(is_outer)


def with_mentions_of(names: SpanTable, mentions: SpanTable) -> SpanTable:
    """Gives the mentions, changed so that each name has one with its label.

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
    if len(found) == len(names) and not changed.any():
        return mentions
    for field in ("label", "score"):
        mentions[field][rows[changed]] = names[field][found[changed]]
    added = np.delete(names, found)
    added["kind"] = KINDS.index("name")
    return in_order(np.concatenate([mentions, added]))


def _holder(names: SpanTable, positions: NDArray[Any]) -> NDArray[np.int64]:
    """Gives for each position the row of the name that it lies in, or NONE."""
    rows = names["start"].searchsorted(positions, "right") - 1
    return np.where(positions < names["end"][rows], rows, NONE)
