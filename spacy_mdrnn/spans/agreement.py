"""Label evidence shared between the occurrences of a name in one document.

The network reads a sentence at a time, so "Barak said" may leave it unsure where "prime
minister Ehud Barak" did not.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IS_LOWER, IS_SPACE, IS_STOP, LOWER

from .table import SpanTable, TokenColumns, in_order, is_best, positions_in

COLUMNS = [LOWER, IS_LOWER, IS_STOP, IS_SPACE]  # that it needs of the tokens
# Probabilities far below this are all alike as evidence.
_FLOOR = 0.01
# A full name says more of its last word than that word does when it stands alone.
_FULL_NAME_WEIGHT = 2.0
# Large odd numbers, which mix a word's place in its name and the name's Doc into a key.
_PLACE_FACTOR, _DOC_FACTOR = 0x2545F4914F6CDD1D, 0x5851F42D4C957F2D


def agree(tokens: TokenColumns, spans: SpanTable, weight: float) -> SpanTable:
    """Move each name's label distribution towards the mean of its occurrences.

    `spans` has each extent once for every label that it might have. The scores of an extent
    keep their sum, and those of a name that occurs once do not change.
    """
    if len(spans) < 2:
        return spans
    opens_extent = is_best(spans)
    extents = spans.compress(opens_extent)
    # A pronoun is no name, nor is a description such as "mayor of Ghent".
    starts, lasts, is_lower = extents["start"], extents["end"] - 1, tokens[IS_LOWER]
    lower = is_lower.cumsum()
    is_name = lower[lasts] - lower[starts] + is_lower[starts] + tokens[IS_STOP][lasts] == 0
    last_words = tokens[LOWER][lasts[is_name]].tolist()
    if len(set(last_words)) == len(last_words):
        return spans  # No two names even end alike.
    names = extents.compress(is_name)
    # Each name votes in its own pool, and a full name in that of its last word too.
    own_keys, last_keys = _keys(tokens, names)
    full = (own_keys != last_keys).nonzero()[0]
    keys, pools = np.unique(np.append(own_keys, last_keys[full]), return_inverse=True)
    voters, own_pools = np.append(np.arange(len(names)), full), pools[: len(names)]

    extent_of = opens_extent.cumsum() - 1
    of_names = is_name[extent_of].nonzero()[0]
    name_of = (is_name.cumsum() - 1)[extent_of[of_names]]
    labels, columns = np.unique(spans["label"][of_names], return_inverse=True)
    scores = np.zeros((len(names), len(labels)))
    scores[name_of, columns] = spans["score"][of_names]
    totals = np.maximum(scores.sum(axis=1, keepdims=True), np.finfo(np.float32).tiny)
    evidence = np.log1p(scores / totals / _FLOOR)  # (names, labels)

    says = totals[voters]
    says[len(names) :] *= _FULL_NAME_WEIGHT
    sums = np.zeros((len(keys), len(labels)))
    np.add.at(sums, pools, says * evidence[voters])
    # Where all the occurrences of a name can have only one label, there is nothing to share.
    is_moved = ((np.bincount(pools) > 1) & ((sums > 0).sum(axis=1) > 1))[own_pools]
    moved = is_moved.nonzero()[0]
    means = sums[own_pools[moved]] / np.bincount(pools, says[:, 0])[own_pools[moved], None]
    odds = np.expm1((1 - weight) * evidence[moved] + weight * means)
    rows, columns = odds.nonzero()
    agreed = names.take(moved[rows])
    agreed["label"] = labels[columns]
    agreed["score"] = odds[rows, columns] * totals[moved[rows], 0] / odds.sum(axis=1)[rows]
    return in_order(np.append(np.delete(spans, of_names[is_moved[name_of]]), agreed))


def _keys(tokens: TokenColumns, names: SpanTable) -> tuple[NDArray[Any], NDArray[Any]]:
    """Gives a hash of each name's words and its Doc, and the same of its last word alone."""
    lengths = names["end"] - names["start"]
    firsts = lengths.cumsum() - lengths
    positions = positions_in(names)
    is_word = 1 - tokens[IS_SPACE][positions]
    places = is_word.cumsum()
    places -= places[firsts].repeat(lengths)
    words = tokens[LOWER][positions] * is_word * np.int64(_PLACE_FACTOR) ** places
    docs = tokens.doc_numbers(names["start"]) * _DOC_FACTOR
    return np.add.reduceat(words, firsts) + docs, tokens[LOWER][names["end"] - 1] + docs
