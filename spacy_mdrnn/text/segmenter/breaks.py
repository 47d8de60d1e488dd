"""The places where a text might be cut.

A break has cues, which say what kind of place it is. A cue is joined once the training data
shows that it pays to. The network then reads across such breaks, and decides.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from .layout import BLANK_LINE, BLOCK_EDGE, SHORT_LINE, Layout
from .stops import find_stops

# The cues. Saved components hold these texts, and one more for each word before a stop.
ANY_SENTENCE_END = "a sentence end"
SHORT_WORD_STOP = "a stop after a short word"
LINE_CUES = {
    SHORT_LINE: "the end of a short line",
    BLANK_LINE: "a blank line",
    BLOCK_EDGE: "the edge of a block",
}
# Not a cue of a break: the corpus has lists or forms, where nearby lines are context.
LINES_AS_CONTEXT = "lines as context"
_WORD_STOP = "a stop after the word "
_ABBREVIATION_LENGTH = 4
_DIGIT = re.compile(r"\d")

# The joined cues, and the kinds of markup that are read as words.
Joins = frozenset[str]


class Break(NamedTuple):
    word: int  # the one after the break
    stop: int | None  # the mark that ends a sentence here
    line: str | None  # the cue of the line break here, if the writer chose it


def find_breaks(layout: Layout) -> list[Break]:
    """Gives the breaks inside the Docs, in order.

    A Doc's own sentence boundaries overrule the stops.
    """
    marks, gaps = layout.sentence_marks, layout.gaps
    stops = {
        word: stop for word, stop in find_stops(layout).items() if marks.item(word) >= 0
    }
    is_break = ((gaps >= SHORT_LINE) | (marks == 1)) & ~layout.opens_doc
    if stops:
        is_break[list(stops)] = True
    words = is_break.nonzero()[0]
    lines = map(LINE_CUES.get, gaps[words].tolist())
    return list(map(Break, words.tolist(), map(stops.get, words.tolist()), lines))


def is_joined(layout: Layout, break_: Break, joins: Joins) -> bool:
    """Whether mentions are known to run over such a break."""
    if break_.line and break_.line not in joins:
        return False
    if break_.stop is None:
        return bool(break_.line) or ANY_SENTENCE_END in joins
    return not joins.isdisjoint(stop_cues(layout, break_.stop))


def stop_cues(layout: Layout, stop: int) -> tuple[str, ...]:
    """Gives the kinds that a stop belongs to, from the most particular to the most general."""
    return _cues_after(layout.text(stop if layout.opens_doc[stop] else stop - 1))


@lru_cache(maxsize=2**12)
def _cues_after(text: str) -> tuple[str, ...]:
    word = _DIGIT.sub("0", text.lower())
    if len(word) <= _ABBREVIATION_LENGTH and word.isalnum():
        return _WORD_STOP + word, SHORT_WORD_STOP, ANY_SENTENCE_END
    return _WORD_STOP + word, ANY_SENTENCE_END
