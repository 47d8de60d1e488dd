"""What the ranker knows of a mention, and of a pair of a mention and a candidate.

A trained linker has a row of weights for each value of each feature, in the order of these
lists. So a new feature goes at the end of its list.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import prod
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IS_STOP

from ..lang.en import FIRST_PERSON, PRONOUN_GROUPS, SECOND_PERSON
from .candidates import Drafts
from .mentions import NAME, OTHER_LABEL, PRONOUN, Ints, Mentions
from .words import LETTERS, SPACE, STATED

SubjectT = TypeVar("SubjectT")

_GROUPS, _LABELS, _KINDS, _BUCKETS = len(PRONOUN_GROUPS) + 1, OTHER_LABEL + 1, 3, 12
_WORD_ROWS, _NEIGHBOUR_ROWS = 512, 256
_GENDERS, _NUMBERS = 2 * STATED + 1, 3
_BUCKET_OF = np.searchsorted(
    [1, 2, 3, 4, 6, 9, 14, 22, 34, 60, 150], np.arange(151), "right"
)
_TENTHS = np.arange(10)
_PERSON_OF = np.array(
    [(g in FIRST_PERSON) + 2 * (g in SECOND_PERSON) for g in range(_GROUPS)], np.int64
)


@dataclass(frozen=True)
class Feature(Generic[SubjectT]):
    """A combination of a few values, each of which is a whole number below its size."""

    name: str
    sizes: tuple[int, ...]
    values: Callable[[SubjectT], Sequence[NDArray[Any]]]

    @property
    def size(self) -> int:
        return prod(self.sizes)


class FeatureList(Generic[SubjectT]):
    """Features whose rows of weights stand in one table, in their order."""

    def __init__(self, *features: Feature[SubjectT]) -> None:
        self._features = features
        *offsets, self.size = accumulate((f.size for f in features), initial=0)
        # A feature's row is a sum of multiples of its values, so one product gives all the rows.
        self._factors = np.zeros(
            (len(features), sum(len(f.sizes) for f in features) + 1), "f"
        )
        self._factors[:, -1], column = offsets, 0
        for row, feature in enumerate(features):
            for place in range(len(feature.sizes)):
                self._factors[row, column] = prod(feature.sizes[place + 1 :])
                column += 1

    def rows(self, subject: SubjectT, shape: tuple[int, ...]) -> Ints:
        """Gives each feature's rows in the table, along a new first axis before that shape."""
        values = np.empty((self._factors.shape[1], *shape), np.float32)
        values[-1] = 1
        for row, value in enumerate(v for f in self._features for v in f.values(subject)):
            values[row] = value
        rows = self._factors @ values.reshape(len(values), -1)
        return rows.astype(np.int64).reshape(len(rows), *shape)


def _bucket(counts: Ints) -> Ints:
    return _BUCKET_OF.take(counts, mode="clip")


def _tenths(shares: NDArray[Any]) -> Ints:
    return _TENTHS.take((shares * 9.99).astype(np.int64), mode="clip")


def _word_row(m: Mentions, positions: Ints, counts: NDArray[np.bool_]) -> list[Ints]:
    """Only function words are told apart, which serves the pronouns of any language."""
    return [counts * (m.words(positions) % _WORD_ROWS)]


def _neighbour_row(m: Mentions, positions: Ints) -> list[Ints]:
    """A function word or a mark beside a mention shows its part in the sentence."""
    is_own = m.tokens.doc_numbers(positions) == m.doc
    at = positions * is_own
    counts = (m.tokens[IS_STOP][at] > 0) | (m.facts[at] & (LETTERS | SPACE) == 0)
    return [(counts & is_own) * (m.words(at) % _NEIGHBOUR_ROWS)]


def _place_in_sentence(m: Mentions) -> Ints:
    return np.minimum(np.arange(len(m)) - m.sentence.searchsorted(m.sentence), 3)


def _is_inner(m: Mentions) -> NDArray[np.bool_]:
    return np.maximum.accumulate(m.end) > m.end


