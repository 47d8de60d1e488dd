"""From ranked candidates to chains, one mention at a time, with what each chain holds so far."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from spacy.attrs import LOWER, ORTH

from ..lang.en import (
    FIRST_PERSON,
    GENERIC_NAMES,
    GROUP_GENDERS,
    SECOND_PERSON,
    THIRD_PERSON,
)
from .confidence import Evidence, Options, gather_evidence
from .mentions import NAME, PRONOUN, Flags, Ints, Mentions
from .names import Name, conflict, read_name
from .people import Person, same_people
from .ranker import Ranking
from .speakers import find_roles
from .wording import (
    described_names,
    lists_as_subjects,
    owners,
    relatives,
    subjects_and_later_objects,
    subjects_and_objects,
)
from .words import STATED

_FAINT = 0.03  # a link that is less likely is left out
_APPOSED = 0.95  # the probability that "the city of Nairobi" is Nairobi
_LISTED = 0.8  # the probability that "they" is the list that was the last subject
_SURE_NAME = 0.7  # the score from which a name's label is believed
_QUOTED_IN_A_STORY = 500  # mentions. In a shorter text, the network follows the narrator.
_PRONOUNS_SHARE = 0.6  # of the odds that a link needs, as "it" seldom stands for nothing
_REFUSED_WEIGHT = 0.7  # of a pronoun that a chain of the other gender has refused
_TITLES_WEIGHT = 1000  # as so many pronouns
_SURE_PRONOUN = 0.95  # one with this score keeps its label, whatever its chain says
# The votes of a name, a nominal and a pronoun for the label of their chain.
_SAY = np.array([3.0, 2.0, 1.0])

_Spelling = tuple[int, int, tuple[str, ...]]  # a name's Doc, its label and its words


def link(
    m: Mentions, rankings: Iterable[Ranking], threshold: float, follow_speakers: bool
) -> tuple[Ints, Evidence]:
    """Gives the number of each mention's chain, and what the scores of the links are made from.

    A name goes where the same name has gone before, at any distance. Any other mention joins
    the chain whose mentions together are likeliest, if that chain admits it.

    threshold: The share that a chain needs, between itself and a new one.
    """
    odds = threshold / (1 - threshold) if threshold < 1 else np.inf
    options = _options(rankings, odds * _PRONOUNS_SHARE)
    described = dict(described_names(m))
    for outer in described:
        options.pop(outer, None)
    for they, whole in lists_as_subjects(m):
        # Corpora have few such lists, so the ranker underrates them.
        alone, antecedents = options.get(they, (1.0, []))
        others = [(j, p * (1 - _LISTED)) for j, p in antecedents]
        options[they] = alone * (1 - _LISTED), [(whole, _LISTED), *others]
    growing = _GrowingChains(m, described)
    for i in growing.turns(options):
        growing.add(i, *options.get(i, (1.0, [])), odds)
    chains = growing.finish()
    options |= {
        outer: (1 - _APPOSED, [(name, _APPOSED)]) for outer, name in described.items()
    }
    spoken = _follow_speakers(m, chains) if follow_speakers else {}
    return chains, gather_evidence(m, chains, options, spoken)


def _follow_speakers(m: Mentions, chains: Ints) -> dict[int, tuple[int, float]]:
    """Move each "I" and "you" to the chain of who speaks or is spoken to, where that is known.

    Gives the mention that each is linked to, with the probability.
    """
    spoken: dict[int, tuple[int, float]] = {}
    unnamed: dict[tuple[int, ...], int] = {}  # the first "I" under each label, such as "Q:"
    before = chains.copy()
    for i, is_speaker, turn in find_roles(m):
        speaker = turn.speaker and before.item(turn.speaker.mention)
        clues = (
            [turn.speaker]
            if is_speaker
            else [c for c in turn.addressees if before[c.mention] != speaker]
        )
        if clue := next(filter(None, clues), None):
            spoken[i], chains[i] = clue, before[clue.mention]
        elif is_speaker and turn.label:
            first = unnamed.setdefault((m.doc.item(i), *turn.label), i)
            spoken[i], chains[i] = (first, 0.95), len(m) + first
        elif not is_speaker and before[i] == speaker:
            chains[i] = len(m) + i
    return spoken


class _GrowingChains:
    """The chains of a batch, each known by one of its mentions, with what they hold so far."""

    def __init__(self, m: Mentions, described: dict[int, int]) -> None:
        """`described` has the name that each of some descriptions ends in."""
        self._described = described
        self._m, self._is_person = m, m.is_person.tolist()
        self._groups = m.group.tolist()
        # Capitals tell a name from a word that the network has only taken for one.
        is_name = m.kind == NAME
        sure = (is_name & m.has_capital & (m.is_person | (m.score > _SURE_NAME))).nonzero()[
            0
        ]
        keys = np.where(m.is_person, m.name_key, ~m.text_key) + (m.doc << 32)
        self._keys = dict(zip(sure.tolist(), keys[sure].tolist(), strict=True))
        capitals = (m.tokens[ORTH] != m.tokens[LOWER]).cumsum()
        has_capital = (capitals[m.end - 1] > capitals[m.start]) | (is_name & m.has_capital)
        self._may_have_name = (has_capital & ~m.is_person & (m.kind != PRONOUN)).tolist()
        self._owners = owners(m)
        # The mentions that each cannot share a chain with.
        self._partners: dict[int, list[int]] = defaultdict(list)
        for owned, own in self._owners.items():
            self._partners[owned] += own
            for owner in own:
                self._partners[owner].append(owned)
        for subject, other in (*subjects_and_objects(m), *subjects_and_later_objects(m)):
            self._partners[other].append(subject)
        self._narrators = _narrators(m)

        self._chains = list(range(len(m)))
        for i, narrator in self._narrators.items():
            self._chains[i] = narrator
        self._by_key: dict[int, int] = {}
        self._by_words: dict[_Spelling, int] = {}
        self._by_short_form: dict[_Spelling, int | None] = {}  # None where it fits several
        # Each of these is by chain.
        self._genders: dict[int, float] = defaultdict(int)  # male pronouns less female ones
        nouns = (m.gender * ~is_name).nonzero()[0].tolist()
        self._noun_genders = {i: m.gender.item(i) // STATED for i in nouns}
        self._genders |= self._noun_genders
        self._named = set(described)
        self._names: dict[int, set[Name]] = {}  # of things
        # No name joins a narrator, as a wrong one would get half of the book.
        self._persons = {
            i: Person(m.doc.item(i), (), (), 0) for i in {*self._narrators.values()}
        }

    def turns(self, options: Options) -> list[int]:
        """Gives the mentions that may join a chain, in reading order.

        Of "her" and "her mother", the one whose link is surer chooses first. That is the
        owner, unless it is "my" or "your".
        """
        places: dict[int, tuple[int, int]] = {}
        for owned, own in self._owners.items():
            if self._groups[own[0]] not in (*FIRST_PERSON, *SECOND_PERSON):
                places[owned] = max(own), max(own) - owned
        waiting = (options.keys() | self._keys.keys()) - self._narrators.keys()
        return sorted(waiting, key=lambda i: places.get(i, (i, 0)))

    def add(
        self, i: int, alone: float, antecedents: list[tuple[int, float]], odds: float
    ) -> None:
        """`odds` are those that a chain needs against a new one, whose probability is `alone`."""
        chains, key = self._chains, self._keys.get(i)
        barred = {chains[partner] for partner in self._partners.get(i, ())}
        if key in self._by_key and self._by_key[key] not in barred:
            chains[i] = chain = self._by_key[key]
            if self._is_person[i]:
                self._persons[chain].count += 1
            return
        is_named_person = key is not None and self._is_person[i]
        person = Person(self._m.doc.item(i), *self._m.names[i]) if is_named_person else None
        gender = person.title_gender if person else GROUP_GENDERS.get(self._groups[i], 0)
        gender = gender or self._noun_genders.get(i, 0)
        shares: dict[int, float] = {}
        for j, probability in antecedents:
            shares[chains[j]] = shares.get(chains[j], 0.0) + probability
        chain = i
        best = alone * odds * (_PRONOUNS_SHARE if self._groups[i] in THIRD_PERSON else 1)
        for other, share in shares.items():
            if share <= best or other in barred:
                continue
            if gender * self._genders[other] < 0:
                # Such pronouns count a little, or one early mistake would last for a whole book.
                self._genders[other] += (
                    gender * share * _REFUSED_WEIGHT * bool(self._groups[i])
                )
                continue
            # One wrong link between two names would join two people for a whole book.
            if key is not None and (
                other in self._persons or (person and other in self._named)
            ):
                continue
            if not self._has_conflict(i, other):
                chain, best = other, share
        name = self._name(i) if key is not None or chain != i else None
        if name and key is not None and not name.noun:
            # "U.S." goes where "the United States" has gone, and "Acme" where "Acme Inc." has.
            spelling = self._m.doc.item(i), self._m.label.item(i), name.words
            known = self._by_words.get(spelling, self._by_short_form.get(spelling))
            if (
                known is not None
                and known != chain
                and known not in barred
                and not self._has_conflict(i, known)
            ):
                chain = known
            self._by_words.setdefault(spelling, chain)
            self._note_short_forms(i, name, chain)
        chains[i] = chain
        if gender:
            self._genders[chain] += gender * (_TITLES_WEIGHT if person else 1)
        if key is not None:
            self._by_key.setdefault(key, chain)
            self._named.add(chain)
        if person:
            self._persons[chain] = person
        if chain != i and name:
            self._names_of(chain).add(name)

    def _note_short_forms(self, i: int, name: Name, chain: int) -> None:
        """A later "WHO" is the World Health Organization, and "Acme" is Acme Motors."""
        if len(name.words) > 1 and not self._m.is_place.item(i):
            acronym = ("".join(word[0] for word in name.words),)
            beginnings = (name.words[:n] for n in range(1, min(len(name.words), 4)))
            for words in (acronym, *beginnings):
                spelling = self._m.doc.item(i), self._m.label.item(i), words
                if (
                    words[0] not in GENERIC_NAMES
                    and self._by_short_form.setdefault(spelling, chain) != chain
                ):
                    self._by_short_form[spelling] = None

    def _name(self, i: int) -> Name | None:
        return read_name(self._m, i) if self._may_have_name[i] else None

    def _names_of(self, chain: int) -> set[Name]:
        if chain not in self._names:
            self._names[chain] = {name} if (name := self._name(chain)) else set()
        return self._names[chain]

    def _has_conflict(self, i: int, chain: int) -> bool:
        name = self._name(i)
        return name is not None and any(
            conflict(name, other) for other in self._names_of(chain)
        )

    def finish(self) -> Ints:
        """Join the chains whose names are one person's, and give each mention's chain."""
        owned = [(i, owner) for i, own in self._owners.items() for owner in own]
        pairs = [(i, owner) for i, owner in owned if self._chains[i] == i]
        pairs += relatives(self._m)
        rivals = defaultdict(set)
        for one, other in ((self._chains[i], self._chains[j]) for i, j in pairs):
            rivals[one].add(other)
            rivals[other].add(one)
        first = np.arange(len(self._m))
        if len(self._persons) > 1:
            for same in same_people(self._persons, self._genders, rivals):
                first[same] = min(same)
        for outer, name in self._described.items():
            if self._chains[outer] == outer and outer not in self._persons:
                first[outer] = first[self._chains[name]]
        chains = first[self._chains]
        for i, owner in owned:
            # One of the two links is wrong, and that is seldom the one between names.
            if chains[i] == chains[owner]:
                chains[i] = i if chains[i] != i else len(chains) + i
        return chains


def _narrators(m: Mentions) -> dict[int, int]:
    """Map each "I" outside the quotations of a long story to the first such one."""
    found: dict[int, int] = {}
    if len(m) < _QUOTED_IN_A_STORY:
        return found
    is_quoted = m.quote % 2 == 1
    is_narrator = (m.group == FIRST_PERSON[0]) & ~is_quoted
    for doc in (np.bincount(m.doc, is_quoted) >= _QUOTED_IN_A_STORY).nonzero()[0]:
        own = (is_narrator & (m.doc == doc)).nonzero()[0].tolist()
        found |= dict.fromkeys(own, min(own, default=0))
    return found


def _options(rankings: Iterable[Ranking], least_odds: float) -> Options:
    options: Options = {}
    antecedents: list[tuple[int, float]] = []
    last = -1
    for mentions, candidates, scores, _ in rankings:
        odds, rows = np.exp(np.minimum(scores, 50)), mentions - mentions[0]
        totals = 1 + np.bincount(rows, odds)[rows]
        is_kept = (odds > _FAINT * totals) & (totals - 1 > least_odds)
        pairs = mentions, candidates, odds / totals, 1 / totals
        for i, j, probability, alone in zip(
            *(a[is_kept].tolist() for a in pairs), strict=True
        ):
            if i != last:
                last, antecedents = i, []
                options[i] = alone, antecedents
            antecedents.append((j, probability))
    return options


def settled_labels(m: Mentions, chains: Ints, people: Flags) -> Ints:
    """An unsure pronoun takes its chain's label, as does one word in a person's chain."""
    count = m.label.max() + 1
    votes = np.bincount(
        chains * count + m.label, _SAY[m.kind] * m.score**2, (chains.max() + 1) * count
    )
    label = votes.reshape(-1, count).argmax(axis=1)[chains]
    is_surname = (m.kind == NAME) & (m.end - m.start == 1) & people[label]
    is_open = (m.kind == PRONOUN) & (m.score < _SURE_PRONOUN)
    is_open |= is_surname & (m.score < _SURE_NAME)
    return np.where(is_open, label, m.label)
