"""CoNLL-U with CorefUD's `Entity=` brackets in the MISC column."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from .document import Document, InputError, Mention, TokenText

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


class _Part:
    """One document of the file, as its rows arrive."""

    def __init__(self, path: Path, id: str | None = None) -> None:
        self.path = path
        self.id = id
        self.domain: str | None = None
        self.text = TokenText()
        # For each entity, a stack of its open mentions: first token, label and line.
        self._open: dict[str, list[tuple[int, str, int]]] = defaultdict(list)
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
        first = len(self.text.tokens)
        if "-" in index:
            start, end = map(int, index.split("-"))
            self._space_after = dict.fromkeys(range(start, end), False)
            self._space_after[end] = space_after
        elif "." not in index:  # an empty node is no token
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
                self._open[entity].append((first, self._label(line, fields, values), line))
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
        start, label, _ = self._open[entity].pop()
        text = self.text
        if start == len(text.tokens):
            text.skipped.append((Mention(0, 0, label), "on an empty node"))
        elif "[" in entity:
            mention = text.mention(start, len(text.tokens), label)
            text.skipped.append((mention, "part of a discontinuous mention"))
        else:
            text.mentions.append(text.mention(start, len(text.tokens), label))

    def finish(self, default_id: str) -> Document:
        for entity, stack in self._open.items():
            if stack:
                raise InputError(
                    f"{self.path}, line {stack[0][2]}: the mention ({entity} never closes."
                )
        return self.text.document(self.id or default_id, domain=self.domain)
