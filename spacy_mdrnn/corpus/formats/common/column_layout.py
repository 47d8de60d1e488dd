"""What each column of a file without a header holds, judged from its first lines."""

import re
from collections import Counter
from itertools import groupby, pairwise

from ....errors import InputError
from ....spans.tags import is_outside, split_tag
from ...source import Source
from .tagged import Tagged, TagReader, is_tag

_NUMBER = re.compile(r"\d[\d.E+]*")
_NUMBERED_NAME = re.compile(r"[\w :#.-]{0,40}\d[\w.-]*")
_CHUNK_LABELS = {
    *("NP", "VP", "PP", "ADJP", "ADVP", "SBAR"),
    *("PRT", "CONJP", "INTJ", "LST", "UCP"),
}


class ColumnLayout:
    """First come any ids and counters, then the word, and last the tags."""

    def __init__(self, source: Source, rows: list[list[str]]) -> None:
        self._last_cells = {cells[-1] for cells in rows if cells[0][:1] != "#"}
        rows = [cells for cells in rows if not self.is_comment(cells)]
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        self._width = max(widths, key=widths.__getitem__, default=2)
        # A word then lists only the tags that it has, so O stands alone.
        self.is_ragged = len(widths) > 1 and all(
            len(row) > 1
            and is_tag(row[1])
            and all(split_tag(tag)[0] for tag in row[2:])
            and not (is_outside(row[1]) and row[2:])
            for row in rows
        )
        rows = [cells for cells in rows if len(cells) == self._width]
        self._word, self._ids = 0, []
        while not self.is_ragged and self._word < self._width - 2:
            cells = [row[self._word] for row in rows]
            if _names_sentences(cells):
                self._ids.append(self._word)
            elif not _counts_words(cells):
                break
            self._word += 1
        self._layers = self._tag_columns(rows)
        self.tags = TagReader(source, [row[n] for row in rows for n in self._layers])

    def __str__(self) -> str:
        tags = ", ".join(str(column + 1) for column in self._layers)
        parts = [f"the sentence's id in column {column + 1}" for column in self._ids]
        parts.append(f"the word in column {self._word + 1}")
        parts.append("any number of tags" if self.is_ragged else f"tags in column {tags}")
        return f"a word a row, with {', '.join(parts)}"

    def is_comment(self, cells: list[str]) -> bool:
        # "#" and "#hashtag" are tokens when a tag follows.
        if not cells[0].startswith("#"):
            return False
        return len(cells) == 1 or not (is_tag(cells[-1]) or cells[-1] in self._last_cells)

    def sentence_id(self, cells: list[str]) -> list[str]:
        return [cells[column] for column in self._ids]

    def tagged(self, cells: list[str], place: str) -> Tagged:
        if len(cells) != self._width and not (self.is_ragged and len(cells) > 1):
            raise InputError(
                f"{place}: expected {self._width} columns, found {len(cells)}: "
                f"{' '.join(cells)[:80]!r}."
            )
        tags = cells[1:] if self.is_ragged else [cells[n] for n in self._layers]
        # A token that is a space has lost it by now, if the file's maker has not trimmed it.
        return Tagged(cells[self._word] or " ", tags, place)

    def _tag_columns(self, rows: list[list[str]]) -> list[int]:
        """Gives the last column and the columns of tags just before it, unless they are chunks."""
        last = self._width - 1
        layers: list[int] = []
        for column in range(last, self._word, -1):
            tags = Counter(row[column] for row in rows)
            tagged = sum(count for tag, count in tags.items() if is_tag(tag))
            if column < last and 2 * tagged <= len(rows):
                break
            labels = {split_tag(tag)[1].upper() for tag in tags if not is_outside(tag)}
            if not ("NP" in labels and labels <= _CHUNK_LABELS):
                layers.insert(0, column)
        return layers


def in_layers(sentence: list[Tagged]) -> list[Tagged]:
    """Ragged tags have no fixed places, so each label gets layers of its own."""
    by_word = []
    for row in sentence:
        # A mention that goes on holds any with its label that begins here.
        ordered = sorted(row.tags, key=lambda tag: split_tag(tag)[0] in ("B", "S", "U"))
        seen: Counter[str] = Counter()
        by_layer = {}
        for tag in ordered:
            seen[label := split_tag(tag)[1]] += 1
            by_layer[label, seen[label]] = tag
        by_word.append(by_layer)
    layers = list(dict.fromkeys(layer for by_layer in by_word for layer in by_layer))
    return [
        row._replace(tags=[by_layer.get(layer, "O") for layer in layers])
        for row, by_layer in zip(sentence, by_word, strict=True)
    ]


def _names_sentences(cells: list[str]) -> bool:
    """Whether a value holds for some rows, and never comes back. It may be written only once."""
    runs = [value for value, _ in groupby(filter(None, cells))]
    if not cells or not cells[0] or 1.3 * len(runs) > len(cells):
        return False
    are_numbered = all(map(_NUMBERED_NAME.fullmatch, runs))
    # A sentence's number may start again in each document. No column of words has such runs.
    return (are_numbered and len(set(runs)) == len(runs)) or 3 * len(runs) <= len(cells) > 8


def _counts_words(cells: list[str]) -> bool:
    """Whether a column numbers the words, or gives each an id such as t1 and t2.

    A few of the numbers may be damaged, as in GermEval.
    """
    if sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > 0.9 * len(cells):
        return True
    shapes = [re.sub(r"\d+", "0", cell) for cell in cells]
    return len(cells) > 2 and all(a == b and "0" in a for a, b in pairwise(shapes))
