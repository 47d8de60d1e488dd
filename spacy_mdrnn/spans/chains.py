"""A document's entities, as `doc._.mention_chains` and `span._.mention_chain` give them.

The linker stores only a number with each mention, where its score is. The chains are put
together from those numbers when they are first asked for.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span, Token

from .extensions import DETAILS, OURS, group_details
from .person_words import CONJUNCTIONS, EPITHETS, POSSESSIVES, name_words

CHAIN_EXTENSIONS = ["doc._.mention_chains", "span._.mention_chain"]
_SAY = {"name": 3, "nominal": 2}  # in a chain's label, against 1 for any other mention
_CLITICS = ("'s", "’s", "'", "’")


class _Member(NamedTuple):
    start: int  # by character, as are the next two
    end: int
    head: int
    label: str
    id: str
    kind: str | None
    score: float


@dataclass(frozen=True, repr=False)
class Chain:
    """The mentions of one entity."""

    doc: Doc
    number: int  # its place in `doc._.mention_chains`
    _members: list[_Member] = field(compare=False)

    def __len__(self) -> int:
        return len(self._members)

    def __repr__(self) -> str:
        return f"Chain(name={self.name!r}, label={self.label!r}, mentions={len(self)})"

    @cached_property
    def mentions(self) -> list[Span]:
        """In reading order."""
        return list(map(self._span, self._members))

    @property
    def label(self) -> str:
        votes: dict[str, float] = defaultdict(float)
        for member in self._members:
            votes[member.label] += _SAY.get(member.kind or "", 1) * member.score**2
        return max(votes, key=votes.__getitem__)

    @property
    def name(self) -> str:
        """Its full name, or else its first description, or else its first pronoun."""
        known = _index(self.doc).names
        if self.number not in known:
            known[self.number] = self._find_name()
        return known[self.number]

    @property
    def has_only_pronouns(self) -> bool:
        return all(member.kind == "pronoun" for member in self._members)

    def _span(self, member: _Member) -> Span:
        span = self.doc.char_span(*member[:2], member.label, alignment_mode="expand")
        assert span is not None
        if member.id:
            span.id_ = member.id
        return span

    def _find_name(self) -> str:
        names = Counter(
            _bare_name(self._span(member), member.head)
            for member in self._members
            if member.kind == "name"
        )
        if not names:
            first = min(self._members, key=lambda member: member.kind == "pronoun")
            return _text(self._span(first))
        usual, earliest = names.most_common(1)[0][0], next(iter(names))
        words = set(name_words(usual.split())[1])
        # A fuller name that stands only once, and late, may be a slip of the network's.
        fuller = (
            name
            for name, count in names.most_common()
            if words < set(name_words(name.split())[1])
            and (count > 1 or name == earliest)
            and name.isupper() <= usual.isupper()
        )
        return next(fuller, usual)


def _text(span: Span) -> str:
    """On one line, and without a closing "'s"."""
    is_possessive = len(span) > 1 and span[-1].text in _CLITICS
    return " ".join((span[:-1] if is_possessive else span).text.split())


def _bare_name(span: Span, head: int) -> str:
    """Of "the former president Barack Obama, who…", the capitals and the entity at its head."""
    doc = span.doc
    start = next((t.i for t in span if t.idx + len(t) > head), span.end - 1)
    end = start + 1
    if doc[start].text.islower() and not doc[start].ent_type:
        return _text(span)
    while start > span.start and _goes_on(doc[start - 1], doc[start], doc[start - 1]):
        start -= 1
    while end < span.end and _goes_on(doc[end - 1], doc[end], doc[end]):
        end += 1
    rest = doc[end : span.end].text.split()
    if len(rest) > 1 and rest[0] in CONJUNCTIONS and rest[1].istitle():
        return _text(span)  # Tom and Mary
    capitals = (
        t.i
        for t in doc[start:end]
        if not (t.is_space or t.is_lower or t.lower_ in EPITHETS)
    )
    return _text(doc[next(capitals, start) : end])


def _goes_on(left: Token, right: Token, new: Token) -> bool:
    is_title_stop = new.text == "." and (left.text.istitle() or right.text.istitle())
    return right.ent_iob_ == "I" or new.text[0].isupper() or new.is_space or is_title_stop


class _Index(NamedTuple):
    chains: list[list[_Member]]  # the longest first
    by_extent: dict[tuple[int, int], int]
    by_head: dict[int, list[tuple[_Member, int]]]
    names: dict[int, str]


# It holds no Span, which would keep its Doc alive.
_indexes: WeakKeyDictionary[Doc, _Index] = WeakKeyDictionary()


def forget_chains(doc: Doc) -> None:
    """For whoever changes the Doc's mentions."""
    _indexes.pop(doc, None)


