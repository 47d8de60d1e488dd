"""How sure it is that a mention means what its chain's name means.

The ranker's probabilities are multiplied along all paths of links back to the name. A logistic
regression then turns that, and a few other facts of the link, into a calibrated probability.
"""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..lang import en
from .mentions import NAME, NOMINAL, PRONOUN, Ints, Mentions
from .words import BY_GIVEN_NAME

# For each mention, the probability that it starts a chain, and its likely antecedents.
Options = dict[int, tuple[float, list[tuple[int, float]]]]

_MOST_RIVALS = 12  # mentions that are searched for another entity that a pronoun might mean
_SURE = 0.995  # the highest score of a link
_SETTLED = 0.6  # A pronoun whose link is so likely shows its chain's gender.
_GROUP_SORTS = [
    "",
    "I",
    "we",
    "you",
    "he or she",
    "he or she",
    "it",
    "they",
    "this",
    "this",
]
_SORTS = [
    *dict.fromkeys(_GROUP_SORTS[1:]),
    *("by its speaker", "the same name", "another name", "the same words", "the same head"),
    "another description",
]
# What is known of a link, each with its weight in a linker that has not been calibrated.
_FACTS = {
    "the log odds of the paths": 0.3,
    "the log odds of its own choice": 0.3,
    "the chain has a name": 0.4,
    "the log of the sentences since the chain's last name or description": -0.2,
    "the log of the chain's mentions so far": 0.0,
    "its own score as a mention": 0.0,
    "the score of the mention that names the chain": 0.0,
    "it has that mention's label": 0.0,
    "the log of the other entities that fit it and are as recent": -0.7,
    "no other entity nearby fits it": 1.0,
    "the chain has its gender": 0.5,
    "the chain has the other gender": -2.0,
    "it is he or she, and the chain is no person": -3.0,
    "it differs in number": -1.0,
    "the chain's first description is long": 0.0,
    "its likeliest antecedent is in its sentence": 0.0,
    "its likeliest antecedent is a pronoun": 0.0,
    "its likeliest antecedent opens a sentence, and is no pronoun": 0.3,
}
_SORT_NUMBERS = {sort: number for number, sort in enumerate(_SORTS)}
# There is a weight for each fact, one for each sort of mention, and one for the first fact of
# each sort. A calibration starts from these.
DEFAULT_WEIGHTS = np.zeros(len(_FACTS) + 2 * len(_SORTS), np.float32)
DEFAULT_WEIGHTS[: len(_FACTS)] = list(_FACTS.values())
_PRIOR_PRECISION = 2.0


class Evidence(NamedTuple):
    """What is known of each link. A chain's other mentions are linked to the one that names it."""

    mentions: list[int]
    named: list[int]
    sorts: list[int]
    facts: list[tuple[float, ...]]

    def table(self) -> NDArray[np.float32]:
        """Gives a row for each link, with a value for each of the weights."""
        table = np.zeros((len(self.facts), len(DEFAULT_WEIGHTS)), np.float32)
        if self.facts:
            rows, columns = np.arange(len(table)), len(_FACTS) + np.array(self.sorts)
            table[:, : len(_FACTS)], table[rows, columns] = self.facts, 1
            table[rows, columns + len(_SORTS)] = table[:, 0]
        return table


def link_scores(
    count: int, evidence: Evidence, weights: NDArray[np.float32]
) -> NDArray[np.float64]:
    """Gives each mention's score. Only the one that names its chain has 1."""
    scores = np.ones(count)
    if evidence.mentions:
        scores[evidence.mentions] = _SURE / (1 + np.exp(-(evidence.table() @ weights)))
    return scores