MENTION_FEATURES: FeatureList[Mentions] = FeatureList(
    Feature("label", (_LABELS,), lambda m: [np.minimum(m.label, OTHER_LABEL)]),
    Feature(
        "kind, inside a quotation or not", (_KINDS, 2), lambda m: [m.kind, m.quote % 2]
    ),
    Feature(
        "the pronoun", (_WORD_ROWS,), lambda m: _word_row(m, m.head, m.kind == PRONOUN)
    ),
    Feature(
        "the determiner",
        (_WORD_ROWS,),
        lambda m: _word_row(
            m, m.start, (m.tokens[IS_STOP][m.start] > 0) & (m.end - m.start > 1)
        ),
    ),
    Feature("length", (_BUCKETS,), lambda m: [_bucket(m.end - m.start)]),
    Feature("the proposer's score", (10,), lambda m: [_tenths(m.score)]),
    Feature("gender", (_GENDERS,), lambda m: [m.gender + STATED]),
    Feature("number, by kind", (_NUMBERS, _KINDS), lambda m: [m.number, m.kind]),
    Feature(
        "the word before it", (_NEIGHBOUR_ROWS,), lambda m: _neighbour_row(m, m.start - 1)
    ),
    Feature("the word after it", (_NEIGHBOUR_ROWS,), lambda m: _neighbour_row(m, m.end)),
    Feature(
        "its place among the mentions of its sentence, and inside another or not",
        (4, 2),
        lambda m: [_place_in_sentence(m), _is_inner(m)],
    ),
)


class Side:
    """Some of the mentions. It has each array of `Mentions`, with their values alone."""

    def __init__(self, m: Mentions, indices: Ints) -> None:
        self._m, self.index = m, indices

    def __getattr__(self, name: str) -> NDArray[Any]:
        vars(self)[name] = values = getattr(self._m, name).take(self.index)
        return values


class Pairs:
    """Mentions, each with a candidate for its antecedent."""

    def __init__(self, m: Mentions, mentions: Ints, antecedents: Ints) -> None:
        self.own, self.other = Side(m, mentions), Side(m, antecedents)
        self.distance = _bucket(mentions - antecedents)

    def same(self, name: str) -> NDArray[np.bool_]:
        """Whether both have the same value in that array of `Mentions`."""
        return getattr(self.own, name) == getattr(self.other, name)


def _holds(words: Ints, others: Ints) -> NDArray[np.bool_]:
    """Whether one Bloom filter of words has all those of the other."""
    return words & others == others


COARSE_FEATURES: FeatureList[Pairs] = FeatureList(
    Feature(
        "distance in mentions, by kind and with the same label or not",
        (_BUCKETS, _KINDS, 2),
        lambda p: [p.distance, p.own.kind, p.same("label")],
    ),
    Feature(
        "shared initials, words and stem, nesting and a shared head, by both kinds",
        (2, 2, 2, 2, 2, _KINDS, _KINDS),
        lambda p: [
            p.same("initials"),
            p.same("text_key"),
            p.same("stem"),
            p.own.end <= p.other.end,
            _holds(p.other.word_bits, p.own.head_bits),
            p.own.kind,
            p.other.kind,
        ],
    ),
    Feature(
        "the pronoun, and the candidate's gender and number",
        (_GROUPS, _GENDERS, _NUMBERS),
        lambda p: [p.own.group, p.other.gender + STATED, p.other.number],
    ),
)


class DraftedPairs(Pairs):
    """The plausible pairs, with what the first ranking has made of each candidate's chain."""

    def __init__(
        self,
        m: Mentions,
        mentions: Ints,
        antecedents: Ints,
        drafts: Drafts,
        probability: NDArray[Any],
    ) -> None:
        super().__init__(m, mentions, antecedents)
        self.probability = probability  # by the first ranking
        self.chain = Drafts(*(values[antecedents] for values in drafts))
        self.named = Side(m, self.chain.name)  # the mention that stands for that chain
        self.is_drafted = drafts.root[mentions] == self.chain.root