def _index(doc: Doc) -> _Index:
    if (index := _indexes.get(doc)) is None:
        by_number: dict[int, dict[tuple[int, int], _Member]] = defaultdict(dict)
        for member, number in sorted(_members(doc), key=_reading_order):
            by_number[number].setdefault(member[:2], member)
        chains = [list(members.values()) for members in by_number.values()]
        index = _Index(sorted(chains, key=len, reverse=True), {}, defaultdict(list), {})
        for number, members in enumerate(index.chains):
            for member in members:
                index.by_extent[member[:2]] = number
                index.by_head[member.head].append((member, number))
        if chains:
            _indexes[doc] = index
    return index


def _reading_order(pair: tuple[_Member, int]) -> tuple[int, int, float]:
    return pair[0].start, -pair[0].end, -pair[0].score


def _members(doc: Doc) -> Iterator[tuple[_Member, int]]:
    """From the groups' attrs, or where those are gone, as after JSON, from `user_data`."""
    groups = [g for g in doc.spans.values() if g.attrs.get(OURS) and "chains" in g.attrs]
    user_data: dict[Any, Any] = doc.user_data
    entries = [entry for group in groups for entry in group_details(group)] or [
        (key[2], key[3], entry)
        for key, stored in user_data.items()
        if isinstance(key, tuple) and key[1:2] == (DETAILS,)
        for entry in stored or ()
    ]
    for start, end, entry in entries:
        if entry.get("chain") is not None:
            head = end - 1 if entry["head"] is None else start + entry["head"]
            details = (entry[name] for name in ("label", "id", "kind", "score"))
            yield _Member(start, end, head, *details), entry["chain"]


def get_mention_chains(doc: Doc) -> list[Chain]:
    return [Chain(doc, *numbered) for numbered in enumerate(_index(doc).chains)]


def get_mention_chain(span: Span) -> Chain | None:
    """A span that is no mention has the chain of the shortest one around it and headed in it."""
    index, (start, end) = _index(span.doc), (span.start_char, span.end_char)
    if (number := index.by_extent.get((start, end))) is None:
        around = [
            (member.end - member.start, number)
            for character in range(start, end)
            for member, number in index.by_head.get(character, ())
            if member.start <= start and end <= member.end
        ]
        if not around:
            return None
        number = min(around)[1]
    return Chain(span.doc, number, index.chains[number])


def replace_pronouns(doc: Doc) -> str:
    """The Doc's text, with the name of its chain in the place of each pronoun.

    A pronoun whose chain has only pronouns stays as it is.
    """
    chains = get_mention_chains(doc)
    # "her" is possessive where it opens a longer mention.
    openings = Counter(member.start for chain in chains for member in chain._members)
    pronouns = sorted(
        (member, chain.name)
        for chain in chains
        if not chain.has_only_pronouns
        for member in chain._members
        if member.kind == "pronoun"
    )
    text, pieces, done = doc.text, [], 0
    for member, name in pronouns:
        if member.start < done:
            continue
        word, (first, space, rest) = text[member.start : member.end], name.partition(" ")
        if word[0].isupper() and word != "I":
            name = name[0].upper() + name[1:]
        elif space and doc.vocab[first].is_stop and first.istitle() and rest[0].islower():
            name = name[0].lower() + name[1:]
        is_her = word.lower() == "her" and openings[member.start] > 1
        if doc.lang_ == "en" and (is_her or word.lower() in POSSESSIVES):
            name += "'s"
        pieces += [text[done : member.start], name]
        done = member.end
    return "".join(pieces) + text[done:]


Doc.set_extension("mention_chains", getter=get_mention_chains, force=True)
Span.set_extension("mention_chain", getter=get_mention_chain, force=True)
