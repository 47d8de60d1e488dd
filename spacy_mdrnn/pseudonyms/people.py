"""Which of the key's people a name means. In doubt, it is a new one."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..lang import en
from ..lang.lists import given_names
from .key import Key
from .names import TITLE_GENDERS
from .placeholders import PERSON

Words = tuple[str, ...]
_MOST_NAMESAKES = 50  # Among more, a short name fits no one person.


@dataclass
class Scene:
    """What one document says of its people."""

    # The people that it names in full, by each word of their names.
    by_word: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    # The words of the names that stand beside a word such as "son".
    of_relatives: set[str] = field(default_factory=set)
    # The titles that stand before each name of one word.
    titles: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))


class People:
    def __init__(self, key: Key) -> None:
        self._key = key
        self._by_name: dict[Words, list[str]] = defaultdict(list)
        self._by_word: dict[str, list[str]] = defaultdict(list)  # of full names
        for name, entry in key.entries.items():
            if name.rpartition("_")[0] == PERSON:
                self._index(name, tuple(entry.words))

    def with_full_name(self, words: Words, title: str) -> str:
        """Gives the entry of a name of several words."""
        for order in (words, words[::-1]):
            if same := self._admitting(self._by_name.get(order, ()), title):
                return self._titled(same[0], title)
        namesakes = self._by_word.get(words[-1], [])
        alike = [
            name
            for name in self._admitting(namesakes[:_MOST_NAMESAKES], title)
            if _is_same_name(words, self._words(name))
        ]
        if len(alike) == 1 and len(namesakes) <= _MOST_NAMESAKES:
            if len("".join(words)) > len("".join(self._words(alike[0]))):
                self._rename(alike[0], words)
            return self._titled(alike[0], title)
        # Earlier texts may have given only the surname.
        short = [
            n for n in self._by_name.get(words[-1:], ()) if self._words(n) == words[-1:]
        ]
        if len(short) == 1 and not namesakes and not self._key.entries[short[0]].is_apart:
            gender = TITLE_GENDERS.get(title) or given_names().get(words[0], 0)
            if gender * self._gender(short[0]) >= 0:
                self._rename(short[0], words)
                return self._titled(short[0], title)
        return self._new(words, title)

    def with_one_word(self, word: str, title: str, scene: Scene) -> str:
        """Gives the entry of a surname or a given name that stands alone."""
        titles = scene.titles.get(word, set())
        if not title and len(titles) == 1:
            [title] = titles
        here = sorted(scene.by_word.get(word, ()))
        namesakes = here or self._by_word.get(word, [])[:_MOST_NAMESAKES]
        fitting = self._admitting(namesakes, title)
        if len(fitting) == 1 and len(namesakes) < _MOST_NAMESAKES:
            [name] = fitting
            is_surname = self._words(name)[-1] == word
            # Beside both a Mr and a Mrs Keller, only a known gender says which is Kim Keller.
            is_open = len(titles) > 1 and not (title and self._gender(name))
            is_relative = is_surname and word in scene.of_relatives
            is_attested = (
                here
                or is_surname
                or any(f.lower() == word for f in self._key.entries[name].forms)
            )
            if is_attested and not is_open and not is_relative:
                return self._titled(name, title)
        for name in self._by_name.get((word,), ()):
            entry = self._key.entries[name]
            is_same_title = _rank(entry.title) == _rank(title)
            may_differ = not (entry.title and title) and len(titles) < 2
            if entry.words == [word] and (
                is_same_title or may_differ and len(self._by_name[word,]) == 1
            ):
                return self._titled(name, title)
        name = self._new((word,), title)
        self._key.entries[name].is_apart = bool(namesakes)
        return name

    def _words(self, name: str) -> Words:
        return tuple(self._key.entries[name].words)

    def _gender(self, name: str) -> int:
        entry = self._key.entries[name]
        given = given_names().get(entry.words[0], 0) if len(entry.words) > 1 else 0
        return TITLE_GENDERS.get(entry.title) or given

    def _admitting(self, names: Iterable[str], title: str) -> list[str]:
        """Gives the people who might have that title."""
        gender = TITLE_GENDERS.get(title, 0)
        return [
            name
            for name in names
            if not title
            or (
                _rank(own) == _rank(title)
                or "ms" in (own, title)
                and gender == self._gender(name)
                if (own := self._key.entries[name].title)
                else gender * self._gender(name) >= 0
            )
        ]

    def _titled(self, name: str, title: str) -> str:
        if title and not (entry := self._key.entries[name]).title:
            entry.title = title
            self._key.changes += 1
        return name

    def _new(self, words: Words, title: str) -> str:
        self._index(name := self._key.new_entry(PERSON, list(words)), words)
        return self._titled(name, title)

    def _rename(self, name: str, words: Words) -> None:
        self._key.entries[name].words = list(words)
        self._key.changes += 1
        self._index(name, words)

    def _index(self, name: str, words: Words) -> None:
        self._by_name[words].append(name)
        for word in set(words) if len(words) > 1 else ():
            if name not in self._by_word[word][:_MOST_NAMESAKES]:
                self._by_word[word].append(name)


def _rank(title: str) -> str:
    """Gives one spelling for each title."""
    return {"herrn": "herr", "hr": "herr", "fr": "frau"}.get(title, title)


def _is_same_name(one: Words, other: Words) -> bool:
    """Whether two full names differ only by initials, or by middle names that one leaves out."""
    short, long = sorted((one, other), key=len)
    if one[-1] != other[-1] or not en.GENERATIONS.isdisjoint({*one} ^ {*other}):
        return False
    rest = iter(long[1:])
    return _is_same_word(short[0], long[0]) and all(
        any(_is_same_word(word, each) for each in rest) for word in short[1:]
    )


def _is_same_word(one: str, other: str) -> bool:
    return one == other or (min(len(one), len(other)) == 1 and one[0] == other[0])
