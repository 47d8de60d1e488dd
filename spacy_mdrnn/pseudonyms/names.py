"""The words of people's names, and the titles and relatives around them."""

import re
from typing import NamedTuple

from ..lang import de, en
from ..lang.characters import folded

WORD = re.compile(r"[^\W\d_]+")
TITLE_GENDERS = en.TITLE_GENDERS | de.TITLE_GENDERS
FORMS_OF_ADDRESS = en.FORMS_OF_ADDRESS | de.TITLES
# Young and Little are names more often than they are epithets with a capital.
TITLES = (en.TITLES - en.EPITHETS) | FORMS_OF_ADDRESS | {"dear", "the"}
_RELATIVES = en.RELATIVES | de.RELATIVES
_REACH_OF_A_RELATIVE = 30  # characters
_TITLE_BEFORE = re.compile(r"([^\W\d_]+)\.?\s{1,3}(?:(?:Dr|Prof)\.? )*\Z")


class Find(NamedTuple):
    """A stretch to hide, by its offsets in the plain view."""

    start: int
    end: int
    label: str
    score: float  # the probability that it has that label. A rule gives 1.


def words_of(name: str) -> tuple[str, ...]:
    """Gives a name's words as they are compared. "Keller, Anna" has those of "Anna Keller"."""
    surname, comma, given = name.partition(",")
    if comma and folded(given).strip(" .") not in en.GENERATIONS:
        name = f"{given} {surname}"
    return tuple(WORD.findall(folded(name).replace("'", "")))


def title_before(text: str, start: int) -> str:
    """Gives the title before a name, if it is one that tells a man from a woman."""
    match = _TITLE_BEFORE.search(text, max(0, start - 20), start)
    return match[1].lower() if match and match[1].lower() in TITLE_GENDERS else ""


def has_relative_near(text: str, start: int, end: int) -> bool:
    """Whether a word such as "son" stands near a name, in the same sentence."""
    before = text[max(0, start - _REACH_OF_A_RELATIVE) : start].rpartition(". ")[2]
    after = (
        text[end : end + _REACH_OF_A_RELATIVE] if text.startswith((",", " ("), end) else ""
    )
    return not _RELATIVES.isdisjoint(WORD.findall(f"{before} {after}".lower()))


def parts_of(word: str) -> list[str]:
    """Gives the parts of a word in camel case: "JSmithReport" has "J", "Smith" and "Report"."""
    if word[1:].islower() or word.isupper():
        return [word]
    edges = [
        at
        for at in range(1, len(word))
        if word[at].isupper()
        and (not word[at - 1].isupper() or word[at + 1 : at + 2].islower())
    ]
    return [word[a:b] for a, b in zip([0, *edges], [*edges, len(word)], strict=True)]
