"""Each mention's candidates, which are earlier mentions, and the chains that they first give."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..lang.en import GROUP_GENDERS, PRONOUN_GROUPS
from .mentions import NAME, Ints, Mentions

WINDOW = 32  # the nearest mentions, which are all candidates
_REACH = 300  # in mentions, of one that shares a word. A name reaches any distance.
_IS_GENDERED = np.isin(np.arange(len(PRONOUN_GROUPS) + 1), list(GROUP_GENDERS))


def far_candidates(m: Mentions) -> Ints:
    """Gives the (mentions, 8) last ones that share a word with each, or -1."""
    if len(m) <= WINDOW:
        return np.zeros((len(m), 0), np.int64)
    head, first, last = m.head_word, m.first_word, m.last_word
    # A name is listed under both its ends, so that either finds it.
    ends = np.column_stack([np.where(first == last, m.start, first), last]).ravel()
    earlier = np.append(_previous(ends + m.doc.repeat(2)), -1)
    hops = [earlier[0:-1:2], earlier[1::2]]
    hops += [earlier[hops[-1]], earlier[earlier[hops[-1]]]]
    others = [_previous(key + m.doc) for key in (head, m.text_key, m.stem, m.initials)]
    far = np.sort(np.column_stack([hop >> 1 for hop in hops] + others))
    distance = np.arange(len(m))[:, None] - far
    is_left_out = (distance <= WINDOW) | ((distance > _REACH) & (m.kind != NAME)[:, None])
    is_left_out[:, 1:] |= far[:, 1:] == far[:, :-1]
    return np.where(is_left_out, -1, far)


def _previous(keys: Ints) -> Ints:
    """Gives for each key where it last stood before, or -1."""
    order = keys.argsort(kind="stable")
    found = np.full(len(keys), -1)
    found[order[1:]] = np.where(keys[order[1:]] == keys[order[:-1]], order[:-1], -1)
    return found


class Candidates(NamedTuple):
    """The candidates of a run of mentions. Each array has a row for each of them."""

    mentions: Ints
    antecedents: Ints  # (mentions, candidates)
    is_real: NDArray[np.bool_]  # the others are padding, or cannot be meant


def candidates(m: Mentions, far: Ints, first: int, after: int) -> Candidates:
    """Gives the candidates of the mentions from `first` up to `after`."""
    mentions = np.arange(first, min(after, len(m)))
    i = mentions[:, None]
    j = i - np.arange(1, min(WINDOW, len(m)) + 1)
    if far.size:
        j = np.concatenate([j, far[first:after]], axis=1)
    is_real = j >= m.doc.searchsorted(m.doc[i])
    j = np.where(is_real, j, i)
    is_real &= ~(_IS_GENDERED[m.group[i]] & m.is_thing.take(j))
    return Candidates(mentions, j, is_real)


class Drafts(NamedTuple):
    """The chains that the first ranking gives, each as it stands at one of its mentions."""

    root: Ints  # its first mention
    size: Ints
    group: Ints  # of its last pronoun
    name: Ints  # its last name, or else its first mention
    following: Ints  # its next mention

    @classmethod
    def of(cls, m: Mentions, parents: Ints) -> "Drafts":
        """Gives the chains of these links. A mention that starts a chain is its own parent."""
        root = parents
        while (root != (higher := root[root])).any():
            root = higher
        order, places = root.argsort(kind="stable"), np.arange(len(m))
        opens = order == root[order]

        def last(is_wanted: NDArray[Any]) -> Ints:
            return np.maximum.accumulate(places * (opens | is_wanted))

        following = np.full(len(m), len(m))
        following[:-1] = np.where(opens[1:], len(m), order[1:])
        in_order = [
            places - last(opens) + 1,
            m.group[order[last(m.group[order] > 0)]],
            order[last(m.kind[order] == NAME)],
            following,
        ]
        return cls(root, *np.array(in_order)[:, order.argsort()])
