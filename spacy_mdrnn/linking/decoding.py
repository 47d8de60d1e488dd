"""From ranked candidates to chains, one mention at a time, with what each chain holds so far."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import ORTH

from ..spans.person_words import FIRST_PERSON, GROUP_GENDERS, THIRD_PERSON
from .mentions import NAME, PRONOUN, Ints, Mentions
from .people import Person, are_several, same_people
from .ranker import Ranking

_FAINT = 0.03  # a link that is less likely is left out
_SURE_NAME = 0.7  # the score from which a name's label is believed
_QUOTED_IN_A_STORY = 500  # mentions. In a shorter text, the network follows the narrator.
_PRONOUNS_SHARE = 0.6  # of the odds that a link needs, as "it" seldom stands for nothing
_TITLES_WEIGHT = 1000  # as so many pronouns
_SURE_PRONOUN = 0.95  # one with this score keeps its label, whatever its chain says
_SAY = np.array(
    [3.0, 2.0, 1.0]
)  # of a name, a nominal and a pronoun in their chain's label

# For each mention, the probability that it starts a chain, and its likely antecedents.
_Options = dict[int, tuple[float, list[tuple[int, float]]]]


def link(
    m: Mentions, rankings: Iterable[Ranking], people: list[int], threshold: float
) -> Ints:
    """Gives the first mention of each mention's chain.

    A name goes where the same name has gone before, at any distance. Any other mention joins
    the chain whose mentions together are likeliest, if that chain admits it.

    people: The labels of persons.
    threshold: The share that a chain needs, between itself and a new one.
    """
    odds = threshold / (1 - threshold) if threshold < 1 else np.inf
    options = _options(rankings, odds * _PRONOUNS_SHARE)
    is_name, is_person = m.kind == NAME, np.isin(m.label, people)
    # Capitals tell a name from a word that the network has only taken for one.
    is_sure = is_name & (m.tokens[ORTH][m.head] != m.words(m.head))
    is_sure &= is_person | (m.score > _SURE_NAME)
    is_person &= ~are_several(m)
    keys = np.where(is_person, m.name_key, ~m.text_key) + (m.doc << 32)
    names = dict(zip(is_sure.nonzero()[0].tolist(), keys[is_sure].tolist(), strict=True))
    narrators = _narrators(m)
    groups, person = m.group.tolist(), is_person.tolist()

    chains, by_name = list(range(len(m))), dict[int, int]()
    genders: dict[int, int] = defaultdict(int)  # male pronouns less female ones, by chain
    persons: dict[int, Person] = {}  # by chain
    named: set[int] = set()
    for i, first_word in narrators.items():
        chains[i] = first_word
    # No name joins a narrator, as a wrong one would get half of the book.
    persons |= {i: Person(m.doc.item(i), (), ()) for i in {*narrators.values()}}
    for i in sorted((options.keys() | names.keys()) - narrators.keys()):
        key, gender = names.get(i), GROUP_GENDERS.get(groups[i], 0)
        if key is not None and key in by_name:
            chains[i] = chain = by_name[key]
            if person[i]:
                persons[chain].count += 1
            continue
        new = Person.of(m, i) if key is not None and person[i] else None
        gender = new.title_gender if new else gender
        alone, antecedents = options.get(i, (1.0, []))
        shares: dict[int, float] = {}
        for j, probability in antecedents:
            shares[chains[j]] = shares.get(chains[j], 0.0) + probability
        chain, best = (
            i,
            alone * odds * (_PRONOUNS_SHARE if groups[i] in THIRD_PERSON else 1),
        )
        for other, share in shares.items():
            if share <= best or (gender and gender * genders[other] < 0):
                continue
            # One wrong link between two names would join two people for a whole book.
            if key is None or not (other in persons or (new and other in named)):
                chain, best = other, share
        chains[i] = chain
        if gender:
            genders[chain] += gender * (_TITLES_WEIGHT if new else 1)
        if key is not None:
            by_name[key] = chain
            named.add(chain)
        if new:
            persons[chain] = new
    first = np.arange(len(m))
    for same in same_people(persons, genders):
        first[same] = min(same)
    return first[chains]


def _narrators(m: Mentions) -> dict[int, int]:
    """From each "I" outside the quotations of a long document that has many, to the first."""
    found: dict[int, int] = {}
    is_quoted = m.quote % 2 == 1
    is_narrator = (m.group == FIRST_PERSON[0]) & ~is_quoted
    for doc in (np.bincount(m.doc, is_quoted) >= _QUOTED_IN_A_STORY).nonzero()[0]:
        own = (is_narrator & (m.doc == doc)).nonzero()[0].tolist()
        found |= dict.fromkeys(own, min(own, default=0))
    return found


def _options(rankings: Iterable[Ranking], least_odds: float) -> _Options:
    options: _Options = {}
    antecedents: list[tuple[int, float]] = []
    last = -1
    for found, _, rows, columns, scores in rankings:
        odds = np.exp(scores.clip(max=50))
        totals = 1 + np.bincount(rows, odds)[rows]
        is_kept = (odds > _FAINT * totals) & (totals - 1 > least_odds)
        pairs = (
            found.mentions[rows],
            found.antecedents[rows, columns],
            odds / totals,
            1 / totals,
        )
        for i, j, probability, alone in zip(
            *(a[is_kept].tolist() for a in pairs), strict=True
        ):
            if i != last:
                last, antecedents = i, []
                options[i] = alone, antecedents
            antecedents.append((j, probability))
    return options


def settled_labels(m: Mentions, chains: Ints, people: list[int]) -> NDArray[np.int64]:
    """An unsure pronoun takes its chain's label, as does one word in a person's chain."""
    count = m.label.max() + 1
    votes = np.bincount(chains * count + m.label, _SAY[m.kind] * m.score**2, len(m) * count)
    label = votes.reshape(len(m), count).argmax(axis=1)[chains]
    is_surname = (m.kind == NAME) & (m.end - m.start == 1) & np.isin(label, people)
    is_open = (m.kind == PRONOUN) & (m.score < _SURE_PRONOUN)
    is_open |= is_surname & (m.score < _SURE_NAME)
    return np.where(is_open, label, m.label)
