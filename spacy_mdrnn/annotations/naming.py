"""Choosing the name of a chain among the words of its mentions."""

import re
from collections import Counter
from typing import NamedTuple

from spacy.tokens import Span, Token

from ..lang.characters import folded
from ..lang.en import CLITICS, CONJUNCTIONS, NAME_PARTICLES, PLACE_NOUNS, TITLES, name_words
from ..lang.lists import given_names, ordinary_words
from ..markup import without_markup
from ..spans.records import PERSON_LABELS

_LONGEST_ACRONYM = 6
# After such a word, a name inside a description is somebody else's.
_BEFORE_ANOTHER = ("of", "to", "for", "with", "by", "from", "who", "that")


class Naming(NamedTuple):
    name: str
    aliases: list[str]


class _Written(NamedTuple):
    """A name as one mention has it."""

    title: str  # with the space after it
    bare: str
    is_a_name: bool = True  # and no description, such as "the mayor of London"


def name_chains(chains: list[list[tuple[Span, int]]]) -> list[Naming]:
    """Gives the names of a Doc's chains.

    chains: Each one's names in reading order, with a character of the head of each.
    """
    written = [[_as_written(span, head) for span, head in names] for names in chains]
    written = [[each for each in names if each.is_a_name] or names for names in written]
    counts = [Counter(each.bare for each in names) for names in written]
    fullest = list(map(_fullest, counts))
    same = Counter(name.lower() for name in fullest)
    surnames = Counter(name.lower().rpartition(" ")[2] for name in fullest)
    namings = []
    for name, own, names in zip(fullest, counts, written, strict=True):
        others = {bare.lower(): bare for bare, _ in reversed(own.most_common())}
        del others[name.lower()]
        if same[name.lower()] > 1 or surnames[name.lower()] > 1:
            titles = Counter(
                each.title for each in names if each.title and each.bare == name
            )
            name = max(titles, key=titles.__getitem__, default="") + name
        namings.append(Naming(name, sorted(others.values(), key=lambda alias: -own[alias])))
    return namings


def with_title(span: Span, head: int) -> str:
    """Gives the name at a mention's head, with any title such as "Mrs." before it."""
    return "".join(_as_written(span, head)[:2])


def _fullest(names: Counter[str]) -> str:
    """Gives the most usual of these names, or a fuller one that holds it or that it abbreviates."""
    usual, earliest = names.most_common(1)[0][0], next(iter(names))
    words = set(name_words(usual.split())[1])
    is_acronym = usual.isupper() and " " not in usual and len(usual) <= _LONGEST_ACRONYM

    def is_fuller(name: str) -> bool:
        own = name_words(name.split())[1]
        is_spelled_out = (
            is_acronym and len(own) > 1 and name[0] == usual[0] and not name.isupper()
        )
        if is_acronym:  # "NASA Ames" is no fuller name of NASA.
            return is_spelled_out and usual not in name.split()
        return words < set(own) and name.isupper() <= usual.isupper()

    # A name of many words that stands only once, and late, may be a slip of the network's.
    fuller = (
        name
        for name, count in names.most_common()
        if is_fuller(name)
        and (count > 1 or name == earliest or is_acronym or _is_plain_pair(name))
    )
    return next(fuller, usual)


def _is_plain_pair(name: str) -> bool:
    """Whether it has two words at most, and opens with no word such as "Naughty"."""
    first, *others = folded(name).split()
    return len(others) < 2 and (first in given_names() or first not in ordinary_words("en"))


def _as_written(span: Span, head: int) -> _Written:
    if (found := _bare_name(span, head)) is None:
        return _Written("", plain_text(span), is_a_name=False)
    first, name = found
    if span.label_ not in PERSON_LABELS or re.search(r" (?:and|&|or) ", name):
        return _Written("", name)
    *before, last = name.split() or [""]
    count = next(
        (n for n, word in enumerate(before) if not _is_title(word, n == len(before) - 1)),
        len(before),
    )
    titles = before[:count]
    if not titles and first > span.start:  # The entity leaves its title out.
        titles = plain_text(span.doc[span.start : first]).split()[-1:]
    kept = [title for title in titles if title[0].isupper() and _is_title(title, False)]
    return _Written(
        "".join(f"{title} " for title in kept[-1:]), " ".join([*before[count:], last])
    )


