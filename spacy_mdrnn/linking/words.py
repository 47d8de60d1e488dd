"""What the linker knows of each word, as bits, so that one look-up serves all its rules."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray
from spacy.strings import get_string_id

from ..lang import en
from ..lang.characters import folded
from ..lang.lists import genders_by_ending, given_names

# The lowest bits hold a pronoun's group, or one of these roles.
ROLE = 31
PARAGRAPH, OPENS, CLOSES, TOGGLES, APOSTROPHE, CLITIC, ARTICLE = range(21, 28)
_ROLES = {
    word: role
    for role, words in {
        **dict(enumerate(map(str.split, en.PRONOUN_GROUPS), 1)),
        PARAGRAPH: [end * count for end in ("\n", "\r\n") for count in (2, 3, 4)],
        OPENS: ["“", "‘", "„", "«", "``", "「"],
        CLOSES: ["”", "»", "''", "」"],
        TOGGLES: ['"'],
        APOSTROPHE: ["’"],
        CLITIC: ["'s", "’s", "'"],
        ARTICLE: ["the", "a", "an"],
    }.items()
    for word in words
}

_TESTS: list[Callable[[str], object]] = []


def _bit(test: Callable[[str], object]) -> int:
    """Gives the bit that a word in lower case has if it passes the test."""
    _TESTS.append(test)
    return (ROLE + 1) << (len(_TESTS) - 1)


LETTERS = _bit(str.isalpha)
SPACE = _bit(str.isspace)
LINE_BREAK = _bit(lambda word: "\n" in word)
BLANK_LINE = _bit(lambda word: word.count("\n") > 1)
QUOTATION_MARK = _bit(lambda word: OPENS <= _ROLES.get(word, 0) <= TOGGLES)
# Such a word is no part of what makes two mentions the same words.
SLIGHT = _bit(lambda word: word.isspace() or _ROLES.get(word, 0) >= APOSTROPHE)
INSIDE_A_NAME = _bit(lambda word: word.isspace() or word == ".")
COMMA = _bit(",".__eq__)
AFTER_A_LABEL = _bit((":", ">").__contains__)
APPOSITION_MARK = _bit((",", "(", "-", "–", "—").__contains__)
CONJUNCTION = _bit(en.CONJUNCTIONS.__contains__)
OWNER = _bit(en.POSSESSIVE_DETERMINERS.__contains__)
POSSESSIVE_MARK = _bit(en.CLITICS.__contains__)
RELATIVE = _bit(en.RELATIVES.__contains__)
PLURAL = _bit(en.is_plural)
GENDERED_TITLE = _bit(lambda word: word.rstrip(".") in en.TITLE_GENDERS)
MALE_NOUN = _bit(en.GENDERED_NOUNS[en.MALE].__contains__)
FEMALE_NOUN = _bit(en.GENDERED_NOUNS[en.FEMALE].__contains__)
I_OR_YOU = _bit(lambda word: _ROLES.get(word) in (en.FIRST_PERSON[0], *en.SECOND_PERSON))
SPEECH_VERB = _bit(en.SPEECH_VERBS.__contains__)
BEFORE_AN_ADDRESSEE = _bit(en.BEFORE_AN_ADDRESSEE.__contains__)
GREETING = _bit(en.GREETINGS.__contains__)
CLOSING = _bit(en.CLOSINGS.__contains__)
FIELD_NAME = _bit(en.FIELD_NAMES.__contains__)
OBJECT_PRONOUN = _bit(en.OBJECT_PRONOUNS.__contains__)
VERB_OF_IDENTITY = _bit(en.VERBS_OF_IDENTITY.__contains__)
CLAUSE_EDGE = _bit(en.CLAUSE_EDGES.__contains__)
PLACE_NOUN = _bit(en.PLACE_NOUNS.__contains__)

_STEM_LETTERS, _MOST_WORDS = 6, 2**16
_UNSIGNED = 2**64 - 1


class ByWord(dict[int, int]):
    """A number for each word, by its hash, which is worked out once.

    Whoever uses one holds the engine's lock.
    """

    strings: Mapping[int, str]

    def __init__(self, describe: Callable[[str], int]) -> None:
        self._describe = describe

    def __missing__(self, key: int) -> int:
        if len(self) >= _MOST_WORDS:
            self.clear()
        self[key] = value = self._describe(self.strings[key & _UNSIGNED])
        return value

    def look_up(
        self, keys: NDArray[np.int64], strings: Mapping[int, str]
    ) -> NDArray[np.int64]:
        self.strings = strings
        return np.fromiter(map(self.__getitem__, keys.tolist()), np.int64, len(keys))


def signed_hash(text: str) -> int:
    """Gives spaCy's hash of a text, as an array of tokens' attributes has it."""
    return (get_string_id(text) + 2**63 & _UNSIGNED) - 2**63


def _facts(word: str) -> int:
    facts = _ROLES.get(word, 0)
    if word.isalpha() and word not in _LISTED:
        return facts | LETTERS | PLURAL * en.is_plural(word)
    return facts + sum((ROLE + 1) << n for n, test in enumerate(_TESTS) if test(word))


_LISTED = frozenset().union(
    _ROLES,
    en.CONJUNCTIONS,
    en.RELATIVES | en.VERBS_OF_IDENTITY | en.PLACE_NOUNS | en.CLAUSE_EDGES,
    en.TITLE_GENDERS,
    *en.GENDERED_NOUNS.values(),
    en.SPEECH_VERBS | en.BEFORE_AN_ADDRESSEE | en.GREETINGS | en.CLOSINGS | en.FIELD_NAMES,
)
FACTS = ByWord(_facts)
STEMS = ByWord(lambda word: signed_hash(word.rstrip("iesy")[:_STEM_LETTERS] or word))

# How much a mention's gender is known. It has one of these, with the sign of that gender.
BY_ENDING, BY_GIVEN_NAME, STATED = 1, 2, 3


def name_gender(titles: tuple[str, ...], words: tuple[str, ...]) -> int:
    """Gives the likely gender of a person's name, with how much is known of it."""
    for title in titles:
        if title in en.TITLE_GENDERS:
            return STATED * en.TITLE_GENDERS[title]
    if not words or (titles and len(words) == 1):
        return 0
    given = folded(words[0])
    if given in given_names():
        return BY_GIVEN_NAME * given_names()[given]
    endings = genders_by_ending() if len(words) > 1 else {}
    return BY_ENDING * (endings.get(given[-3:]) or endings.get(given[-2:], 0))