def fit_weights(
    table: NDArray[np.float32], is_right: NDArray[np.bool_]
) -> NDArray[np.float32]:
    """Gives the likeliest weights under a prior around the default ones, by Newton's method."""
    weights = DEFAULT_WEIGHTS.astype(float)
    for _ in range(30):
        p = 1 / (1 + np.exp(-(table @ weights)))
        gradient = table.T @ (p - is_right) + _PRIOR_PRECISION * (weights - DEFAULT_WEIGHTS)
        hessian = table.T * (p * (1 - p)) @ table + _PRIOR_PRECISION * np.eye(len(weights))
        step = np.linalg.solve(hessian, gradient)
        weights -= step / max(1.0, np.abs(step).max())
    return weights.astype(np.float32)


def gather_evidence(
    m: Mentions, chains: Ints, options: Options, spoken: dict[int, tuple[int, float]]
) -> Evidence:
    """`spoken` has the target and the probability of each link that a speaker has decided."""
    evidence, chain_of = Evidence([], [], [], []), chains.tolist()
    sizes = Counter(chain_of)
    if len(sizes) == len(chain_of):
        return evidence
    members: dict[int, list[int]] = {chain: [] for chain, size in sizes.items() if size > 1}
    for i, chain in enumerate(chain_of):
        if chain in members:
            members[chain].append(i)
    judge = _Judge(m, chain_of, options, spoken)
    for own in members.values():
        named = judge.naming_mention(own)
        for i, sort, facts in judge.links(own, named):
            evidence.mentions.append(i)
            evidence.named.append(named)
            evidence.sorts.append(_SORT_NUMBERS[sort])
            evidence.facts.append(facts)
    return evidence


def _log_odds(probability: float) -> float:
    return math.log((probability + 0.005) / (1.005 - min(probability, 1.0)))


