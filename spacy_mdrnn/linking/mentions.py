"""The mentions of a batch of Docs as arrays, with what their words and their place say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import ENT_TYPE, IDX, IS_STOP, LOWER, ORTH
from spacy.tokens import Doc

from ..annotations.extensions import identities
from ..annotations.tokens import TokenTable
from ..lang.en import NEUTER, name_words
from ..model.request import Encoded
from ..spans.records import KINDS, PERSON_LABELS
from ..text.segmenter.layout import Spellings
from . import words
from .words import BY_GIVEN_NAME, FACTS, STATED, STEMS, name_gender, signed_hash

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

NAME, NOMINAL, PRONOUN = range(len(KINDS))
SINGULAR, PLURAL, COORDINATION = range(3)
OTHER_LABEL = 15  # stands for all labels after the first so many
_KIND_CODES: dict[str | None, int] = {None: -1} | {k: n for n, k in enumerate(KINDS)}
_COLUMNS = [ENT_TYPE, IDX, ORTH, LOWER, IS_STOP]
_SURE = 0.8
_MIX = 0x2545F4914F6CDD1D
_PERSON_TYPES = np.array([signed_hash(label) for label in PERSON_LABELS])[:, None]
_SINGLE_QUOTE = signed_hash("‘")


class Labels(NamedTuple):
    """The linker's labels. Each array says for each label's number whether it is of that sort."""

    numbers: Mapping[int, int]  # by the hash of the label
    people: Flags
    places: Flags
    things: Flags  # which are never "he" or "she"


@dataclass(frozen=True, kw_only=True)
class Mentions:
    """The mentions of a batch, one for each extent, in reading order, by their place in it."""

    tokens: TokenTable
    strings: Spellings
    facts: Ints  # for each token, as words.py has them
    present: int  # all the facts that any token has
    quotes: Ints  # for each token, the edges of quotations up to it. It is odd inside one.
    of_row: Ints  # for each span of the groups, end to end, its mention
    doc: Ints
    start: Ints
    end: Ints
    head: Ints
    label: Ints
    kind: Ints
    score: NDArray[np.float32]
    is_thing: Flags  # surely neither "he" nor "she"
    is_person: Flags  # and only one
    is_place: Flags
    has_capital: Flags  # at its head
    gender: Ints  # as `name_gender` gives it. A pronoun has 0.
    number: Ints
    names: dict[int, "NameWords"]  # of the people
    group: Ints  # of a pronoun, and else 0
    sentence: Ints
    quote: Ints  # `quotes` at its start
    name_start: Ints  # the words with capitals around a name's head, and else the head
    name_end: Ints
    # The hashes of the head, and of the first and the last of those words, in lower case.
    head_word: Ints
    first_word: Ints
    last_word: Ints
    stem: Ints  # a hash of how that last word starts, alike for a plural and its singular
    initials: Ints  # a hash of the initials of a name of several words, or else of the head
    text_key: Ints  # a hash of its words, without articles and "'s"
    name_key: Ints  # the same, of the words from name_start to name_end
    # A Bloom filter of its words that are no stop words, and of its head alone.
    word_bits: Ints
    head_bits: Ints
    states: NDArray[np.int8]  # (tokens, width)

    def __len__(self) -> int:
        return len(self.start)

    def states_of(self, first: int, after: int) -> NDArray[np.int8]:
        """Gives the states of each one's first word, last word and head, side by side."""
        run = slice(first, after)
        positions = np.array([self.start[run], self.end[run] - 1, self.head[run]]).T
        return self.states.take(positions, axis=0).reshape(len(positions), -1)

    def words(self, positions: Ints | slice | int) -> Ints:
        """Gives a hash of each of those tokens in lower case."""
        return self.tokens[LOWER][positions]

    def has(self, positions: Ints, facts: int) -> Flags:
        """Whether the token at each position has any of the facts."""
        return self.facts.take(positions, mode="clip") & facts != 0


class NameWords(NamedTuple):
    """A person's name, in lower case and without stops."""

    titles: tuple[str, ...]
    words: tuple[str, ...]
    gender: int


