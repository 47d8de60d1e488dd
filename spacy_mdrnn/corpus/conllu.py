"""CoNLL-U with CorefUD's `Entity=` brackets in the MISC column."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .document import Document, InputError, Mention, TokenText
from .heads import Node, find_head, kind_of, whole_name

_ROW = re.compile(r"\d+([-.]\d+)?(\t[^\t]*){9}")
_COMMENT = re.compile(r"#\s*(?P<key>[^=]*?)\s*(=\s*(?P<value>.*?)\s*)?")
# "(e1-PER" opens a mention, "e1)" closes one, and "(e1-PER)" does both.
_BRACKET = re.compile(r"\((?P<opens>[^()]+)(?P<single>\))?|(?P<closes>[^()]+)\)")
_DEFAULT_FIELDS = "eid-etype-head-other"


def recognise(lines: list[str]) -> bool:
    row = next((line for line in lines if line.strip() and line[0] != "#"), "")
    # A column file may be ten wide too, but its seventh column is no head index.
    return bool(_ROW.fullmatch(row.rstrip())) and bool(
        re.fullmatch(r"\d+|_", row.split("\t")[6])
    )


def read(path: Path, lines: list[str]) -> Iterator[Document]:
    parts = [_Part(path)]
    fields = _DEFAULT_FIELDS.split("-")
    for number, line in enumerate(lines, 1):
        if not line.strip():
            parts[-1].end_sentence()
        elif comment := _COMMENT.fullmatch(line):
            key, value = comment["key"], comment["value"]
            if key in ("newdoc", "newdoc id"):
                parts.append(_Part(path, value))
            elif key == "global.Entity" and value:
                fields = value.split("-")
            elif key == "meta::genre":
                parts[-1].domain = value
        else:
            parts[-1].add_row(number, line.rstrip(), fields)
    parts = [part for part in parts if part.text.tokens]
    for number, part in enumerate(parts, 1):
        yield part.finish(path.stem if len(parts) == 1 else f"{path.name}:{number}")


class _Opening(NamedTuple):
    line: int
    token: int
    row: int  # like `token`, but counting empty nodes too
    label: str
    head: str  # the head field: a place among the mention's rows, from 1


class _Part:
    """One document of the file, as its rows arrive."""

    def __init__(self, path: Path, id: str | None = None) -> None:
        self.path = path
        self.id = id
        self.domain: str | None = None
        self.text = TokenText()
        self._open: dict[str, list[_Opening]] = defaultdict(list)  # a stack for each entity
        self._nodes: list[Node] = []  # one for each token
        self._rows: list[int | None] = []  # each row's token; None for an empty node
        self._space_after: dict[int, bool] = {}  # for the words of a multiword token

    def end_sentence(self) -> None:
        self.text.start_sentence()
        self._space_after.clear()

    def add_row(self, line: int, row: str, fields: list[str]) -> None:
        cells = row.split("\t")
        if not _ROW.fullmatch(row) or not cells[1]:
            raise InputError(
                f"{self.path}, line {line}: expected an index, a word and eight more "
                f"columns between tabs, found {row[:80]!r}."
            )
        index, word = cells[:2]
        misc = dict(item.partition("=")[::2] for item in cells[9].split("|"))
        space_after = misc.get("SpaceAfter", "").lower() != "no"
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
        brackets = misc.get("Entity", "")
        if _BRACKET.sub("", brackets):
            raise InputError(f"{self.path}, line {line}: cannot read Entity={brackets}.")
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

    def _label(self, line: int, fields: list[str], values: list[str]) -> str:
        named = dict(zip(fields, values, strict=False))
        # GUM before its version 8 calls the type "entity".
        if label := named.get("etype") or named.get("entity"):
            return label
        raise InputError(
            f"{self.path}, line {line}: the mention ({'-'.join(values)} has no type "
            f"(etype) among its fields, {'-'.join(fields)}."
        )

    def _close(self, line: int, entity: str) -> None:
        if not self._open[entity]:
            raise InputError(
                f"{self.path}, line {line}: {entity}) closes a mention that is not open."
            )
        opening = self._open[entity].pop()
        start, label, text = opening.token, opening.label, self.text
        if start == len(text.tokens):
            text.skipped.append((Mention(0, 0, label), "on an empty node"))
        elif "[" in entity:
            mention = text.mention(start, len(text.tokens), label)
            text.skipped.append((mention, "part of a discontinuous mention"))
        else:
            text.mentions.append(self._mention(opening))

    def _mention(self, opening: _Opening) -> Mention:
        """The mention from `opening` to the last token read."""
        start, end, nodes = opening.token, len(self.text.tokens), self._nodes
        mention = self.text.mention(start, end, opening.label)
        head = self._stated_head(opening)
        if head is None and (head := find_head(nodes, start, end)) is None:
            return mention
        name = self.text.mention(*whole_name(nodes, head, start, end), opening.label)
        return mention._replace(kind=kind_of(nodes[head]), head=name[:2])

    def _stated_head(self, opening: _Opening) -> int | None:
        if not opening.head:
            return None
        rows = self._rows[opening.row :]
        if not opening.head.isdecimal() or not 1 <= int(opening.head) <= len(rows):
            raise InputError(
                f"{self.path}, line {opening.line}: the head {opening.head!r} is no place "
                f"in a mention of {len(rows)} words. Does # global.Entity name the fields?"
            )
        return rows[int(opening.head) - 1]

    def finish(self, default_id: str) -> Document:
        for entity, stack in self._open.items():
            if stack:
                raise InputError(
                    f"{self.path}, line {stack[0].line}: the mention ({entity} never closes."
                )
        return self.text.document(self.id or default_id, domain=self.domain)
