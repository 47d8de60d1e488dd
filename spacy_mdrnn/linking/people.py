"""Which of a document's names are one person: "Dorothea", "Miss Brooke", "Dorothea Brooke"."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from ..lang.en import GENERATIONS, NICKNAMES, RANKS
from .words import BY_GIVEN_NAME, STATED

_CLEAR_GENDER = 2  # pronouns of one gender more than of the other
_MOST_CANDIDATES = 12  # so that a list of a thousand Smiths takes no quadratic time
# A short name that fits several people joins one only if that has this share of their mentions.
_CLEAR_MAJORITY = 0.8
_FULL_FORMS = {
    short: sorted(f for s, f in NICKNAMES if s == short) for short, _ in NICKNAMES
}
_NICKNAMED = {full for _, full in NICKNAMES}


@dataclass(slots=True)
class Person:
    """One way in which a person is named."""

    doc: int
    titles: tuple[str, ...]
    words: tuple[str, ...]
    gender: int  # of its title or its given name, as `name_gender` gives it
    count: int = 1

    @property
    def title_gender(self) -> int:
        return self.gender // STATED if abs(self.gender) == STATED else 0

    @property
    def rank(self) -> str | None:
        return (
            next((title for title in self.titles if title in RANKS), None)
            if self.titles
            else None
        )


@dataclass(slots=True)
class _Entity:
    words: tuple[str, ...]  # of its fullest name
    likely_gender: int  # by the given name in that
    rank: str | None = None
    gender: int = 0  # by its titles and its pronouns
    count: int = 0
    given_name_count: int = 0
    left_out: set[str] = field(default_factory=set)  # middle names that a shorter one drops
    chains: list[int] = field(default_factory=list)

    def admits(self, name: Person, gender: int, family: set[str]) -> bool:
        """`family` has the ranks that stand before the name's last word anywhere in the text."""
        if not self._has_words(name.words):
            return False
        if min(abs(gender), abs(self.gender)) >= _CLEAR_GENDER and gender * self.gender < 0:
            return False
        # Mr Elliot is not Anne Elliot, unless the text itself has called Anne "he".
        if (
            name.title_gender * self.likely_gender < 0
            and name.title_gender * self.gender < _CLEAR_GENDER
        ):
            return False
        rank = name.rank
        if rank and self.rank not in (None, rank):
            return False
        if rank and not self.rank and name.words == self.words[-1:] != self.words:
            if rank == "mrs" and "miss" in family:
                return False  # Mrs. Musgrove is the mother of a Louisa Musgrove.
            if (
                rank in ("mr", "mrs")
                and "mrs" in family
                and self.given_name_count > name.count
            ):
                return False  # Mr. Vincy is Fred Vincy's father.
        # Frank Weston Churchill, who is Frank Churchill, is not Mr. Weston.
        return len(name.words) > 1 or name.words[0] not in self.left_out

    def _has_words(self, words: tuple[str, ...]) -> bool:
        own = self.words
        if len(words) > 1 and words[-1] != own[-1] and own[-1] not in GENERATIONS:
            return False
        rest = iter(own)
        return all(any(_is_same(word, other) for other in rest) for word in words)


def _is_same(word: str, other: str) -> bool:
    if word == other or (word, other) in NICKNAMES or (other, word) in NICKNAMES:
        return True
    return word[0] == other[0] and min(len(word), len(other)) == 1


def same_people(
    persons: Mapping[int, Person],
    genders: Mapping[int, float],
    rivals: Mapping[int, set[int]],
) -> Iterator[list[int]]:
    """Gives lists of chains that are one person. Each chain has one name, and perhaps a gender.

    The fuller names come first, and each shorter one joins the person whose name holds it. If
    it might be any of several, it stays apart, as one wrong choice would last for a whole book.

    rivals: For a chain, those that are known to be other people.
    """
    named = {chain: name for chain, name in persons.items() if name.words}
    uses = Counter((name.doc, word) for name in named.values() for word in name.words)
    first_words = {(p.doc, p.words[0]) for p in named.values() if len(p.words) > 1}
    families: dict[tuple[int, str], set[str]] = defaultdict(set)
    for name in named.values():
        if rank := name.rank:
            families[name.doc, name.words[-1]].add(rank)

    def turn(chain: int) -> tuple[int, bool, bool, int]:
        name = named[chain]
        is_given = not name.titles and (name.doc, name.words[0]) in first_words
        return -len(name.words), not is_given, not name.titles, -name.count

    def may_meet_another(name: Person) -> bool:
        return any(
            uses[name.doc, word] > 1 or word in _FULL_FORMS or word in _NICKNAMED
            for word in name.words
        )

    by_word: dict[tuple[int, str], list[_Entity]] = defaultdict(list)
    entities = []
    for chain in sorted(
        (c for c, name in named.items() if may_meet_another(name)), key=turn
    ):
        name, gender = named[chain], round(genders.get(chain, 0))
        doc, last = name.doc, name.words[-1]
        others = by_word[doc, last][:_MOST_CANDIDATES]
        if len(name.words) == 1 and not others and not name.titles:
            others = [
                e
                for full in _FULL_FORMS.get(last, ())
                for e in by_word[doc, full][:_MOST_CANDIDATES]
            ]
        fitting = [
            other
            for other in others
            if other.admits(name, gender, families.get((doc, last), set()))
            and rivals.get(chain, set()).isdisjoint(other.chains)
        ]
        if (entity := _choose(fitting, name, gender)) is None:
            likely = (
                name.gender
                if abs(name.gender) == BY_GIVEN_NAME and len(name.words) > 1
                else 0
            )
            entities.append(entity := _Entity(name.words, likely))
            for word in dict.fromkeys(name.words):
                by_word[doc, word].append(entity)
        entity.chains.append(chain)
        entity.count += name.count
        entity.gender += gender
        entity.rank = entity.rank or name.rank
        if len(name.words) > 1 and last == entity.words[-1] not in GENERATIONS:
            entity.left_out |= {*entity.words[1:-1]} - {*name.words}
        if not name.titles and name.words == entity.words[:1] != entity.words:
            entity.given_name_count += name.count
    return (entity.chains for entity in entities if len(entity.chains) > 1)


def _choose(fitting: list[_Entity], name: Person, gender: int) -> _Entity | None:
    if len(fitting) > 1 and name.rank:
        fitting = [each for each in fitting if each.rank == name.rank] or fitting
    if len(fitting) > 1:
        # A bare surname is the man of the family, unless its pronouns say otherwise.
        sign = gender or (
            1 if all(name.words[-1] == each.words[-1] for each in fitting) else 0
        )
        fitting = [
            each for each in fitting if (each.gender or each.likely_gender) * sign >= 0
        ] or fitting
    best = max(fitting, key=lambda each: each.count, default=None)
    return (
        best
        if best and best.count >= _CLEAR_MAJORITY * sum(e.count for e in fitting)
        else None
    )