def _is_title(word: str, is_before_the_surname: bool) -> bool:
    """Young Kim keeps his given name, and "poor Mrs. Holt" loses both words."""
    plain = word.lower().rstrip(".")
    return plain in TITLES and not (is_before_the_surname and word == "Young")


def plain_text(span: Span) -> str:
    """Gives the span's words on one line, without markup and without a closing "'s"."""
    tokens = span[:-1] if len(span) > 1 and span[-1].text in CLITICS else span
    # A mark inside a span has lost its partner, so it is told by being a token of its own.
    return without_markup(
        "".join(t.whitespace_ if _is_markup(t) else t.text_with_ws for t in tokens)
    )


def _is_markup(token: Token) -> bool:
    text = token.text
    is_tag = len(text) > 2 and text[0] + text[-1] == "<>"
    return is_tag or text.startswith("](") or not text.strip("*_`~[]")


def _bare_name(span: Span, head: int) -> tuple[int, str] | None:
    """Gives the first token and the text of the name at a mention's head, if it has one.

    That is the entity there, such as "Jensen Huang" in "CEO Jensen Huang", or else the words
    with capitals.
    """
    doc = span.doc
    start = next((t.i for t in span if t.idx + len(t) > head), span.end - 1)
    end = start + 1
    if doc[start].ent_type:
        while start > span.start and doc[start].ent_iob_ == "I":
            start -= 1
        while end < span.end and doc[end].ent_iob_ == "I":
            end += 1
    elif _ends_in_its_person(span, rest := doc[end : span.end]):
        return _bare_name(rest, span[-1].idx)
    elif doc[start].text.islower():
        # In "the city of Nairobi", the name follows the head.
        is_a_place = (
            doc[start].lower_ in PLACE_NOUNS and len(rest) > 1 and rest[0].lower_ == "of"
        )
        return (
            _bare_name(rest[1:], rest[1].idx)
            if is_a_place and rest[1].text[0].isupper()
            else None
        )
    # An entity may be a whole mention too, as in a pipeline that has no bare names.
    if not doc[start].ent_type or (
        span.label_ in PERSON_LABELS and (start, end) == (span.start, span.end)
    ):
        start = next((t.i for t in span if t.idx + len(t) > head), span.end - 1)
        end = start + 1
        while start > span.start and _goes_on(doc[start - 1], doc[start], doc[start - 1]):
            start -= 1
        while end < span.end and _goes_on(doc[end - 1], doc[end], doc[end]):
            end += 1
    if _is_coordination(span, start, end):
        return span.start, plain_text(span)
    is_slight = (
        t.is_space or t.lower_ in ("the", "a", "an") and t.is_lower for t in doc[start:end]
    )
    start += next((n for n, slight in enumerate(is_slight) if not slight), 0)
    return start, plain_text(doc[start:end])


def _ends_in_its_person(span: Span, after_the_head: Span) -> bool:
    """Whether it is like "party leader Ann Lee", and not like "a friend of Ann Lee"."""
    return (
        span.label_ in PERSON_LABELS
        and len(after_the_head) > 0
        and span[-1].ent_type_ in PERSON_LABELS
        and not any(token.lower_ in _BEFORE_ANOTHER for token in after_the_head)
    )


def _is_coordination(span: Span, start: int, end: int) -> bool:
    """Whether the mention around a name is like "Tom and Mary" or "Mr. and Mrs. Holt"."""
    if (start, end) == (span.start, span.end):
        return False
    before, rest = (
        span.doc[span.start : start].text.split(),
        span.doc[end : span.end].text.split(),
    )
    at = next((n for n, word in enumerate(rest) if word in CONJUNCTIONS), len(rest))
    is_list = all(word[0].isupper() or word == "," for word in rest[:at]) and at + 1 < len(
        rest
    )
    has_two_titles = (
        len(before) > 1 and before[1] in CONJUNCTIONS and _is_title(before[0], False)
    )
    return has_two_titles or (
        is_list and any(word[0].isupper() for word in rest[at + 1 : at + 3])
    )


def _goes_on(left: Token, right: Token, new: Token) -> bool:
    """Whether a name runs from one token to the next. `new` is the one that it would gain."""
    is_title_stop = new.text == "." and (left.text.istitle() or right.text.istitle())
    is_particle = new.text in NAME_PARTICLES or (new.text == "-" and not left.whitespace_)
    return new.text[0].isupper() or new.is_space or is_title_stop or is_particle
