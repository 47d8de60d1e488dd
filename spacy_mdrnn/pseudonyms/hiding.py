"""From what has been found in a text to its edits, with the placeholders of a key."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..lang.lists import ordinary_words
from ..markup import find_markup
from ..markup.marks import JSON
from ..rewriting.edits import Edit
from .finding import Reading
from .identifiers import EMAIL, FINDERS
from .key import Key
from .known_words import KnownWords, Phrases, phrase_words
from .names import Find, has_relative_near, title_before, words_of
from .people import People, Scene, Words
from .placeholders import GLUED, PERSON, VERBATIM, PlaceholderReader
from .plain_view import PlainView

_COMMON_WORDS = 22_000  # Beside a known name, a rarer word is more likely that name.
_SURE = 0.5  # from this score on, a name's ordinary words are looked for elsewhere too
_WORDS = re.compile(r"\w(?:.*\w)?", re.DOTALL)
# A placeholder holds no line break, so that the text keeps its lines.
_ONE_LINE = re.compile(r"\S(?:[^\r\n\t]*\S)?")
_ONE_PART = re.compile(r"[^/]+")
_JSON_NUMBER = re.compile(r"-?\d+(?:\.\d+)?")


class Hidden(NamedTuple):
    """One stretch of a text that gives way to a placeholder."""

    edit: Edit
    entry: str  # in the key
    score: float | None  # None where a known name, and not the pipeline, has led to it


class _Stretch(NamedTuple):
    start: int
    end: int
    label: str
    score: float | None
    words: Words
    # The part of it that is one find. It is less than all where finds overlap.
    core: tuple[int, int]


class Hider:
    """It learns the names of texts, and hides all that it has learned."""

    def __init__(
        self,
        key: Key,
        lang: str,
        labels: set[str],
        names: Iterable[str],
        keep: Iterable[str],
    ) -> None:
        self._key, self._labels, self._ordinary = (
            key,
            labels,
            ordinary_words(lang, _COMMON_WORDS),
        )
        self._people, self._known = People(key), KnownWords(self._ordinary)
        self._things: dict[tuple[str, Words], str] = {}
        self._phrases, self._kept = Phrases(), Phrases()
        for phrase in keep:
            self._kept.add(phrase_words(phrase), "kept")
        for name, entry in key.entries.items():
            if (label := name.rpartition("_")[0]) != PERSON:
                self._add_thing(name, label, tuple(entry.words))
                continue
            self._known.add(" ".join(entry.words), is_sure=not entry.is_unsure)
            if entry.forms and not entry.forms[0].isascii():
                self._known.add(entry.forms[0], is_sure=False)
        for name in names:
            self._known.add(name)
            self._phrases.add(phrase_words(name), PERSON)

    def learn(self, text: str, reading: Reading) -> None:
        """Take note of a text's names. Call `reserve` for all texts of a job first."""
        view = PlainView(text)
        plain = view.text
        found = self._without_kept(plain, self._as_stretches(plain, reading.finds))
        for stretch in _merged(found):
            if stretch.label != PERSON:
                self._thing(stretch)
            elif len(stretch.words) > 1:
                self._full_name(text, view, stretch)
        for find in found:
            if find.label == PERSON:
                self._known.add(
                    plain[find.start : find.end], is_sure=(find.score or 1) >= _SURE
                )

    def reserve(self, text: str) -> None:
        """Keep the numbers of a text's own placeholders from being given out."""
        for _, _, placeholder in PlaceholderReader(self._key.labels).find(text):
            self._key.reserve(placeholder.entry)

    def hide(self, text: str, reading: Reading, *, is_path: bool = False) -> list[Hidden]:
        """Gives the edits, in order. New people and new forms of their names go into the key.

        is_path: The text is a path, whose folders stay apart.
        """
        view = PlainView(text)
        plain = view.text
        found = self._as_stretches(plain, reading.finds)
        found += [
            _Stretch(*f[:3], None, words, f[:2])
            for f, words in self._known.find(plain, reading)
        ]
        phrases = (
            f for f in self._phrases.find(plain) if not self._is_ordinary_here(plain, f)
        )
        found += [s._replace(score=None) for s in self._as_stretches(plain, phrases)]
        stretches = _merged(self._without_kept(plain, found))
        entries = self._entries(text, view, stretches)
        pieces = [
            (
                view.raw_offset(line.start()),
                view.raw_offset(line.end()),
                entry,
                stretch.score,
            )
            for stretch, entry in zip(stretches, entries, strict=True)
            for line in (_ONE_PART if is_path else _ONE_LINE).finditer(
                plain, stretch.start, stretch.end
            )
        ]
        return list(self._edits(text, pieces))

    def _as_stretches(self, plain: str, finds: Iterable[Find]) -> list[_Stretch]:
        return [
            _Stretch(*find, _words(plain[find.start : find.end], find.label), find[:2])
            for find in finds
        ]

    def _is_ordinary_here(self, plain: str, find: Find) -> bool:
        """Once Apple is hidden as a firm, an apple still stays."""
        word = plain[find.start : find.end]
        return word in self._ordinary or (
            find.label != PERSON and word.isdigit() and len(word) < 5
        )

    def _without_kept(self, plain: str, stretches: list[_Stretch]) -> list[_Stretch]:
        """Gives the stretches without the user's words to keep. An address stays whole."""
        if not (kept := sorted(self._kept.find(plain))):
            return stretches
        is_kept = bytearray(len(plain))
        for start, end, *_ in kept:
            is_kept[start:end] = b"\1" * (end - start)
        rest = []
        for stretch in stretches:
            marks = bytes(is_kept[stretch.start : stretch.end])
            if not any(marks) or (stretch.label in FINDERS and not all(marks)):
                rest.append(stretch)
                continue
            for run in re.finditer(b"\0+", marks):
                if part := _WORDS.search(
                    plain, stretch.start + run.start(), stretch.start + run.end()
                ):
                    words = _words(part[0], stretch.label)
                    rest.append(
                        _Stretch(
                            *part.span(), stretch.label, stretch.score, words, part.span()
                        )
                    )
        return rest

    def _entries(self, text: str, view: PlainView, stretches: list[_Stretch]) -> list[str]:
        """Gives the key's entry of each. Full names come first, as they explain the short ones."""
        plain, scene = view.text, Scene()
        entries: dict[int, str] = {}
        for number, stretch in enumerate(stretches):
            if stretch.label != PERSON:
                entries[number] = self._thing(stretch)
            elif len(stretch.words) > 1:
                entries[number] = name = self._full_name(text, view, stretch)
                for word in self._key.entries[name].words:
                    scene.by_word[word].add(name)
                if has_relative_near(plain, *stretch.core):
                    scene.of_relatives.add(stretch.words[-1])
            elif title := title_before(plain, stretch.start):
                scene.titles[stretch.words[0]].add(title)
        for number, stretch in enumerate(stretches):
            if number not in entries:
                title, count = title_before(plain, stretch.start), len(self._key.entries)
                entries[number] = self._people.with_one_word(stretch.words[0], title, scene)
                self._note_doubt(
                    entries[number], stretch, is_new=len(self._key.entries) > count
                )
        return [entries[number] for number in range(len(stretches))]

    def _full_name(self, text: str, view: PlainView, stretch: _Stretch) -> str:
        count = len(self._key.entries)
        name = self._people.with_full_name(
            stretch.words, title_before(view.text, stretch.start)
        )
        self._note_doubt(name, stretch, is_new=len(self._key.entries) > count)
        written = text[view.raw_offset(stretch.start) : view.raw_offset(stretch.end)]
        if not self._key.entries[name].forms and re.fullmatch(
            r"[\w.'’-]+(?: [\w.'’-]+)+", written
        ):
            # The placeholder without letters, which a language model likes best, is the full name.
            self._key.placeholder(name, written)
        return name

    def _note_doubt(self, name: str, stretch: _Stretch, *, is_new: bool) -> None:
        entry, is_unsure = self._key.entries[name], (stretch.score or 0) < _SURE
        if entry.is_unsure != is_unsure and (is_new or not is_unsure):
            entry.is_unsure = is_unsure
            self._key.changes += 1

    def _thing(self, stretch: _Stretch) -> str:
        if (name := self._things.get((stretch.label, stretch.words))) is None:
            name = self._key.new_entry(stretch.label, list(stretch.words))
            self._add_thing(name, stretch.label, stretch.words)
        return name

    def _add_thing(self, name: str, label: str, words: Words) -> None:
        self._things[label, words] = name
        if label in self._labels and label not in FINDERS:
            self._phrases.add(words, label)

    def _edits(
        self, text: str, pieces: list[tuple[int, int, str, float | None]]
    ) -> Iterator[Hidden]:
        """Gives edits that `restore` can undo.

        A piece takes in what would read as a part of its placeholder, and the text's own
        placeholders are hidden too if they mean something in the key or touch a piece.
        """
        own = [
            (start, end, "" if placeholder.entry in self._key.entries else None, None)
            for start, end, placeholder in PlaceholderReader(self._key.labels).find(text)
        ]
        numbers = (
            _json_numbers(text)
            if any(text[p[0] : p[1]].lstrip("+").isdigit() for p in pieces)
            else []
        )
        joined: list[list] = []
        for start, end, entry, score in sorted(
            [*pieces, *own], key=lambda piece: piece[:2]
        ):
            at = bisect_right(numbers, (start, len(text))) - 1
            is_number = bool(entry) and at >= 0 and end <= numbers[at][1]
            start, end = numbers[at] if is_number else (start, end)
            if joined and start <= joined[-1][1]:
                last = joined[-1]
                if not last[2] and (entry or last[2] is None):
                    last[2:4] = entry, score
                last[1], last[4] = max(last[1], end), False
            else:
                joined.append([start, end, entry, score, is_number])
            if joined[-1][2] is not None:
                joined[-1][1] = GLUED.match(text, joined[-1][1]).end()  # type: ignore[union-attr]
        for start, end, entry, score, is_number in joined:
            if entry is not None:
                form = text[start:end]
                entry = entry or self._thing(
                    _Stretch(start, end, VERBATIM, None, (form,), (start, end))
                )
                placeholder = self._key.placeholder(entry, form, is_unquoted=is_number)
                yield Hidden(
                    Edit(start, end, f'"{placeholder}"' if is_number else placeholder),
                    entry,
                    score,
                )