FINE_FEATURES: FeatureList[DraftedPairs] = FeatureList(
    Feature("distance in mentions", (_BUCKETS, _KINDS), lambda p: [p.distance, p.own.kind]),
    Feature(
        "distance in sentences",
        (_BUCKETS, _KINDS, _KINDS),
        lambda p: [_bucket(p.own.sentence - p.other.sentence), p.own.kind, p.other.kind],
    ),
    Feature(
        "distance in tokens",
        (_BUCKETS, _KINDS),
        lambda p: [_bucket(p.own.start - p.other.end + 1), p.own.kind],
    ),
    Feature(
        "both labels",
        (_LABELS, _LABELS),
        lambda p: [np.minimum(side.label, OTHER_LABEL) for side in (p.own, p.other)],
    ),
    Feature("both pronouns", (_GROUPS, _GROUPS), lambda p: [p.own.group, p.other.group]),
    Feature(
        "the chain's last pronoun",
        (_GROUPS, _GROUPS),
        lambda p: [p.own.group, p.chain.group],
    ),
    Feature(
        "edges of quotations between them, by the pronoun's person",
        (6, 2, 2, 3),
        lambda p: [
            np.minimum(p.own.quote - p.other.quote, 5),
            p.own.quote % 2,
            p.same("group"),
            _PERSON_OF[p.own.group],
        ],
    ),
    Feature(
        "the chain's size, with a name or not, and ending in the candidate or not",
        (_BUCKETS, 2, 2),
        lambda p: [
            _bucket(p.chain.size),
            p.named.kind == NAME,
            p.chain.following >= p.own.index,
        ],
    ),
    Feature(
        "the first ranking's verdict",
        (10, 2),
        lambda p: [_tenths(np.sqrt(p.probability)), p.is_drafted],
    ),
    Feature(
        "the pronoun, and the gender of the chain's name",
        (_GROUPS, _GENDERS),
        lambda p: [p.own.group, p.named.gender + STATED],
    ),
    Feature(
        "the pronoun, and the number and the kind of the chain's name",
        (_GROUPS, _NUMBERS, _KINDS),
        lambda p: [p.own.group, p.named.number, p.named.kind],
    ),
    Feature(
        "both numbers and both genders' signs",
        (_NUMBERS, _NUMBERS, 3),
        lambda p: [
            p.own.number,
            p.other.number,
            np.sign(p.own.gender * p.named.gender) + 1,
        ],
    ),
    Feature(
        "distance in sentences to the chain's name",
        (_BUCKETS, _KINDS),
        lambda p: [_bucket(p.own.sentence - p.named.sentence), p.own.kind],
    ),
)

# Each of these is true or false of a pair.
FLAGS: dict[str, Callable[[DraftedPairs], NDArray[np.bool_]]] = {
    "the same head": lambda p: p.same("head_word"),
    "the same first word of the name": lambda p: p.same("first_word"),
    "the same last word of the name": lambda p: p.same("last_word"),
    "the same words": lambda p: p.same("text_key"),
    "the same name": lambda p: p.same("name_key"),
    "the same stem": lambda p: p.same("stem"),
    "the same initials": lambda p: p.same("initials"),
    "the candidate has all its words": lambda p: (
        (p.own.word_bits != 0) & _holds(p.other.word_bits, p.own.word_bits)
    ),
    "it has all the candidate's words": lambda p: (
        (p.other.word_bits != 0) & _holds(p.own.word_bits, p.other.word_bits)
    ),
    "the candidate has its head": lambda p: _holds(p.other.word_bits, p.own.head_bits),
    "it has the candidate's head": lambda p: _holds(p.own.word_bits, p.other.head_bits),
    "it lies inside the candidate": lambda p: p.other.end >= p.own.end,
    "both start on one word": lambda p: p.same("start"),
    "the chain's name has the same head": lambda p: p.own.head_word == p.named.head_word,
    "the chain's name has all its words": lambda p: (
        (p.own.word_bits != 0) & _holds(p.named.word_bits, p.own.word_bits)
    ),
    "the chain has another name": lambda p: (
        (p.named.kind == NAME)
        & (p.own.kind == NAME)
        & (p.own.last_word != p.named.last_word)
    ),
}
