"""CoNLL-U, with CorefUD's `Entity=` brackets or with tags in the MISC column."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from ...spans.tags import tags_to_spans
from ..document import Document, InputError, Mention, TokenText
from ..heads import Node, find_head, kind_of, whole_name
from ..source import Source
from ..tagged import TagReader

_ROW = re.compile(r"\d{1,5}([-.]\d{1,5})?(\t[^\t]*){9}")
# "(e1-PER" opens a mention, "e1)" closes one, and "(e1-PER)" does both.
_BRACKET = re.compile(r"\((?P<opens>[^()]+)(?P<single>\))?|(?P<closes>[^()]+)\)")
_DEFAULT_FIELDS = "eid-etype-head-other"
_TAG_KEYS = ("name", "ne", "ner")


def recognise(source: Source) -> bool:
    row = next((line for line in source.head() if line[0] != "#"), "")
    # A column file may be ten wide too, but its seventh column is no head index.
    return bool(_ROW.fullmatch(row.rstrip())) and bool(
        re.fullmatch(r"\d+|_", row.split("\t")[6])
    )


def read(source: Source) -> Iterator[Document]:
    part = _Part(source)
    fields = _DEFAULT_FIELDS.split("-")
    for number, line in source.lines():
        if not line.strip():
            part.end_sentence()
            if part.text.is_full and not part.has_open_mention:
                yield from part.finish()
                part = _Part(source, part.id, part.domain)
        elif line.startswith("#"):
            key, _, value = (piece.strip() for piece in line[1:].partition("="))
            if key in ("newdoc", "newdoc id"):
                yield from part.finish()
                part = _Part(source, value or None)
            elif key == "global.Entity" and value:
                fields = value.split("-")
            elif key == "meta::genre":
                part.domain = value
        else:
            part.add_row(number, line.rstrip(), fields)
    yield from part.finish()


class _Opening(NamedTuple):
    line: int
    token: int
    row: int  # like `token`, but counting empty nodes too
    label: str
    head: str  # the head field: a place among the mention's rows, from 1


class _Part:
    """One document of the file, as its rows arrive."""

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
        self._space_after: dict[int, bool] = {}  # for the words of a multiword token

    @property
    def has_open_mention(self) -> bool:
        return any(self._open.values())

    def end_sentence(self) -> None:
        first = len(self.text.tokens) - len(self._tags)
        for start, end, label in tags_to_spans([tag for _, tag in self._tags]):
            opening = _Opening(self._tags[start][0], first + start, 0, label, "")
            self.text.mentions.append(self._mention(opening, first + end))
        self._tags = []
        self.text.start_sentence()
        self._space_after.clear()

    def add_row(self, line: int, row: str, fields: list[str]) -> None:
        cells = row.split("\t")
        if not _ROW.fullmatch(row) or not cells[1]:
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
            self._space_after = dict.fromkeys(range(start, end), False)
            self._space_after[end] = space_after
        elif "." in index:  # an empty node is no token
            self._rows.append(None)
        else:
            parent = None
            if cells[6].isdecimal():
                parent = first + int(cells[6]) - int(index) if int(cells[6]) else -1
            self._nodes.append(Node(cells[3].upper(), parent, cells[7]))
            self._rows.append(first)
            space_after = self._space_after.get(int(index), space_after)
            self.text.add_token(word, space_after=space_after)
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
                label = self._label(line, fields, values)
                self._open[entity].append(_Opening(line, first, first_row, label, head))
            if bracket["closes"] or bracket["single"]:
                self._close(line, entity)

    def _tag(self, line: int, misc: dict[str, str]) -> str:
        chosen = self.source.options.spans_key
        keys = [chosen.lower()] if chosen else _TAG_KEYS
        tag = next((misc[key] for key in keys if misc.get(key, "_") != "_"), "O")
        return self._tag_reader.tag(tag, self._place(line))

    def _place(self, line: int) -> str:
        return f"{self.source}, line {line}"

    def _label(self, line: int, fields: list[str], values: list[str]) -> str:
        named = dict(zip(fields, values, strict=False))
        # GUM before its version 8 calls the type "entity".
        if label := named.get("etype") or named.get("entity"):
            return label
        raise InputError(
            f"{self._place(line)}: the mention ({'-'.join(values)} has no type "
            f"(etype) among its fields, {'-'.join(fields)}."
        )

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
            text.mentions.append(self._mention(opening, len(text.tokens)))

    def _mention(self, opening: _Opening, end: int) -> Mention:
        start, nodes = opening.token, self._nodes
        mention = self.text.mention(start, end, opening.label, self._place(opening.line))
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
        if self.text.tokens:
            yield self.text.document(self.id, domain=self.domain)
