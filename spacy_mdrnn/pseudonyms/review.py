"""The page on which a person checks what was hidden, and what was left."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from ..files.writing import private_write
from ..lang.characters import folded
from ..lang.lists import ordinary_words
from ..pages import render_page
from .hiding import Hidden
from .plain_view import PlainView

_CONTEXT, _MOST_ROWS = 50, 5000
_UNSURE = 0.7
_CAPITALISED = re.compile(r"(?<![^\W\d_])[^\W\d_a-z][^\W\d_]+")
_INSIDE_A_SENTENCE = re.compile(r"[^\W_],? \Z")


@dataclass
class _Row:
    """One entry of the key, or one word that was left, with its first place."""

    file: str
    before: str
    text: str
    after: str
    count: int = 0
    score: float | None = None  # the highest that the pipeline has given it
    forms: dict[str, str] = field(default_factory=dict)  # by placeholder

    @classmethod
    def at(cls, file: str, text: str, start: int, end: int) -> "_Row":
        return cls(
            file,
            text[max(0, start - _CONTEXT) : start],
            text[start:end],
            text[end : end + _CONTEXT],
        )


class Review:
    def __init__(self, lang: str) -> None:
        self._ordinary = ordinary_words(lang)
        self._hidden: dict[str, _Row] = {}
        self._left: dict[str, _Row] = {}
        self._faults: dict[str, str] = {}

    def add(
        self, file: str, text: str, hidden: list[Hidden], fault: str | None = None
    ) -> None:
        if fault:
            self._faults[file] = fault
        at = 0
        for (start, end, placeholder), entry, score in hidden:
            if (row := self._hidden.get(entry)) is None:
                row = self._hidden[entry] = _Row.at(file, text, start, end)
            row.count += 1
            row.forms[placeholder] = text[start:end]
            row.score = row.score if score is None else max(score, row.score or 0)
            self._add_left(file, text, at, start)
            at = end
        self._add_left(file, text, at, len(text))

    def _add_left(self, file: str, text: str, start: int, end: int) -> None:
        """An ordinary word counts only inside a sentence, where its capital says something."""
        view = PlainView(text[start:end])
        for word in _CAPITALISED.finditer(view.text):
            is_inside = _INSIDE_A_SENTENCE.search(
                view.text, max(0, word.start() - 3), word.start()
            )
            if not word[0].islower() and (
                is_inside or folded(word[0]) not in self._ordinary
            ):
                if word[0] not in self._left:
                    first, last = (start + view.raw_offset(edge) for edge in word.span())
                    self._left[word[0]] = _Row.at(file, text, first, last)
                self._left[word[0]].count += 1

    def write(self, path: Path) -> None:
        hidden = sorted(
            self._hidden.values(), key=lambda row: 1 if row.score is None else row.score
        )
        unsure = [row for row in hidden if row.score is not None and row.score < _UNSURE]
        left = sorted(
            self._left.items(), key=lambda p: (folded(p[0]) in self._ordinary, -p[1].count)
        )
        with private_write(path) as partial:
            render_page(
                partial,
                "review",
                title="Review of the hidden names",
                unsure=unsure,
                sure=hidden[len(unsure) :],
                left=[row for _, row in left],
                faults=self._faults,
                most_rows=_MOST_ROWS,
            )
