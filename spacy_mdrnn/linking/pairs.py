"""Each mention's candidates, which are earlier mentions, and the features of such pairs."""

from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IS_STOP

from ..lang.en import FIRST_PERSON, GROUP_GENDERS, PRONOUN_GROUPS, SECOND_PERSON
from .mentions import NAME, OTHER_LABEL, PRONOUN, Ints, Mentions

WINDOW = 32  # the nearest mentions, which are all candidates
_REACH = 300  # in mentions, of one that shares a word. A name reaches any distance.
_GROUPS, _LABELS, _KINDS, _BUCKETS = len(PRONOUN_GROUPS) + 1, OTHER_LABEL + 1, 3, 12
_WORD_ROWS = 512
_BUCKET_OF = np.searchsorted(
    [1, 2, 3, 4, 6, 9, 14, 22, 34, 60, 150], np.arange(151), "right"
)
_PERSON_OF = np.array(
    [(g in FIRST_PERSON) + 2 * (g in SECOND_PERSON) for g in range(_GROUPS)], np.int64
)

# The number of values that each feature has, in the order in which they are given below.
MENTION_SIZES = [_LABELS, _KINDS * 2, _WORD_ROWS, _WORD_ROWS, _BUCKETS, 10]
COARSE_SIZES = [_BUCKETS * _KINDS * 2, 2**5 * _KINDS * _KINDS]
FINE_SIZES = [
    *(_BUCKETS * _KINDS, _BUCKETS * _KINDS**2, _BUCKETS * _KINDS, _LABELS**2, _GROUPS**2),
    *(_GROUPS**2, 6 * 2 * 2 * 3, _BUCKETS * 4, 10 * 2),
]
FLAGS = 16


def _bucket(counts: Ints) -> Ints:
    return _BUCKET_OF.take(counts, mode="clip")


def _rows(features: list[Ints], sizes: list[int]) -> Ints:
    """Their rows in one table, along a new first axis."""
    offsets = accumulate(sizes[:-1], initial=0)
    return np.array(
        [value + offset for value, offset in zip(features, offsets, strict=True)]
    )


def mention_features(m: Mentions) -> Ints:
    # Only function words are told apart, which serves the pronouns of any language.
    is_told = (m.tokens[IS_STOP][m.start] > 0) & (m.end - m.start > 1)
    return _rows(
        [
            np.minimum(m.label, OTHER_LABEL),
            m.kind * 2 + m.quote % 2,
            (m.kind == PRONOUN) * (m.words(m.head) % _WORD_ROWS),
            is_told * (m.words(m.start) % _WORD_ROWS),
            _bucket(m.end - m.start),
            (m.score * 9.99).astype(np.int64).clip(0, 9),
        ],
        MENTION_SIZES,
    )


def far_candidates(m: Mentions) -> Ints:
    """(mentions, 8): the last ones that share a word with each, or -1."""
    head, first, last = m.telling_words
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
    """For each key, where it last stood before, or -1."""
    order = keys.argsort(kind="stable")
    found = np.full(len(keys), -1)
    found[order[1:]] = np.where(keys[order[1:]] == keys[order[:-1]], order[:-1], -1)
    return found


class Candidates(NamedTuple):
    """Those of a run of mentions. Each array has a row for each of them."""

    mentions: Ints
    antecedents: Ints  # (mentions, candidates)
    is_real: NDArray[np.bool_]  # the others are padding, or cannot be meant


