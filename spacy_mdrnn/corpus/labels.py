"""Renaming, merging and filtering labels, and the names of numbered ones."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from unicodedata import normalize

from ..errors import InputError
from ..files.rows import without_surrogates
from ..spans.records import KINDS
from .document import Document, Mention
from .log import FILTERED
from .source import Source


def listed(values: Iterable[str] | None) -> list[str]:
    """Gives an option's values, which may also stand between commas."""
    return [
        item.strip() for value in values or () for item in value.split(",") if item.strip()
    ]


def read_label_names(names: str) -> dict[int, str]:
    """Gives the labels' names by number, from "O,B-PER" or "1=PER,2=LOC".

    A file may hold the same, one a line.
    """
    is_file = "," not in names and Path(names).is_file()
    items = listed(
        [line for _, line in Source(Path(names)).lines()] if is_file else [names]
    )
    pairs = [item.partition("=") for item in items]
    if all(number.strip().isdecimal() and name for number, _, name in pairs):
        return {int(number): name.strip() for number, _, name in pairs}
    return dict(enumerate(items))


class LabelRules:
    """The user's rules for labels.

    In a pattern, * stands for any characters, and in a new name for what it matched.
    """

    def __init__(
        self,
        *,
        rename: Sequence[str] | None = None,
        keep: Sequence[str] | None = None,
        drop: Sequence[str] | None = None,
        kind: Sequence[str] | None = None,
        covers: Sequence[str] | None = None,
    ) -> None:
        self._rename = [_rule("--rename", rule) for rule in listed(rename)]
        self._kinds = [_rule("--kind", rule) for rule in listed(kind)]
        self._keep, self._drop, self._covers = listed(keep), listed(drop), listed(covers)
        for _, name in self._kinds:
            if name not in KINDS:
                raise InputError(f"--kind: {name!r} is none of {', '.join(KINDS)}.")
        self.unused = {*self._keep, *self._drop, *dict(self._rename), *dict(self._kinds)}
        self._known: dict[str, tuple[str | None, str | None]] = {}

    def __call__(self, document: Document) -> Document:
        if document.mentions is None:
            return document
        mentions, skipped = [], []
        given: list[tuple[Mention, str | None]] = [(m, None) for m in document.mentions]
        for mention, reason in [*given, *document.skipped]:
            label, kind = self._apply(mention.label)
            if label is None:
                text = document.text[mention.start : mention.end] or mention.text
                skipped.append((mention._replace(text=text).without_extent(), FILTERED))
            elif reason:
                skipped.append((mention._replace(label=label), reason))
            else:
                mentions.append(mention._replace(label=label, kind=kind or mention.kind))
        covers = self._covers or None
        if covers is None and document.covers is not None:
            covers = [new for old in document.covers if (new := self.new_label(old))]
        for mention in mentions:
            if covers is not None and mention.label not in covers:
                raise InputError(
                    f"{mention.place}: has the label {mention.label!r}, but covers only "
                    f"{', '.join(covers)}. Add it there, or leave it out with --drop."
                )
        return replace(document, mentions=mentions, skipped=skipped, covers=covers)

    def pairs(self) -> dict[str, str]:
        """Gives the new name for each pattern of the renaming, in their order."""
        return dict(self._rename)

    def new_label(self, given: str) -> str | None:
        return self._apply(given)[0]

    def _apply(self, given: str) -> tuple[str | None, str | None]:
        """Gives the new label, or None for one that is left out; and its kind."""
        if given not in self._known:
            old = normalize("NFC", without_surrogates(given))
            new = self._first(self._rename, old) or old
            kept, dropped = (
                [p for p in patterns if self._match(p, old) or self._match(p, new)]
                for patterns in (self._keep, self._drop)
            )
            stays = (kept or not self._keep) and not dropped
            self._known[given] = new if stays else None, self._first(self._kinds, old)
        return self._known[given]

    def _first(self, rules: list[tuple[str, str]], label: str) -> str | None:
        for pattern, name in rules:
            if match := self._match(pattern, label):
                for part in match.groups():
                    name = name.replace("*", part, 1)
                return name
        return None

    def _match(self, pattern: str, label: str) -> re.Match[str] | None:
        pieces = normalize("NFC", pattern).split("*")
        if match := re.fullmatch("(.*)".join(map(re.escape, pieces)), label):
            self.unused.discard(pattern)
        return match


def _rule(option: str, rule: str) -> tuple[str, str]:
    pattern, _, name = (piece.strip() for piece in rule.rpartition("="))
    if not pattern or not name or name.count("*") > pattern.count("*"):
        raise InputError(f"{option} {rule}: expected PATTERN=NAME, such as 'PRON_*=*'.")
    return pattern, name
