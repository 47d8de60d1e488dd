"""Which names of places, organisations and other things can stand for the same one."""

from functools import lru_cache
from typing import NamedTuple

from spacy.attrs import ORTH

from ..lang import en
from .mentions import Mentions

_LONGEST_NAME = 12  # in tokens, on each side of its head
_COUNTRIES = {name: tuple(row[0].split()) for row in en.COUNTRY_NAMES for name in row}


class Name(NamedTuple):
    """The words that identify a thing: in lower case, and without joiners or a legal form."""

    words: tuple[str, ...]
    is_place: bool
    # For a description such as "the Labour party", its noun. The words are those before it.
    noun: str | None = None
    region: str | None = None  # that follows a place, as in "Paris, Texas"


def read_name(m: Mentions, i: int) -> Name | None:
    """Gives the name around a mention's head, such as "Bank of England". None if it has none."""
    head = m.head.item(i)
    start = max(m.start.item(i), head - _LONGEST_NAME)
    keys = m.tokens[ORTH][start : min(m.end.item(i), head + _LONGEST_NAME)].view("u8")
    texts = tuple(map(m.strings.__getitem__, keys.tolist()))
    return _name_of(texts, head - start, m.is_place.item(i))


@lru_cache(maxsize=2**12)
def _name_of(texts: tuple[str, ...], head: int, is_place: bool) -> Name | None:
    def is_part(text: str) -> bool:
        return text != text.lower() or text[0].isdigit()

    def reach(step: int) -> list[str]:
        """The parts of the name on one side of the head, from the nearest on."""
        parts = []
        for text in texts[head + 1 :] if step > 0 else reversed(texts[:head]):
            if text.lower() in en.NAME_JOINERS or text.isspace() or text in en.CLITICS:
                continue
            if not is_part(text):
                break
            parts.append(text)
        return parts

    is_named = is_part(texts[head])
    parts = [*reversed(reach(-1)), *([texts[head]] if is_named else []), *reach(1)]
    words = [word for text in parts if (word := text.lower().replace(".", ""))]
    words = [word for word in words if word not in en.DETERMINERS]
    while len(words) > 1 and words[-1] in en.LEGAL_FORMS:
        words.pop()
    if not words:
        return None
    # One spelling stands for all those of a country, also in "the US Congress".
    opening = _COUNTRIES.get(words[0], words[:1])
    spelled = _COUNTRIES.get(" ".join(words), (*opening, *words[1:]))
    rest = texts[head:]
    after = rest[rest.index(",") + 1 :] if is_place and "," in rest else ()
    region = after[0].lower() if after and is_part(after[0]) else None
    return Name(spelled, is_place, None if is_named else texts[head], region)


@lru_cache(maxsize=2**12)
def conflict(one: Name, other: Name) -> bool:
    """Whether two names cannot be those of one thing, as "North Korea" and "Korea" cannot."""
    if one.region and other.region and one.region[0] != other.region[0]:
        return True
    if (one.noun or one.words[-1]) == (other.noun or other.words[-1]) and (
        one.noun or other.noun
    ):
        # "the Labour party" is not "the Conservative Party".
        first, second = ({*n.words} - {one.noun, other.noun} for n in (one, other))
        return bool(first and second and first.isdisjoint(second))
    if one.noun or other.noun:
        return False
    short, long = sorted((one.words, other.words), key=lambda words: len("".join(words)))
    if _is_acronym(short, long):
        return False
    extra = _other_words(short, long)
    if extra is None:
        return True
    # A firm's name may lose any words, and a place's only those of its formal title.
    is_place = (one if one.words == short else other).is_place
    is_title = (
        en.FORMAL_PLACE_WORDS.issuperset(extra) and long[-1] not in en.OWN_PLACE_WORDS
    )
    return bool(extra) and is_place and not is_title


def _is_acronym(short: tuple[str, ...], long: tuple[str, ...]) -> bool:
    """Whether the one word has each initial of the others, and only their letters, in order."""
    if len(short) > 1 or len(long) < 2:
        return False
    letters, acronym = iter("".join(long)), iter(short[0])
    return (
        short[0] not in long
        and all(letter in letters for letter in short[0])
        and sum(word[0] in acronym for word in long) >= min(len(long), len(short[0]), 3)
    )


def _other_words(short: tuple[str, ...], long: tuple[str, ...]) -> list[str] | None:
    """Gives the words that the long name has beyond the short one.

    None if it lacks one of those.
    """
    rest = list(long)
    for word in short:
        alike = [
            other for other in rest if word.removesuffix("s") == other.removesuffix("s")
        ]
        if not alike:
            return None
        rest.remove(alike[0])
    return rest
