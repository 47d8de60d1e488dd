"""One document of a CoNLL-U file, built as its rows arrive."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from ...errors import InputError
from ...spans.tags import tags_to_spans
from ..document import UNTYPED, UNTYPED_LABEL, Document, Mention, TokenText
from ..heads import Node, find_head, kind_of, whole_name
from ..source import Source
from .common.tagged import NUMBERED_SPANS, TagReader

ROW = re.compile(r"\d{1,5}([-.]\d{1,5})?(\t[^\t]*){9}")
# "(e1-PER" opens a mention, "e1)" closes one, and "(e1-PER)" does both.
_BRACKET = re.compile(r"\((?P<opens>[^()]+)(?P<single>\))?|(?P<closes>[^()]+)\)")
_ONLY_LINKS = "mentions have no type, so only their chains are learned and scored"
_TAG_KEYS = ("name", "ne", "ner")


@lru_cache(maxsize=1)
def _has_types(source: Source, fields: tuple[str, ...]) -> bool:
    openings = (
        bracket["opens"] or ""
        for _, line in source.lines()
        for brackets in re.findall(r"Entity=([^|\t]*)", line)
        for bracket in _BRACKET.finditer(brackets)
    )
    named = (dict(zip(fields, opening.split("-"), strict=False)) for opening in openings)
    return any(values.get("etype") or values.get("entity") for values in named)


class _Opening(NamedTuple):
    line: int
    token: int
    row: int  # like `token`, but counting empty nodes too
    label: str
    head: str  # the head field: a place among the mention's rows, from 1


class _Contraction(NamedTuple):
    """A token of several words, such as "don't" or "au"."""

    words: range
    rest: str  # of the token, after the words so far
    space_after: bool


class GrowingDocument:
    def __init__(
        self, source: Source, id: str | None = None, domain: str | None = None
    ) -> None:
        self.source = source
        self.id = id
        self.domain = domain
        self._tag_reader = TagReader(source)
        self._tags: list[tuple[int, str]] = []  # the line and tag of the sentence's tokens
        self.text = TokenText()
        self._open: dict[str, list[_Opening]] = defaultdict(list)  # a stack for each entity
        self._nodes: list[Node] = []  # one for each token
        self._rows: list[int | None] = []  # each row's token; None for an empty node
        self._contraction: _Contraction | None = None  # the sentence's last
        self._numbered: dict[str, tuple[_Opening, list[int]]] = {}  # with their tokens
        self._untyped: list[Mention] = []  # in a file where other mentions have a type

    @property
    def has_open_mention(self) -> bool:
        return any(self._open.values())

    def end_sentence(self) -> None:
        first = len(self.text.tokens) - len(self._tags)
        for start, end, label in tags_to_spans([tag for _, tag in self._tags]):
            opening = _Opening(self._tags[start][0], first + start, 0, label, "")
            self.text.mentions.append(self._mention(opening, first + end))
        for opening, tokens in self._numbered.values():
            mention = self._mention(opening, tokens[-1] + 1)
            if tokens[-1] - tokens[0] < len(tokens):
                self.text.mentions.append(mention)
            else:
                self.text.skipped.append((mention, "discontinuous"))
        self._tags, self._numbered, self._contraction = [], {}, None
        self.text.start_sentence()

    def add_row(self, line: int, row: str, fields: list[str]) -> None:
        cells = row.split("\t")
        if not ROW.fullmatch(row) or not cells[1]:
            raise InputError(
                f"{self._place(line)}: expected an index, a word and eight more "
                f"columns between tabs, found {row[:80]!r}."
            )
        index, word = cells[:2]
        items = (item.partition("=") for item in cells[9].split("|"))
        misc = {key.lower(): value for key, _, value in items}
        space_after = misc.get("spaceafter", "").lower() != "no"
        self.text.real_text |= not space_after
        first, first_row = len(self.text.tokens), len(self._rows)
        if "-" in index:
            start, end = map(int, index.split("-"))
            self._contraction = _Contraction(range(start, end + 1), word, space_after)
        elif "." in index:  # an empty node is no token
            self._rows.append(None)
        else:
            parent = None
            if cells[6].isdecimal():
                parent = first + int(cells[6]) - int(index) if int(cells[6]) else -1
            self._nodes.append(Node(cells[3].upper(), parent, cells[7]))
            self._rows.append(first)
            self._add_word(int(index), word, space_after)
            self._tags.append((line, self._tag(line, misc)))
        brackets = misc.get("entity", "") if not self.source.options.spans_key else ""
        if _BRACKET.sub("", brackets):
            raise InputError(f"{self._place(line)}: cannot read Entity={brackets}.")
        for bracket in _BRACKET.finditer(brackets):
            entity = bracket["closes"]
            if bracket["opens"]:
                values = bracket["opens"].split("-")
                entity = values[0]
                head = dict(zip(fields, values, strict=False)).get("head", "")
                label = self._label(fields, values)
                self._open[entity].append(_Opening(line, first, first_row, label, head))
            if bracket["closes"] or bracket["single"]:
                self._close(line, entity)

    def _add_word(self, index: int, word: str, space_after: bool) -> None:
        """The text keeps a contraction as it is written. It is cut only where its words are."""
        whole = self._contraction
        if whole is None or index not in whole.words:
            self.text.add_token(word, space_after=space_after)
        elif not whole.rest:
            self.text.repeat_token()
        elif (
            index != whole.words[-1] and whole.rest.startswith(word) and whole.rest != word
        ):
            self.text.add_token(word, space_after=False)
            self._contraction = whole._replace(rest=whole.rest.removeprefix(word))
        else:
            self.text.add_token(whole.rest, space_after=whole.space_after)
            self._contraction = whole._replace(rest="")

    def _tag(self, line: int, misc: dict[str, str]) -> str:
        chosen = self.source.options.spans_key
        keys = [chosen.lower()] if chosen else _TAG_KEYS
        tag = next((misc[key] for key in keys if misc.get(key, "_") != "_"), "O")
        if not self.source.options.label_names and NUMBERED_SPANS.fullmatch(tag):
            token = len(self.text.tokens) - 1
            for number, _, label in (item.partition(":") for item in tag.split(";")):
                opening = _Opening(line, token, 0, label, "")
                self._numbered.setdefault(number, (opening, []))[1].append(token)
            return "O"
        return self._tag_reader.tag(tag, self._place(line))

    def _place(self, line: int) -> str:
        return f"{self.source}, line {line}"

    def _label(self, fields: list[str], values: list[str]) -> str:
        """Empty for a mention without a type, in a file where others have one."""
        named = dict(zip(fields, values, strict=False))
        # GUM before its version 8 calls the type "entity".
        if label := named.get("etype") or named.get("entity"):
            return label
        if _has_types(self.source, tuple(fields)):
            return ""
        self.source.log.note(UNTYPED)
        return UNTYPED_LABEL

    def _close(self, line: int, entity: str) -> None:
        if not self._open[entity]:
            raise InputError(
                f"{self._place(line)}: {entity}) closes a mention that is not open."
            )
        opening = self._open[entity].pop()
        start, label, text = opening.token, opening.label, self.text
        place = self._place(opening.line)
        if start == len(text.tokens):
            text.skipped.append((Mention(0, 0, label, place=place), "on an empty node"))
        elif "[" in entity:
            mention = text.mention(start, len(text.tokens), label, place)
            text.skipped.append((mention, "part of a discontinuous mention"))
        else:
            mention = self._mention(opening, len(text.tokens))
            # AnCora gives this one id to all the mentions that are in no chain.
            is_alone = entity.upper().startswith("NOCOREF")
            chain = f"{entity}@{start}-{len(text.tokens)}" if is_alone else entity
            kept = text.mentions if label else self._untyped
            kept.append(mention._replace(chain=chain))

    def _mention(self, opening: _Opening, end: int) -> Mention:
        start, nodes = opening.token, self._nodes
        mention = self.text.mention(start, end, opening.label, self._place(opening.line))
        if start and self.text.tokens[start - 1] == self.text.tokens[start]:
            mention = mention.repaired("expanded to a whole contraction", *mention[:2])
        head = self._stated_head(opening)
        if head is None and (head := find_head(nodes, start, end)) is None:
            return mention
        name = self.text.mention(*whole_name(nodes, head, start, end), opening.label)
        return mention._replace(
            kind=kind_of(nodes[head]),
            head=name[:2],
            head_word=self.text.tokens[head][0] - name.start,
        )

    def _stated_head(self, opening: _Opening) -> int | None:
        if not opening.head:
            return None
        rows = self._rows[opening.row :]
        if not opening.head.isdecimal() or not 1 <= int(opening.head) <= len(rows):
            raise InputError(
                f"{self._place(opening.line)}: the head {opening.head!r} is no place "
                f"in a mention of {len(rows)} words. Does # global.Entity name the fields?"
            )
        return rows[int(opening.head) - 1]

    def finish(self) -> Iterator[Document]:
        self.end_sentence()
        for entity, stack in self._open.items():
            if stack:
                raise InputError(
                    f"{self._place(stack[0].line)}: the mention ({entity} never closes."
                )
        if self._untyped:
            self.source.log.note(_ONLY_LINKS, count=len(self._untyped))
        if self.text.tokens:
            document = self.text.document(self.id, domain=self.domain)
            unknown = [*document.unknown, *(mention[:2] for mention in self._untyped)]
            yield replace(document, unlabelled=self._untyped, unknown=unknown)
