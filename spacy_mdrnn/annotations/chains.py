"""A document's entities, as `doc._.mention_chains` and `span._.mention_chain` give them.

The linker stores only a number with each mention, where its score is. The chains are put
together from those numbers when they are first asked for.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

from spacy.tokens import Doc, Span

from ..errors import InputError
from ..spans.records import PERSON_LABELS
from .extensions import (
    check_fresh,
    check_not_lost,
    fits,
    group_details,
    is_details_key,
    our_groups,
)

if TYPE_CHECKING:
    from .naming import Naming

CHAIN_EXTENSIONS = [
    "doc._.mention_chains",
    "span._.mention_chain",
    "span._.mention_link_score",
]
_SAY = {"name": 3, "nominal": 2}  # in a chain's label, against 1 for any other mention


class _Member(NamedTuple):
    start: int  # by character, as are the next two
    end: int
    head: int
    label: str
    id: str
    kind: str | None
    score: float
    link: float | None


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
        """The label of most of its mentions, among which a name counts most."""
        votes: dict[str, float] = defaultdict(float)
        for member in self._members:
            votes[member.label] += _SAY.get(member.kind or "", 1) * member.score**2
        return max(votes, key=votes.__getitem__)

    @property
    def name(self) -> str:
        """The entity's fullest bare name, or else its first description or its first pronoun.

        A person's name has a title only where nothing else tells two people apart.
        """
        from .naming import plain_text  # spaCy imports this file at its start.

        if naming := self._naming():
            return naming.name
        return plain_text(self._span(min(self._members, key=lambda m: m.kind == "pronoun")))

    @property
    def aliases(self) -> list[str]:
        """The entity's other bare names, the most frequent first."""
        return list(naming.aliases) if (naming := self._naming()) else []

    def _naming(self) -> "Naming | None":
        """The chains of a Doc are named together, as their names must differ."""
        from .naming import name_chains

        if all(member.kind == "pronoun" for member in self._members):
            return None
        if not (index := _index(self.doc)).names:
            capitals = {
                token.idx
                for token in self.doc
                if token.ent_type_ in PERSON_LABELS and not token.is_lower
            }
            names = {
                members[0]: [
                    (self._span(m), m.head)
                    for m in members
                    if m.kind == "name" or (m.kind == "nominal" and m.head in capitals)
                ]
                for members in index.chains
            }
            named = {first: own for first, own in names.items() if own}
            index.names.update(dict.fromkeys(names))
            index.names.update(zip(named, name_chains(list(named.values())), strict=True))
        self._span(self._members[0])  # A chain from before a merge of tokens is an error.
        return index.names.get(self._members[0])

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


class _Index(NamedTuple):
    chains: list[list[_Member]]  # the longest first
    by_extent: dict[tuple[int, int], tuple[_Member, int]]
    by_head: dict[int, list[tuple[_Member, int]]]
    names: dict[
        _Member, "Naming | None"
    ]  # by each chain's first mention, once it is asked for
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
                index.by_extent[member[:2]] = member, number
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
            details: Any = map(entry.get, ("label", "id", "kind", "score", "link"))
            yield _Member(start, end, head, *details), entry["chain"]


def get_mention_chains(doc: Doc) -> list[Chain]:
    return [Chain(doc, *numbered) for numbered in enumerate(_index(doc).chains)]


def _mention_around(span: Span) -> tuple[_Member, int] | None:
    """Gives the mention on the span, or else the shortest one around it that is headed in it."""
    check_fresh(span)
    index, start, end = _index(span.doc), span.start_char, span.end_char
    if found := index.by_extent.get((start, end)):
        return found
    around = (
        (member, number)
        for character in range(start, end)
        for member, number in index.by_head.get(character, ())
        if member.start <= start and end <= member.end
    )
    return min(
        around, key=lambda pair: (pair[0].end - pair[0].start, pair[1]), default=None
    )


def get_mention_chain(span: Span) -> Chain | None:
    """A span that is no mention has the chain of the shortest one around it and headed in it."""
    if (found := _mention_around(span)) is None:
        return None
    return Chain(span.doc, found[1], _index(span.doc).chains[found[1]])


def get_mention_link_score(span: Span) -> float | None:
    """A span that is no mention has the score of the mention that gives it its chain."""
    found = _mention_around(span)
    return found and found[0].link


Span.set_extension("mention_link_score", getter=get_mention_link_score, force=True)
Doc.set_extension("mention_chains", getter=get_mention_chains, force=True)
Span.set_extension("mention_chain", getter=get_mention_chain, force=True)
