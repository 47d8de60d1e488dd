"""Pronouns whose answer is known, made from plain text in the manner of WikiCREM.

Where a passage names two people and repeats one, the repeat becomes a pronoun. The other person
gets a given name of the other gender, so that the pronoun is as clear as the name was.
"""

import random
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from spacy_mdrnn.lang.en import FEMALE, MALE
from spacy_mdrnn.lang.lists import given_names, ordinary_words

from .web_text import Passage

_PRONOUNS = {MALE: ("he", "him", "his"), FEMALE: ("she", "her", "her")}
_SUBJECT, _OBJECT, _OWNER = range(3)
_FULL_NAME = re.compile(r"[A-Z][a-z]+ [A-Z][a-z]+")
_ANY_GENDER = re.compile(
    r"\b(?:he|him|his|she|her|himself|herself|mrs?|ms)\b", re.IGNORECASE
)
_BEFORE_A_SUBJECT = re.compile(
    r"(?:[.!?]\s+|\b(?:that|when|while|because|but|if|where) )\Z"
)
_BEFORE_AN_OBJECT = re.compile(r"\b(?:to|with|for|against|by|about|[a-z]+ed|told|gave) \Z")
_BEFORE_AN_OWNER = re.compile(r"(?:[.!?,]\s+|\b(?!the |an? )[a-z]+ )\Z")
_GIVEN_NAME_ALONE, _SURE = 0.4, 0.8


class _Piece(NamedTuple):
    """A stretch of the passage, with the words that take its place."""

    start: int
    end: int
    words: str
    person: str


def pronoun_lessons(passages: Iterable[Passage]) -> Iterator[dict[str, Any]]:
    """Gives a record with chains for each passage that allows one."""
    rng, ordinary = random.Random(0), ordinary_words("en")
    names = {
        gender: sorted(
            n for n, g in given_names().items() if g == gender and n not in ordinary
        )
        for gender in _PRONOUNS
    }
    for passage in passages:
        people = [
            (a, b) for a, b, label, p in passage.names if label == "PERSON" and p > _SURE
        ]
        gender = rng.choice([MALE, FEMALE])
        if len(people) > 2 and (
            pieces := _pieces(passage.text, people, gender, names, rng)
        ):
            yield _record(passage.text, pieces)


def _pieces(
    text: str,
    people: list[tuple[int, int]],
    gender: int,
    names: dict[int, list[str]],
    rng: random.Random,
) -> list[_Piece] | None:
    """Gives the names up to the first repeat, and the pronoun of that gender in its place."""
    earlier: dict[str, tuple[int, int]] = {}
    for start, end in people:
        name = text[start:end]
        if (surname := name.split()[-1]) not in earlier:
            if " " in name and not _FULL_NAME.fullmatch(name):
                return None
            earlier[surname] = start, end
            continue
        pronoun = _pronoun(text, start, end, gender)
        if len(earlier) < 2 or pronoun is None or _ANY_GENDER.search(text, 0, start):
            return None
        pieces, is_short = [], rng.random() < _GIVEN_NAME_ALONE
        for person, extent in earlier.items():
            given = rng.choice(names[gender if person == surname else -gender]).title()
            pieces.append(
                _Piece(*extent, given if is_short else f"{given} {person}", person)
            )
        return [*pieces, _Piece(start, *pronoun, surname)]
    return None


def _pronoun(text: str, start: int, end: int, gender: int) -> tuple[int, str] | None:
    """Gives the end of what the pronoun replaces and its form, if the words around show that."""
    before, after = text[max(0, start - 20) : start], text[end : end + 4]
    if re.match(r"['’]s [a-z]", after) and _BEFORE_AN_OWNER.search(before):
        end, case = end + 2, _OWNER
    elif re.match(r" (?!and)[a-z]", after) and _BEFORE_A_SUBJECT.search(before):
        case = _SUBJECT
    elif re.match(r"[.,]| (?!and)[a-z]", after) and _BEFORE_AN_OBJECT.search(before):
        case = _OBJECT
    else:
        return None
    word = _PRONOUNS[gender][case]
    return end, word.title() if before.rstrip()[-1] in ".!?" else word


def _record(text: str, pieces: list[_Piece]) -> dict[str, Any]:
    """The text ends with the pronoun's sentence, as later words may have the old genders."""
    new, spans, at = "", [], 0
    for start, end, words, person in pieces:
        new += text[at:start]
        spans.append(
            {
                "start": len(new),
                "end": len(new) + len(words),
                "label": "PER",
                "chain": person,
            }
        )
        new, at = new + words, end
    return {"text": new + re.split(r"(?<=[.!?])\s", text[at:])[0], "spans": spans}
