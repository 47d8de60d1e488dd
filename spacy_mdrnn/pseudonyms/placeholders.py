"""How placeholders are written, and how they are read back.

A placeholder is a label, a number and, for each form of a name after its first, a few letters:
PERSON_1, PERSON_1b, PERSON_1c. It needs no escape in JSON, HTML, a URL or a file's name.
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

PERSON = "PERSON"
# The label for a text's own words that look like a placeholder which is in use.
VERBATIM = "VERBATIM"
_UNDERSCORE = r"\\{0,2}_"  # as Markdown escapes it, also inside JSON
# What follows a placeholder must not read as a part of it. Only a word with a capital does not.
GLUED = re.compile(r"(?:(?![A-Z][a-z])[A-Za-z0-9]+)?")


class Placeholder(NamedTuple):
    label: str
    number: str
    form: int = 0

    @property
    def entry(self) -> str:
        """The name of its entry in the key."""
        return f"{self.label}_{self.number}"

    def __str__(self) -> str:
        letters, rest = "", self.form
        while rest:
            rest, digit = divmod(rest, len(ascii_lowercase))
            letters = ascii_lowercase[digit] + letters
        return self.entry + letters


def label_name(label: str) -> str:
    """Gives a label as placeholders spell it."""
    return "_".join(re.findall("[A-Z0-9]+", label.upper())) or "ENTITY"


class PlaceholderReader:
    """Finds the placeholders with certain labels, in any letter case."""

    def __init__(self, labels: Iterable[str]) -> None:
        self._whole, self._beginning = _patterns(frozenset(labels))

    def find(self, text: str, start: int = 0) -> Iterator[tuple[int, int, Placeholder]]:
        for match in self._whole.finditer(text, start):
            label, number, letters = match.groups("")
            form = 0
            # No placeholder has so many letters, or has an "a" as the first of them.
            for letter in letters.lower() if len(letters) < 8 else "z" * 8:
                form = form * len(ascii_lowercase) + ascii_lowercase.index(letter)
            form = -1 if letters[:1] in ("a", "A") else form
            yield *match.span(), Placeholder(label.upper().replace("\\", ""), number, form)

    def unfinished(self, text: str, start: int) -> int:
        """Gives the offset from which the text may yet become a placeholder, or a longer one."""
        match = self._beginning.search(text, max(start, len(text) - 100))
        end = match.start() if match else len(text)
        # In "EMAIL_1PERSON", what looks like a beginning is the end of another.
        return next((a for a, b, _ in self.find(text, start) if a < end < b), end)


@lru_cache(maxsize=8)
def _patterns(labels: frozenset[str]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Gives the pattern of a placeholder, and that of its beginning at the end of a text."""

    def any_of(texts: Iterable[str]) -> str:
        longest_first = sorted(texts, key=lambda text: (-len(text), text))
        exact = "|".join(text.replace("_", _UNDERSCORE) for text in longest_first)
        # "salesperson_1" is none, but in "%20PERSON_1" the capitals leave no doubt.
        return rf"(?:{exact}|(?<![A-Za-z0-9])(?i:{exact}))"

    beginnings = {label[:n] for label in labels for n in range(1, len(label) + 1)}
    whole = rf"({any_of(labels)}){_UNDERSCORE}([0-9]+)([a-z]+|[A-Z]+(?![A-Za-z]))?"
    numbered = rf"{any_of(labels)}{_UNDERSCORE}(?:[0-9]+(?:[a-z]*|[A-Z]*))?"
    beginning = rf"(?:{numbered}|{any_of(beginnings)}\\{{0,2}})\Z"
    return re.compile(whole, re.ASCII), re.compile(beginning, re.ASCII)