def read_mentions(
    docs: Sequence[Doc], key: str, labels: Labels, encoded: Sequence[Encoded]
) -> Mentions:
    """Gives the mentions in the Docs' groups of that key, of which one at least has a span."""
    tokens, strings = TokenTable(docs, _COLUMNS), Spellings(docs)
    of_row, score, (doc, start, end, head, label, kind) = _read_groups(tokens, key, labels)
    lower, last = tokens[LOWER], end - 1
    facts = FACTS.look_up(lower, strings)
    present, roles = int(np.bitwise_or.reduce(facts)), facts & words.ROLE
    is_capital, is_word = tokens[ORTH] != lower, start == last

    group = roles[start]
    group *= is_word & (group < words.PARAGRAPH)
    is_pronoun, has_capital = group > 0, is_capital[head]
    if kind.min() < 0:
        kind = np.where(
            kind < 0, np.where(is_pronoun, PRONOUN, NOMINAL - has_capital), kind
        )
    # "Iranian President Hassan Rouhani" is a name, though it opens as a description does.
    is_named_person = (tokens[ENT_TYPE][head] == _PERSON_TYPES).any(axis=0) & has_capital
    kind = np.where(is_named_person & (kind == NOMINAL), NAME, kind)
    is_name = kind == NAME
    name_start, name_end = _names(facts, is_capital, start, end, head, is_name)
    number = _numbers(
        facts, present, is_capital, start, end, head, name_start, name_end, is_name
    )
    is_person = labels.people[label] & ~(is_name & (number == COORDINATION))
    head_word = lower[head]
    names = _name_words(lower, strings, name_start, name_end, is_person & is_name)

    is_solid = facts & words.SLIGHT == 0
    sums = np.zeros(len(lower) + 1, np.int64)
    (lower * is_solid * _MIX).cumsum(out=sums[1:])
    bits = (1 << (lower & 63)) | (1 << ((lower >> 6) & 63))
    is_content = is_solid & (tokens[IS_STOP] | roles == 0)
    content = np.zeros(len(lower) + 1, np.int64)
    np.multiply(bits, is_content, out=content[:-1])
    quotes = _quotations(tokens, roles) if present & words.QUOTATION_MARK else roles & 0
    last_word = lower[name_end - 1]
    states, opens_sentence = (
        encoded[0] if len(encoded) == 1 else map(np.concatenate, zip(*encoded, strict=True))
    )
    return Mentions(
        tokens=tokens,
        strings=strings,
        facts=facts,
        present=present,
        quotes=quotes,
        of_row=of_row,
        doc=doc,
        start=start,
        end=end,
        head=head,
        label=label,
        kind=kind,
        score=score,
        is_thing=np.where(
            is_pronoun, group == NEUTER, labels.things[label] & (score > _SURE)
        ),
        is_person=is_person,
        is_place=labels.places[label],
        has_capital=has_capital,
        gender=_genders(facts[head] * (is_person & ~is_name), present, names, doc),
        number=number,
        names=names,
        group=group,
        sentence=opens_sentence.cumsum()[start],
        quote=quotes[start],
        name_start=name_start,
        name_end=name_end,
        head_word=head_word,
        first_word=lower[name_start],
        last_word=last_word,
        stem=STEMS.look_up(last_word, strings),
        initials=_initials(
            lower * (is_capital & is_content),
            strings,
            head_word,
            start,
            end,
            is_name & ~is_word,
        ),
        text_key=sums[end] - sums[start],
        name_key=sums[name_end] - sums[name_start],
        word_bits=np.bitwise_or.reduceat(content, np.array([start, end]).T.ravel())[::2],
        head_bits=bits[head],
        states=states,
    )


def _read_groups(
    tokens: TokenTable, key: str, labels: Labels
) -> tuple[Ints, NDArray[np.float32], Ints]:
    """Gives each span's mention, the mentions' scores, and their Docs, tokens, labels and kinds.

    It goes by characters, as tokens may have been merged.
    """
    groups = [doc.spans[key] for doc in tokens.docs]
    known = [identities(group) for group in groups]
    counts = list(map(len, known))
    rows = np.concatenate(known).view(np.int64)

    def values(name: str) -> list[Any]:
        each = zip(groups, counts, strict=True)
        return list(chain(*(group.attrs.get(name) or [None] * n for group, n in each)))

    numbers = np.arange(len(groups))
    doc = numbers.repeat(counts)
    characters = tokens[IDX] + (numbers << 40).repeat(list(map(len, tokens.docs)))
    edges = rows[:, :2].T + (doc << 40)
    start, end = (
        characters.searchsorted(edges[0], "right") - 1,
        characters.searchsorted(edges[1]),
    )
    longest = len(tokens)
    heads = start + [longest if head is None else head for head in values("heads")]
    table = np.array(
        [
            doc,
            start,
            end,
            np.minimum(heads, end - 1),
            [
                labels.numbers.get(label, OTHER_LABEL)
                for label in rows[:, 2].view("u8").tolist()
            ],
            list(map(_KIND_CODES.__getitem__, values("kinds"))),
        ]
    )
    scores = np.concatenate([group.attrs["scores"] for group in groups], dtype=np.float32)
    extents = (start << 32) + end
    if not (is_repeat := extents[1:] == extents[:-1]).any():
        return np.arange(len(start)), scores, table
    is_first = np.append(True, ~is_repeat)
    return is_first.cumsum() - 1, scores[is_first], table[:, is_first]


def _names(
    facts: Ints, is_capital: Flags, start: Ints, end: Ints, head: Ints, is_name: Flags
) -> tuple[Ints, Ints]:
    """Gives the words with capitals around each name's head. One without any is taken whole."""
    # A line may end inside a name, and the stop of "Mr." may be a token of its own.
    is_part = np.zeros(len(facts) + 2, bool)
    is_part[1:-1] = is_capital
    is_part[1:-1] |= is_part[:-2] & is_part[2:] & (facts & words.INSIDE_A_NAME != 0)
    others = (~is_part).nonzero()[0]  # one after the positions of their tokens
    after, in_capitals = others.searchsorted(head + 1), is_part[head + 1]
    first = np.maximum(start, others[after - 1] * in_capitals)
    last = np.where(in_capitals, np.minimum(end, others[after] - 1), end)
    return np.where(is_name, first, head), np.where(is_name, last, head + 1)