class _Judge:
    """The mentions as lists, which a loop reads faster than arrays."""

    def __init__(
        self,
        m: Mentions,
        chain_of: list[int],
        options: Options,
        spoken: dict[int, tuple[int, float]],
    ) -> None:
        self._m, self._chain_of, self._options, self._spoken = m, chain_of, options, spoken
        self._kinds, self._groups, self._sentences, self._genders, self._labels = (
            values.tolist() for values in (m.kind, m.group, m.sentence, m.gender, m.label)
        )
        self._scores, self._people = m.score.tolist(), m.is_person.tolist()
        self._docs, self._ends, self._numbers = (
            m.doc.tolist(),
            m.end.tolist(),
            m.number.tolist(),
        )

    def naming_mention(self, own: list[int]) -> int:
        """Gives the fullest name, or else the first description, or else the first pronoun."""
        named = min(own, key=self._kinds.__getitem__)
        if named in (names := self._m.names):
            return max(
                (i for i in own if i in names), key=lambda i: min(len(names[i].words), 2)
            )
        return named

    def links(
        self, own: list[int], named: int
    ) -> Iterator[tuple[int, str, tuple[float, ...]]]:
        m, kinds, sentences, scores = self._m, self._kinds, self._sentences, self._scores
        has_name = kinds[named] == NAME
        text_key, number = m.text_key.item(named), m.number.item(named)
        is_long = not has_name and m.end.item(named) - m.start.item(named) > 5
        gender = max((self._genders[i] for i in own), key=abs)
        paths = self._paths(own, named, has_name)
        last_described = sentences[named]
        for count, i in enumerate(own):
            kind, group = kinds[i], self._groups[i]
            if i != named:
                path, choice, antecedent = paths[i]
                wanted = en.GROUP_GENDERS.get(group, 0)
                agreement = wanted * gender if abs(gender) >= BY_GIVEN_NAME else 0
                is_plural = group in en.PLURAL_GROUPS if group else m.number.item(i) > 0
                recent_rivals, is_alone = (
                    self._rivals(i, antecedent) if group in en.THIRD_PERSON else (0, False)
                )
                yield (
                    i,
                    self._sort(i, named, text_key),
                    (
                        _log_odds(path),
                        _log_odds(choice),
                        has_name,
                        math.log1p(max(0, sentences[i] - last_described)),
                        math.log1p(count),
                        scores[i],
                        scores[named],
                        self._labels[i] == self._labels[named],
                        math.log1p(recent_rivals),
                        is_alone,
                        agreement > 0,
                        agreement < 0,
                        bool(wanted) and not self._people[named],
                        kind != NAME
                        and kinds[named] != PRONOUN
                        and is_plural != (number > 0)
                        and not (has_name and not is_plural),
                        is_long,
                        sentences[antecedent] == sentences[i],
                        kinds[antecedent] == PRONOUN,
                        kinds[antecedent] != PRONOUN
                        and (
                            not antecedent
                            or sentences[antecedent - 1] != sentences[antecedent]
                        ),
                    ),
                )
                # The text's own pronouns overrule what a given name suggests.
                if wanted and path >= _SETTLED and abs(gender) <= BY_GIVEN_NAME:
                    gender = wanted * BY_GIVEN_NAME
            if kind != PRONOUN:
                last_described = sentences[i]

    def _paths(
        self, own: list[int], named: int, has_name: bool
    ) -> dict[int, tuple[float, float, int]]:
        """Gives for each mention the probability of its paths and of its own choice, and its
        likeliest antecedent.
        """
        reach = (
            {i: 1.0 for i in own if self._kinds[i] == NAME} if has_name else {named: 1.0}
        )
        inside = set(own)
        paths: dict[int, tuple[float, float, int]] = {}
        for i in own:
            path = choice = best = 0.0
            antecedent = named
            for j, probability in self._options.get(i, (1.0, ()))[1]:
                if j in inside:
                    choice += probability
                    path += probability * reach.get(j, 0.0)
                    if probability > best:
                        best, antecedent = probability, j
            if i == named:  # A mention before the name is as sure as the name's link to it.
                reach |= {j: max(choice * 0.9, reach.get(j, 0.0)) for j in own if j < i}
                paths |= {j: (reach[j], *paths[j][1:]) for j in paths}
            paths[i] = reach.setdefault(i, path), choice, antecedent
        for i in inside.intersection(self._spoken):
            target, probability = self._spoken[i]
            paths[i] = probability * reach.get(target, 1.0), probability, target
        return paths

    def _sort(self, i: int, named: int, text_key: int) -> str:
        m = self._m
        if i in self._spoken:
            return "by its speaker"
        if self._groups[i]:
            return _GROUP_SORTS[self._groups[i]]
        if self._kinds[i] == NAME:
            is_same = m.last_word.item(i) == m.last_word.item(named)
            return "the same name" if is_same else "another name"
        if m.text_key.item(i) == text_key:
            return "the same words"
        is_same = self._kinds[i] == NOMINAL and m.stem.item(i) == m.stem.item(named)
        return "the same head" if is_same else "another description"

    def _rivals(self, i: int, antecedent: int) -> tuple[int, bool]:
        """Count the other entities that fit a pronoun and are as recent as its antecedent.

        Also gives whether none fits among all the last mentions.
        """
        start, group, chains = self._m.start.item(i), self._groups[i], self._chain_of
        gender, is_plural = en.GROUP_GENDERS.get(group, 0), group in en.PLURAL_GROUPS
        recent, is_alone = set(), True
        for j in range(i - 1, max(i - _MOST_RIVALS, -1), -1):
            is_recent = self._sentences[j] >= self._sentences[antecedent]
            if self._docs[j] != self._docs[i] or not (is_recent or is_alone):
                break
            if chains[j] == chains[i] or self._ends[j] > start:
                continue
            if self._groups[j]:
                fits = self._groups[j] == group
            elif gender:
                is_one = not self._numbers[j] or self._kinds[j] == NAME
                fits = (
                    is_one
                    and self._people[j]
                    and self._genders[j] * gender > -BY_GIVEN_NAME
                )
            else:
                fits = (self._numbers[j] > 0) == is_plural and (
                    is_plural or not self._people[j]
                )
            if fits:
                is_alone = False
                if is_recent:
                    recent.add(chains[j])
        return len(recent), is_alone
