"""Gazetteers and trigger lists: read from the user's files, or built from the training data.

A list is saved as a dict. Each key is an entry, and its value names the training documents
that must not see it: without them, the entry would not be in the list.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files.terms import Pattern, read_patterns
from ..spans.records import Target
from .embedder import plain

WordList = dict[str, list[str]]
Paths = Path | list[Path]
_SPELLINGS = {"ORTH", "TEXT", "LOWER", "NORM"}

# A trigger comes right before a label's mentions so often, and in this share of its uses.
_TRIGGER_COUNT, _TRIGGER_SHARE = 3, 0.3


def entry_key(text: str) -> str:
    """Gives an entry without case or spaces, so that it matches however the text is tokenised."""
    return "".join(plain(text).casefold().split())


def read_lists(paths: Paths) -> list[WordList]:
    """Gives one list for each file, and for each file in a folder. An entry is a line.

    A file of `entity_ruler` patterns, or of terms with labels, gives one list for each label.
    """
    lists: list[WordList] = []
    for path in map(Path, paths if isinstance(paths, list) else [paths]):
        files = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path}: the folder holds no word list.")
        for file in files:
            lists += _from_patterns(read_patterns(file, file.name))
    return lists


def _from_patterns(patterns: list[Pattern]) -> list[WordList]:
    lists: dict[str, WordList] = defaultdict(dict)
    for label, pattern, _, place in patterns:
        tokens = (
            [[pattern]] if isinstance(pattern, str) else [_forms(t, place) for t in pattern]
        )
        for words in product(*tokens):
            if key := entry_key("".join(words)):
                lists[label][key] = []
    return [lists[label] for label in sorted(lists)]


def _forms(token: dict[str, Any], place: str) -> list[str]:
    """Gives the words that a token of a pattern stands for. "" is for one that may be absent."""
    rules = {key.upper(): value for key, value in token.items()}
    operator = rules.pop("OP", None)
    value = (
        next(iter(rules.values()))
        if len(rules) == 1 and rules.keys() <= _SPELLINGS
        else None
    )
    words: Any = value.get("IN") if isinstance(value, dict) and len(value) == 1 else [value]
    if (
        operator not in (None, "?")
        or not words
        or not all(isinstance(w, str) for w in words)
    ):
        raise InputError(
            f"{place}: a word list can hold only patterns that spell out their words, with "
            f"ORTH, TEXT, LOWER or NORM. Found {token}."
        )
    return [*words, ""] if operator else words


class ListBuilder:
    """Counts, by document, what a gazetteer and a trigger list for each label need."""

    def __init__(self) -> None:
        self._uses: dict[str, Counter[str]] = defaultdict(Counter)
        self._mentions: dict[tuple[int, str], set[str]] = defaultdict(set)
        self._before: dict[tuple[int, str], Counter[str]] = defaultdict(Counter)

    def add(self, document: str, words: list[str], target: Target) -> None:
        keys = [entry_key(word) for word in words]
        for key in keys:
            self._uses[key][document] += 1
        for start, end, label in target.spans:
            self._mentions[label, "".join(keys[start:end])].add(document)
            if start and any(map(str.isalpha, keys[start - 1])):
                self._before[label, keys[start - 1]][document] += 1

    def gazetteers(self) -> list[WordList]:
        lists: dict[int, WordList] = defaultdict(dict)
        for (label, key), documents in sorted(self._mentions.items()):
            lists[label][key] = list(documents) if len(documents) == 1 else []
        return _learnable(lists)

    def triggers(self) -> list[WordList]:
        lists: dict[int, WordList] = defaultdict(dict)
        for (label, key), before in sorted(self._before.items()):
            uses = self._uses[key]
            n_before, n_uses = before.total(), uses.total()
            if _is_trigger(n_before, n_uses):
                lists[label][key] = [
                    document
                    for document, in_document in before.items()
                    if not _is_trigger(n_before - in_document, n_uses - uses[document])
                ]
        return _learnable(lists)


def _is_trigger(before: int, uses: int) -> bool:
    return before >= max(_TRIGGER_COUNT, _TRIGGER_SHARE * uses)


def _learnable(lists: dict[int, WordList]) -> list[WordList]:
    """Drop a list that training might never see: its weights would stay random."""
    return [entries for entries in lists.values() if not all(entries.values())]


class Matcher:
    """Finds the entries of several lists in a sentence, overlapping ones too."""

    def __init__(self, lists: Sequence[WordList]) -> None:
        self._lists = lists
        self._sorted = sorted(set().union(*lists))

    def __call__(
        self, words: list[str], document: str | None
    ) -> Iterator[tuple[int, int, int]]:
        """Gives each match's start, end and list."""
        keys = [entry_key(word) for word in words]
        for start in range(len(keys)):
            text = ""
            for end in range(start + 1, len(keys) + 1):
                text += keys[end - 1]
                position = bisect_left(self._sorted, text)
                if position == len(self._sorted) or not self._sorted[position].startswith(
                    text
                ):
                    break
                for index, entries in enumerate(
                    self._lists if self._sorted[position] == text else ()
                ):
                    if text in entries and document not in entries[text]:
                        yield start, end, index