def _numbers(
    facts: Ints,
    present: int,
    is_capital: Flags,
    start: Ints,
    end: Ints,
    head: Ints,
    name_start: Ints,
    name_end: Ints,
    is_name: Flags,
) -> Ints:
    """A coordination is like "Tom and Mary", "the men and the boys" or "Mr. and Mrs. Weston"."""
    number = (facts[head] & words.PLURAL != 0) * PLURAL
    if not present & words.CONJUNCTION:
        return number
    conjunctions = (facts & words.CONJUNCTION).nonzero()[0]
    holds_one = conjunctions.searchsorted(start) < conjunctions.searchsorted(end - 1)
    for i in holds_one.nonzero()[0].tolist():
        before = _solid(facts, start.item(i), name_start.item(i))
        rest = _solid(facts, name_end.item(i), end.item(i))
        # The earlier members of a list stand between commas.
        while len(rest) > 2 and facts.item(rest[0]) & words.COMMA:
            del rest[0]
            while is_name[i] and len(rest) > 2 and is_capital[rest[0]]:
                del rest[0]
        goes_on = len(rest) > 1 and facts.item(rest[0]) & words.CONJUNCTION
        has_two_titles = len(before) > 1 and facts.item(before[-1]) & words.CONJUNCTION
        if goes_on or (has_two_titles and facts.item(before[0]) & words.GENDERED_TITLE):
            number[i] = COORDINATION
    return number


def _solid(facts: Ints, start: int, end: int) -> list[int]:
    return [at for at in range(start, end) if not facts.item(at) & words.SPACE]


def _name_words(
    lower: Ints, strings: Spellings, start: Ints, end: Ints, is_wanted: Flags
) -> dict[int, NameWords]:
    keys = lower.view("u8")
    return {
        i: _read_name(
            tuple([strings[key] for key in keys[start.item(i) : end.item(i)].tolist()])
        )
        for i in is_wanted.nonzero()[0].tolist()
    }


@lru_cache(maxsize=2**12)
def _read_name(texts: tuple[str, ...]) -> NameWords:
    titles, own = name_words(list(texts))
    return NameWords(titles, own, name_gender(titles, own))


def _genders(
    head_facts: Ints, present: int, names: dict[int, NameWords], doc: Ints
) -> Ints:
    """A surname alone has the gender of the last fuller name that ends in it."""
    genders = head_facts & 0
    if present & (words.MALE_NOUN | words.FEMALE_NOUN):
        genders += STATED * (head_facts & words.MALE_NOUN != 0)
        genders -= STATED * (head_facts & words.FEMALE_NOUN != 0)
    by_surname: dict[tuple[int, tuple[str, ...]], int] = {}
    for i, (titles, own, gender) in names.items():
        surname = doc.item(i), own[-1:]
        if len(own) > 1 or abs(gender) == STATED:
            by_surname[surname] = max(-BY_GIVEN_NAME, min(gender, BY_GIVEN_NAME))
        elif not titles or not gender:
            gender = by_surname.get(surname, gender)
        genders[i] = gender
    return genders


def _initials(
    capitalised: Ints,
    strings: Spellings,
    head_word: Ints,
    start: Ints,
    end: Ints,
    is_long_name: Flags,
) -> Ints:
    """Gives hashes in which "World Health Organization" has the hash of "WHO".

    capitalised: The hash of each token that has an initial, and 0 for the others.
    """
    keys, hashes = head_word.copy(), capitalised.view("u8")
    for i in is_long_name.nonzero()[0].tolist():
        letters = [
            strings[key][0] for key in hashes[start.item(i) : end.item(i)].tolist() if key
        ]
        if len(letters) > 1:
            keys[i] = signed_hash("".join(letters))
    return keys


def _quotations(tokens: TokenTable, roles: Ints) -> Ints:
    """Count for each token the edges of quotations up to it. A paragraph or a Doc ends one."""
    marks = ((roles >= words.PARAGRAPH) & (roles <= words.APOSTROPHE)).nonzero()[0]
    events = [(at, 0) for at in tokens.firsts[:-1].tolist()]
    events += zip(marks.tolist(), roles[marks].tolist(), strict=True)
    edges, is_inside, is_single = np.zeros(len(roles) + 1, np.int64), False, False
    for at, role in sorted(events):
        if role == words.APOSTROPHE and not is_single:
            continue
        if is_inside != (role == words.OPENS or (role == words.TOGGLES and not is_inside)):
            edges[at] += 1
            is_inside = not is_inside
            is_single = is_inside and tokens[ORTH][at] == _SINGLE_QUOTE
    return edges[:-1].cumsum()
