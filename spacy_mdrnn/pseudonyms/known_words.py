"""Finding every further place of the names that are known, however they are written."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from ..lang import en
from ..lang.characters import folded
from ..markup.tags import is_html_tag
from .finding import Reading
from .names import TITLES, WORD, Find, parts_of, words_of
from .placeholders import PERSON

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_LONGEST_WORD = 40  # letters, of a word that is searched
_LEAST_INSIDE = 5  # letters, of a name inside another word
_JOINER = re.compile(r"[ ._+'’-]?")
_INITIALS_BEFORE = re.compile(r"(?<![^\W\d_])(?:(?:[A-Z]\. ?){1,3}|[^\W\d_][._])\Z")
_BEFORE_A_HANDLE = re.compile(
    r"(?:[@~]|\b(?:home|users?|people|staff|author)[/\\=]+)\Z", re.IGNORECASE
)
_BEFORE_A_SPEAKER = re.compile(r"(?:^|[\d\])] )<?\Z", re.MULTILINE)
_IN_A_PATH = re.compile(r"(?<!<)[/\\_=]\Z"), re.compile(r"_|[/\\]\w|\.[a-z]{2,4}\b|@")
_OPENS_A_SENTENCE = re.compile(r"""[.!?:\n>|"“*#-][\s"“(*_]*\Z""")
_NEXT_WORD = re.compile(r" ([^\W\d_]+)")
_AFTER_A_VERB = en.PRONOUNS | en.DETERMINERS | {"be", "not", "do", "there"}
_ENDINGS = ("ed", "es", "ly", "er")  # with which a name is another word, as "homered" is
_DAY = re.compile(r",? \d")


class _Hit(NamedTuple):
    start: int
    end: int
    words: tuple[str, ...]  # of the name, as the key has them
    is_plain: bool  # It is a name wherever it stands, and no ordinary word.


class KnownWords:
    """The words of all the names so far. A search takes no longer the more there are."""

    def __init__(self, ordinary: frozenset[str]) -> None:
        self._ordinary = ordinary
        self._spellings: dict[str, str] = {}  # from any spelling of a word to the key's
        self._pairs: set[tuple[str, str]] = set()  # words that stand in one name
        self._initials: set[tuple[str, str]] = set()  # a word, after the initial of another

    def add(self, name: str, *, is_sure: bool = True) -> None:
        """An ordinary word is learned only from a name that is sure."""
        words = words_of(name)
        others = words_of(name.lower().translate(_UMLAUTS))
        for word, other in zip(words, others, strict=False):
            is_slight = len(word) < 2 or word in en.NAME_PARTICLES or word in en.GENERATIONS
            if not is_slight and (is_sure or not self._is_ordinary(word)):
                self._spellings[word] = word
                self._spellings.setdefault(other, word)
                self._pairs.update((word, each) for each in words[:8] if each != word)
                self._initials.update((each[0], word) for each in words[:8] if each != word)
        for first, rest in re.findall(r"([^\W\d_])['’]([^\W\d_]{3,})", name):  # O'Brien
            self._spellings.setdefault(folded(rest), folded(first + rest))

    def find(self, text: str, reading: Reading) -> Iterator[tuple[Find, tuple[str, ...]]]:
        """Gives each place of a known name, with its words."""
        cache: dict[str, list[_Hit]] = {}
        hits = []
        for match in WORD.finditer(text):
            if (inside := cache.get(word := match[0])) is None:
                inside = cache[word] = self._in_word(word)
            if inside:
                at = match.start()
                hits += [
                    hit._replace(start=at + hit.start, end=at + hit.end) for hit in inside
                ]
        here = {
            w
            for f in reading.finds
            if f.label == PERSON
            for w in words_of(text[f.start : f.end])
        }
        possible = set(reading.possible)
        for hit in self._joined(text, hits):
            if _is_tag(text, hit):
                continue
            if hit.is_plain or self._is_used_as_a_name(
                text, hit, reading, possible, hit.words[0] in here
            ):
                initials = _INITIALS_BEFORE.search(text, max(0, hit.start - 9), hit.start)
                yield (
                    Find(initials.start() if initials else hit.start, hit.end, PERSON, 1.0),
                    hit.words,
                )

    def _is_ordinary(self, word: str) -> bool:
        return (
            len(word) < 3 or word in self._ordinary or word in TITLES or word in en.MONTHS
        )

    def _in_word(self, word: str) -> list[_Hit]:
        """Gives the names in one run of letters, by their offsets in it."""
        if words := self._read(folded(word), is_in_lower_case=not word.istitle()):
            is_plain = len(words) > 1 or not self._is_ordinary(folded(word))
            return [_Hit(0, len(word), words, is_plain)]
        parts = parts_of(word)
        if len(parts) == 1:
            return []
        starts = accumulate(map(len, parts), initial=0)
        return [
            _Hit(at - (at == 1), at + len(part), hit.words, hit.is_plain)
            for part, at in zip(parts, starts, strict=False)
            for hit in self._in_word(part)
        ]

    def _read(self, word: str, *, is_in_lower_case: bool) -> tuple[str, ...]:
        """Gives the known words that are glued together in this one, as in "akeller"."""
        known = self._spellings
        if word in known:
            return (known[word],)
        if self._is_ordinary(word) or len(word) > _LONGEST_WORD:
            return ()
        for at in range(1, len(word)):
            left, right = known.get(word[:at]), known.get(word[at:])
            if left and right and (left, right) in self._pairs:
                return left, right
            if not is_in_lower_case:  # "Alan" is no A. Lan.
                continue
            if right and at <= 2 and len(right) > 2 and (word[0], right) in self._initials:
                return word[0], right
            if (
                left
                and len(word) - at <= 2
                and len(left) > 2
                and (word[at], left) in self._initials
            ):
                return (left,)
        if word.endswith("s") and not self._is_ordinary(word[:-1]) and word[:-1] in known:
            return (known[word[:-1]],)
        if is_in_lower_case:  # as in "kellerfamily" and "xkeller"
            for at in range(1, len(word)):
                for name, rest in ((word[:at], word[at:]), (word[at:], word[:at])):
                    is_rest_slight = (
                        (len(rest) < 3 and rest not in _ENDINGS)
                        or rest in self._ordinary
                        or rest in known
                    )
                    is_name = len(name) >= _LEAST_INSIDE and name in known
                    if is_name and is_rest_slight and not self._is_ordinary(name):
                        return (known[name],)
        return ()

    def _joined(self, text: str, hits: list[_Hit]) -> list[_Hit]:
        """Gives the neighbours that are parts of one name, as in "will.turner", as one."""
        joined: list[_Hit] = []
        for hit in hits:
            last = joined[-1] if joined else None
            if (
                last
                and (last.words[-1], hit.words[0]) in self._pairs
                and _JOINER.fullmatch(text, last.end, hit.start)
                # In "Turner will come", the two differ in their capitals.
                and (
                    text[last.end : hit.start] != " "
                    or text[last.start].islower() == text[hit.start].islower()
                )
            ):
                joined[-1] = _Hit(last.start, hit.end, last.words + hit.words, True)
            else:
                joined.append(hit)
        return joined

    def _is_used_as_a_name(
        self,
        text: str,
        hit: _Hit,
        reading: Reading,
        possible: set[int],
        is_named_here: bool,
    ) -> bool:
        """Judge an ordinary word that is somebody's name too, by what stands around it."""
        start, end, word = hit.start, hit.end, text[hit.start : hit.end]
        near = max(0, start - 12), start
        if _BEFORE_A_HANDLE.search(text, *near):
            return True
        if text.startswith((": ", "> "), end) and _BEFORE_A_SPEAKER.search(text, *near):
            return is_named_here or not word.islower()
        if _IN_A_PATH[0].search(text, *near) or _IN_A_PATH[1].match(text, end):
            return is_named_here and len(word) > 2
        if (
            word.islower()
            or text[start - 1 : start].isalpha()
            or text[end : end + 1].isalpha()
        ):
            return False
        other = bisect_right(reading.others, (start, len(text))) - 1
        if other >= 0 and end <= reading.others[other][1]:
            return False
        if hit.words[0] in en.MONTHS and _DAY.match(text, end):
            return False
        if start in possible:
            return True
        following = _NEXT_WORD.match(text, end)
        opens = start == 0 or _OPENS_A_SENTENCE.search(text, *near)
        if (
            (opens or word.isupper())
            and following
            and following[1].lower() in _AFTER_A_VERB
        ):
            return False  # Will you come? Mark the page.
        is_in_a_heading = word.isupper() or (following and following[1][0].isupper())
        return is_named_here or not (is_in_a_heading or (opens and following))


def _is_tag(text: str, hit: _Hit) -> bool:
    """`<li>` stays, also in a text that names a Mr Li."""
    word = text[hit.start : hit.end]
    return (
        text.endswith(("<", "</"), 0, hit.start)
        and is_html_tag(word)
        and not word.istitle()
    )


class Phrases:
    """Finds runs of words in any letter case, and gives each one's label."""

    def __init__(self) -> None:
        self._labels: dict[tuple[str, ...], str] = {}
        self._lengths: dict[str, set[int]] = defaultdict(set)  # by the first word

    def add(self, words: Iterable[str], label: str) -> None:
        if phrase := tuple(words):
            self._labels[phrase] = label
            self._lengths[phrase[0]].add(len(phrase))

    def find(self, text: str) -> Iterator[Find]:
        if not self._labels:
            return
        matches = list(_TOKEN.finditer(text))
        words = [folded(match[0]) for match in matches]
        for at, word in enumerate(words):
            for length in self._lengths.get(word, ()):
                if at + length <= len(words) and (
                    label := self._labels.get(tuple(words[at : at + length]))
                ):
                    start, end = matches[at].start(), matches[at + length - 1].end()
                    if not _INSIDE_NO_PHRASE.search(text, start, end):
                        yield Find(start, end, label, 1.0)


def phrase_words(text: str) -> list[str]:
    return _TOKEN.findall(folded(text))


_TOKEN = re.compile(r"[^\W_]+")
_INSIDE_NO_PHRASE = re.compile(r'["<>|;\t]|,\S')