def _words(text: str, label: str) -> Words:
    """Gives what two forms of one person or thing have in common."""
    if label == PERSON:
        return words_of(text) or (text.lower(),)
    if label in FINDERS:
        return (text.lower() if label in (EMAIL, "IP") else "".join(phrase_words(text)),)
    return tuple(phrase_words(text))


def _merged(stretches: list[_Stretch]) -> list[_Stretch]:
    """Gives one stretch for all that overlap, which is named after the one that says most."""
    merged: list[_Stretch] = []
    for stretch in sorted(stretches, key=lambda s: (s.start, -s.end)):
        if not merged or stretch.start >= merged[-1].end:
            merged.append(stretch)
            continue
        last = merged[-1]
        best = max(last, stretch, key=_weight)
        scores = [
            s.score
            for s in (last, stretch)
            if s.score is not None and s.label == best.label
        ]
        merged[-1] = best._replace(
            start=last.start,
            end=max(last.end, stretch.end),
            score=max(scores, default=None),
        )
    return merged


def _weight(stretch: _Stretch) -> tuple[bool, bool, int, bool]:
    is_sure = stretch.score is None or stretch.score >= _SURE
    return (
        stretch.label in FINDERS,
        is_sure,
        stretch.core[1] - stretch.core[0],
        stretch.score is None,
    )


def _json_numbers(text: str) -> list[tuple[int, int]]:
    """Gives the extents of the numbers in JSON, where a placeholder needs quotation marks."""
    marks = [mark for mark in find_markup(text).marks if mark.kind == JSON]
    return [
        (before.end, after.start)
        for before, after in zip(marks, marks[1:], strict=False)
        if text[before.end - 1] != '"'
        and _JSON_NUMBER.fullmatch(text, before.end, after.start)
    ]
