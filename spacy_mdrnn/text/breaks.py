"""The places where a text might be cut, and learning from gold where it must not be.

A break has cues, which say what kind of place it is. A cue is joined once the training data
shows mentions that run over it. The network then reads across such breaks, and decides.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from .layout import BLANK_LINE, NO_GAP, SHORT_LINE, Layout
from .stops import find_stops

# The cues. Saved components hold these texts, and one more for each word before a stop.
ANY_SENTENCE_END = "a sentence end"
SHORT_WORD_STOP = "a stop after a short word"
LINE_CUES = {SHORT_LINE: "the end of a short line", BLANK_LINE: "a blank line"}
# Not a cue of a break: the corpus has lists or forms, where nearby lines are context.
LINES_AS_CONTEXT = "lines as context"

_WORD_STOP = "a stop after the word "
_ABBREVIATION_LENGTH = 4
_DIGIT = re.compile(r"\d")
# Shares are taken of this many mentions more than there are, so that in a tiny corpus
# one mention is enough to join a cue.
_PRIOR_MENTIONS = 100
_ENOUGH_LINES = 10

Joins = frozenset[str]


class Break(NamedTuple):
    word: int  # the one after the break
    stop: int | None  # the mark that ends a sentence here
    line: str | None  # the cue of the line break here, if the writer chose it


def find_breaks(layout: Layout, *, use_marks: bool) -> list[Break]:
    """In order. With `use_marks`, the Doc's own sentence boundaries overrule the stops."""
    marks, gaps = layout.sentence_marks, layout.gaps
    touches = gaps == NO_GAP
    found = find_stops(layout.strings, layout.keys, layout.is_punctuation, touches)
    stops = {word: stop for stop, word in found if not use_marks or marks.item(word) >= 0}
    others = (gaps >= SHORT_LINE) | (marks == 1) if use_marks else gaps >= SHORT_LINE
    return [
        Break(word, stops.get(word), LINE_CUES.get(gaps.item(word)))
        for word in sorted({*stops, *others.nonzero()[0].tolist()} - {0})
    ]


def is_joined(layout: Layout, break_: Break, joins: Joins) -> bool:
    """Whether mentions are known to run over such a break."""
    if break_.line and break_.line not in joins:
        return False
    if break_.stop is None:
        return bool(break_.line) or ANY_SENTENCE_END in joins
    return not joins.isdisjoint(_stop_cues(layout, break_.stop))


def _stop_cues(layout: Layout, stop: int) -> list[str]:
    """From the most particular to the most general."""
    word = _DIGIT.sub("0", layout.text(max(stop - 1, 0)).lower())
    if len(word) <= _ABBREVIATION_LENGTH and word.isalnum():
        return [_WORD_STOP + word, SHORT_WORD_STOP, ANY_SENTENCE_END]
    return [_WORD_STOP + word, ANY_SENTENCE_END]


def breaks_inside(breaks: list[int], start: int, end: int) -> range:
    """The indices of those breaks, given by word, that the words `start:end` run over."""
    return range(bisect_right(breaks, start), bisect_left(breaks, end))


class Crossings:
    """Counts the gold mentions that run over each kind of break."""

    def __init__(self, least_share: float) -> None:
        """A general cue is joined once `least_share` of the mentions need it."""
        self._least_share = least_share
        self._mentions = 0
        self._stops: Counter[tuple[str, ...]] = Counter()
        self._lines: Counter[str] = Counter()
        self._lines_beside_mentions = 0

    def add(
        self, layout: Layout, breaks: list[Break], mentions: Iterable[tuple[int, int]]
    ) -> None:
        """Each mention is its first word, and the word after its last."""
        words = [break_.word for break_ in breaks]
        bare_lines = {
            break_.word for break_ in breaks if break_.line and break_.stop is None
        }
        for start, end in mentions:
            self._mentions += 1
            self._lines_beside_mentions += start in bare_lines or end in bare_lines
            crossed = [breaks[index] for index in breaks_inside(words, start, end)]
            self._lines.update({break_.line for break_ in crossed if break_.line})
            for break_ in crossed:
                if break_.stop is not None:
                    self._stops[tuple(_stop_cues(layout, break_.stop))] += 1
                elif not break_.line:
                    self._lines[ANY_SENTENCE_END] += 1

    def joins(self) -> Joins:
        least = self._least_share * (self._mentions + _PRIOR_MENTIONS)
        # Reading past the stop after one particular word costs little, so once is enough.
        joins = {cues[0] for cues in self._stops}
        # The words that were met only once stand for those that new text will bring.
        needs = self._lines + Counter(
            cues[1] for cues, count in self._stops.items() if count == 1
        )
        joins.update(cue for cue, count in needs.items() if count >= least)
        if self._lines_beside_mentions >= max(_ENOUGH_LINES, least):
            joins.add(LINES_AS_CONTEXT)
        return frozenset(joins)
