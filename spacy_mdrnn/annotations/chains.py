"""A document's entities, as `doc._.mention_chains` and `span._.mention_chain` give them.

The linker stores only a number with each mention, where its score is. The chains are put
together from those numbers when they are first asked for.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span

from ..errors import InputError
from .extensions import (
    check_fresh,
    check_not_lost,
    fits,
    group_details,
    is_details_key,
    our_groups,
)

CHAIN_EXTENSIONS = ["doc._.mention_chains", "span._.mention_chain"]
_SAY = {"name": 3, "nominal": 2}  # in a chain's label, against 1 for any other mention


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

    @property
    def mentions(self) -> list[Span]:
        """The chain's spans, in reading order."""
        return list(map(self._span, self._members))

    @property
    def label(self) -> str:
        votes: dict[str, float] = defaultdict(float)
        for member in self._members:
            votes[member.label] += _SAY.get(member.kind or "", 1) * member.score**2
        return max(votes, key=votes.__getitem__)

    @property
    def name(self) -> str:
        """The entity's full name, or else its first description, or else its first pronoun."""
        known, first = _index(self.doc).names, self._members[0]
        if first not in known:
            known[first] = self._find_name()
        return known[first]

    def _span(self, member: _Member) -> Span:
        span = self.doc.char_span(*member[:2], member.label)
        if span is None:
            raise InputError(
                "This chain was made before the Doc's tokens were merged. Take it from "
                "doc._.mention_chains again."
            )
        if member.id:
            span.id_ = member.id
        return span

    def _find_name(self) -> str:
        from .naming import (  # spaCy imports this file at its start.
            fullest_name,
            plain_text,
        )

        if names := [(self._span(m), m.head) for m in self._members if m.kind == "name"]:
            return fullest_name(names)
        return plain_text(self._span(min(self._members, key=lambda m: m.kind == "pronoun")))


class _Index(NamedTuple):
    chains: list[list[_Member]]  # the longest first
    by_extent: dict[tuple[int, int], int]
    by_head: dict[int, list[tuple[_Member, int]]]
    names: dict[_Member, str]  # by the first mention of a chain
    tokens: int  # the number that the Doc had


# It holds no Span, which would keep its Doc alive.
_indexes: WeakKeyDictionary[Doc, _Index] = WeakKeyDictionary()


def forget_chains(doc: Doc) -> None:
    """Drop the Doc's index of chains. Whoever changes its mentions calls this."""
    _indexes.pop(doc, None)


def _index(doc: Doc) -> _Index:
    if (index := _indexes.get(doc)) is None or index.tokens != len(doc):
        by_number: dict[int, dict[tuple[int, int], _Member]] = defaultdict(dict)
        for member, number in sorted(_members(doc), key=_reading_order):
            by_number[number].setdefault(member[:2], member)
        chains = [list(members.values()) for members in by_number.values()]
        index = _Index(
            sorted(chains, key=len, reverse=True), {}, defaultdict(list), {}, len(doc)
        )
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
    """Gives each mention with its chain's number.

    They come from the groups' attrs, or where those are gone, as after JSON, from
    `user_data`.
    """
    check_not_lost(doc)
    groups = [group for group in our_groups(doc) if "chains" in group.attrs]
    user_data: dict[Any, Any] = doc.user_data
    entries = [entry for group in groups for entry in group_details(group)] or [
        (key[2], key[3], entry)
        for key, stored in user_data.items()
        if stored and is_details_key(key) and key[2] >= 0
        if (span := doc.char_span(*key[2:])) is not None
        for entry in stored
        if fits(entry, span)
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
    check_fresh(span)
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


Doc.set_extension("mention_chains", getter=get_mention_chains, force=True)
Span.set_extension("mention_chain", getter=get_mention_chain, force=True)
