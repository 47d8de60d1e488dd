"""Which of a document's names are one person: "Dorothea", "Miss Brooke", "Dorothea Brooke"."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IS_SPACE, LOWER, ORTH

from ..lang.en import (
    CONJUNCTIONS,
    FEMALE,
    GENDERED_NOUNS,
    GENDERED_TITLES,
    GENERATIONS,
    MALE,
    RANKS,
    TITLE_GENDERS,
    name_words,
)
from .mentions import NAME, Mentions

_CLEAR_GENDER = 2  # pronouns of one gender more than of the other
_MOST_CANDIDATES = 50  # so that a list of a thousand Smiths takes no quadratic time
_TITLES = GENDERED_TITLES[MALE] | GENDERED_TITLES[FEMALE]


@dataclass
class Person:
    """One way in which a person is named."""

    doc: int
    titles: tuple[str, ...]
    words: tuple[str, ...]
    count: int = 1

    @classmethod
    def of(cls, m: Mentions, i: int) -> "Person":
        doc = m.doc.item(i)
        strings = m.tokens.docs[doc].vocab.strings
        keys = m.tokens[LOWER][m.name_start[i] : m.name_end[i]].view("u8").tolist()
        return cls(doc, *name_words([strings[key] for key in keys]))

    @property
    def title_gender(self) -> int:
        return next((TITLE_GENDERS[t] for t in self.titles if t in TITLE_GENDERS), 0)

    @property
    def rank(self) -> str | None:
        return next((title for title in self.titles if title in RANKS), None)


def are_several(m: Mentions) -> NDArray[np.bool_]:
    """Which names are like "Tom and Mary" or "Mr. and Mrs. Weston", and so no one person's."""
    # A line may end on either side of the conjunction.
    words = (m.tokens[IS_SPACE] == 0).nonzero()[0]
    after, before = words.searchsorted(m.name_end), words.searchsorted(m.name_start) - 1
    right, second, left = (words.take(n, mode="clip") for n in (after, after + 1, before))
    lower = m.tokens[LOWER]
    goes_on = m.is_among(right, CONJUNCTIONS) & (right < second) & (second < m.end)
    goes_on &= m.tokens[ORTH][second] != lower[second]
    has_two_titles = m.is_among(left, CONJUNCTIONS) & (left > m.start)
    has_two_titles &= m.is_among(m.start, _TITLES)
    return (m.kind == NAME) & (goes_on | has_two_titles)


def noun_genders(m: Mentions, is_person: NDArray[np.bool_]) -> dict[int, int]:
    """Gives the gender of each description whose head has one, as "her brother" has."""
    return {
        i: gender
        for gender, nouns in GENDERED_NOUNS.items()
        for i in (m.is_among(m.head, nouns) & is_person & (m.kind != NAME))
        .nonzero()[0]
        .tolist()
    }


@dataclass
class _Entity:
    words: tuple[str, ...]  # of its fullest name
    rank: str | None = None
    gender: int = 0
    count: int = 0
    given_name_count: int = 0
    left_out: set[str] = field(default_factory=set)  # middle names that a shorter one drops
    chains: list[int] = field(default_factory=list)

    def admits(self, name: Person, gender: int, is_of_a_couple: bool) -> bool:
        if min(abs(gender), abs(self.gender)) >= _CLEAR_GENDER and gender * self.gender < 0:
            return False
        title = name.rank
        if title and self.rank not in (None, title):
            return False
        is_formal = title in ("mr", "mrs") and name.words == self.words[-1:] != self.words
        if is_formal and is_of_a_couple and self.given_name_count > name.count:
            return False  # Mr. Vincy is Fred Vincy's father.
        if len(name.words) == 1 and name.words[0] in self.left_out:
            return (
                False  # Frank Weston Churchill, who is Frank Churchill, is not Mr. Weston.
            )
        rest = iter(self.words)
        return all(
            any(_is_same(word, other) for other in rest) for word in name.words
        ) and (
            len(name.words) == 1
            or name.words[-1] == self.words[-1]
            or self.words[-1] in GENERATIONS
        )


def _is_same(word: str, other: str) -> bool:
    return word == other or (min(len(word), len(other)) == 1 and word[0] == other[0])


def same_people(
    persons: Mapping[int, Person],
    genders: Mapping[int, int],
    rivals: Mapping[int, set[int]],
) -> Iterator[list[int]]:
    """Lists of chains that are one person. Each chain has one name, and perhaps a gender.

    The fuller names come first, and each shorter one joins the most mentioned person whose
    name holds it.

    rivals: For a chain, those that are known to be other people.
    """
    first_words = {(p.doc, p.words[0]) for p in persons.values() if len(p.words) > 1}

    wives = {(p.doc, p.words) for p in persons.values() if p.rank == "mrs"}

    def turn(chain: int) -> tuple[int, bool, bool, int]:
        name = persons[chain]
        is_given = not name.titles and (name.doc, name.words[0]) in first_words
        return -len(name.words), not is_given, not name.titles, -name.count

    by_word: dict[tuple[int, str], list[_Entity]] = defaultdict(list)
    entities = []
    for chain in sorted((c for c in persons if persons[c].words), key=turn):
        name, gender = persons[chain], genders.get(chain, 0)
        others = by_word[name.doc, name.words[-1]][:_MOST_CANDIDATES]
        fitting = [
            other
            for other in others
            if other.admits(name, gender, (name.doc, name.words) in wives)
            and rivals.get(chain, set()).isdisjoint(other.chains)
        ]
        if fitting:
            # A bare surname is the man of the family, if there is one.
            entity = max(fitting, key=lambda e: (e.gender * (gender or 1) > 0, e.count))
        else:
            entities.append(entity := _Entity(name.words))
            for word in dict.fromkeys(name.words):
                by_word[name.doc, word].append(entity)
        entity.chains.append(chain)
        entity.count += name.count
        entity.gender += gender
        entity.rank = entity.rank or name.rank
        if len(name.words) > 1 and name.words[-1] == entity.words[-1] not in GENERATIONS:
            entity.left_out |= {*entity.words[1:-1]} - {*name.words}
        if not name.titles and name.words == entity.words[:1] != entity.words:
            entity.given_name_count += name.count
    return (entity.chains for entity in entities if len(entity.chains) > 1)