def candidates(m: Mentions, far: Ints, first: int, after: int) -> tuple[Candidates, Ints]:
    """Also gives their (features, mentions, candidates) rows."""
    mentions = np.arange(first, min(after, len(m)))
    i = mentions[:, None]
    j = np.concatenate([i - np.arange(1, WINDOW + 1), far[first:after]], axis=1)
    is_real = j >= m.doc.searchsorted(m.doc[i])
    j = np.where(is_real, j, i)
    is_real &= ~(np.isin(m.group[i], list(GROUP_GENDERS)) & m.is_thing.take(j))
    matches = (m.initials[i] == m.initials.take(j)).astype(np.int16)
    for is_so in (
        m.text_key[i] == m.text_key.take(j),
        m.stem[i] == m.stem.take(j),
        m.end[i] <= m.end.take(j),
        m.word_bits.take(j) & m.head_bits[i] == m.head_bits[i],
    ):
        matches += matches + is_so
    features = [
        (_bucket(i - j) * _KINDS + m.kind[i]) * 2 + (m.label[i] == m.label.take(j)),
        (matches * _KINDS + m.kind[i]) * _KINDS + m.kind.take(j),
    ]
    return Candidates(mentions, j, is_real), _rows(features, COARSE_SIZES)


class Drafts(NamedTuple):
    """The chains that the first ranking gives, each as it stands at one of its mentions."""

    root: Ints  # its first mention
    size: Ints
    group: Ints  # of its last pronoun
    name: Ints  # its last name, or else its first mention
    following: Ints  # its next mention

    @classmethod
    def of(cls, m: Mentions, parents: Ints) -> "Drafts":
        """A mention that starts a chain is its own parent."""
        root = parents
        while not np.array_equal(root, higher := root[root]):
            root = higher
        order, places = root.argsort(kind="stable"), np.arange(len(m))
        opens = order == root[order]

        def last(is_wanted: NDArray[Any]) -> Ints:
            return np.maximum.accumulate(places * (opens | is_wanted))

        following = np.where(np.append(opens[1:], True), len(m), np.roll(order, -1))
        in_order = [
            places - last(opens) + 1,
            m.group[order[last(m.group[order] > 0)]],
            order[last(m.kind[order] == NAME)],
            following,
        ]
        back = order.argsort()
        return cls(root, *(values[back] for values in in_order))


def pair_features(
    m: Mentions, drafts: Drafts, i: Ints, j: Ints, probability: NDArray[Any]
) -> tuple[Ints, NDArray[np.float32]]:
    """(features, pairs) rows and (pairs, flags), for mentions `i` and their antecedents `j`."""
    kind, group, named = m.kind[i], m.group[i], drafts.name[j]
    quotes = (np.minimum(m.quote[i] - m.quote[j], 5) * 2 + m.quote[i] % 2) * 2
    quotes += m.group[j] == group
    state = 2 * (m.kind[named] == NAME) + (drafts.following[j] >= i)
    rows = [
        _bucket(i - j) * _KINDS + kind,
        (_bucket(m.sentence[i] - m.sentence[j]) * _KINDS + kind) * _KINDS + m.kind[j],
        _bucket(m.start[i] - m.end[j] + 1) * _KINDS + kind,
        m.label[i].clip(max=OTHER_LABEL) * _LABELS + m.label[j].clip(max=OTHER_LABEL),
        group * _GROUPS + m.group[j],
        group * _GROUPS + drafts.group[j],
        quotes * 3 + _PERSON_OF[group],
        _bucket(drafts.size[j]) * 4 + state,
        (np.sqrt(probability) * 9.99).astype(np.int64) * 2
        + (drafts.root[i] == drafts.root[j]),
    ]
    head, first, last = m.telling_words
    own, other = m.word_bits[i], m.word_bits[j]
    flags = [
        *(
            key[i] == key[j]
            for key in (head, first, last, m.text_key, m.name_key, m.stem, m.initials)
        ),
        (own != 0) & (own & other == own),
        (other != 0) & (own & other == other),
        other & m.head_bits[i] == m.head_bits[i],
        own & m.head_bits[j] == m.head_bits[j],
        m.end[j] >= m.end[i],
        m.start[j] == m.start[i],
        head[i] == head[named],
        (own != 0) & (own & m.word_bits[named] == own),
        (m.kind[named] == NAME) & (kind == NAME) & (last[i] != last[named]),
    ]
    return _rows(rows, FINE_SIZES), np.array(flags, np.float32).T
