"""The layout of a text: its words, and the gap before each of them."""

from functools import cache, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy import attrs
from spacy.strings import StringStore, get_string_id
from spacy.tokens import Doc

from .invisible import visible

# What can stand before a word. Saved weights are indexed by these numbers.
SPACE = 0
NO_GAP = 1
WIDE_GAP = 2  # a tab, or a run of spaces
FULL_LINE = 3  # a line break where the next word had no room, as in a wrapped paragraph
SHORT_LINE = 4  # a line break that the writer chose, as after a headline or a list item
BLANK_LINE = 5
GAP_KINDS = 6

# Text is wrapped at widths between these. Narrow columns are believed only where lines
# begin in lower case, because a list of names looks the same otherwise.
_NARROW_COLUMN, _LEAST_WIDTH, _MOST_WIDTH = 24, 40, 160
# In a proportional font, full lines differ in their number of characters.
_FULL_SHARE = 0.85
_NEIGHBOURS = 2  # the lines on each side that show how wide a paragraph is

_COLUMNS = [
    *(attrs.ORTH, attrs.SPACY, attrs.SENT_START),
    *(attrs.IS_SPACE, attrs.IS_PUNCT, attrs.IS_ALPHA, attrs.IS_ASCII),
]


class Layout(NamedTuple):
    """Words are the tokens that the network reads. Each array has one value for each."""

    tokens: NDArray[np.int64]  # the word's index in the Doc
    gaps: NDArray[np.int64]  # what stands before it
    keys: NDArray[np.uint64]  # its text, as a key of `strings`
    is_punctuation: NDArray[np.int64]
    sentence_marks: NDArray[np.int64]  # 1 opens a sentence, -1 does not, and 0 is not said
    strings: StringStore

    def text(self, word: int) -> str:
        return self.strings[self.keys.item(word)]


def read_layout(doc: Doc, skip: tuple[str, ...] = ()) -> Layout:
    """Whitespace, invisible tokens and the tokens in `skip` are no words."""
    table: Any = doc.to_array(_COLUMNS)
    keys, strings = table[:, 0], doc.vocab.strings
    columns = table.view(np.int64)
    spaced, marks, is_space, is_punctuation = (columns[:, index] for index in range(1, 5))
    # The tokens that are no words, each with the whitespace that it holds.
    left_out = {i: strings[keys.item(i)] for i in is_space.nonzero()[0].tolist()}
    for index in (
        ((is_punctuation | columns[:, 5] | columns[:, 6]) == 0).nonzero()[0].tolist()
    ):
        if not visible(strings[keys.item(index)]):
            left_out[index] = ""
    for key in _skipped_keys(skip):
        for index in (keys == key).nonzero()[0].tolist():
            left_out.setdefault(index, "")
    gaps: NDArray[np.int64] = np.zeros(len(doc), np.int64)
    np.subtract(NO_GAP, spaced[:-1], out=gaps[1:])
    if not left_out:
        return Layout(np.arange(len(doc)), gaps, keys, is_punctuation, marks, strings)

    is_word = np.ones(len(doc), bool)
    is_word[list(left_out)] = False
    tokens = is_word.nonzero()[0]
    gaps, word_marks = gaps[tokens], marks[tokens]
    between: dict[int, str] = {}  # by the word that follows
    for passed, index in enumerate(sorted(left_out)):
        if (word := index - passed) == len(tokens):
            break
        before = between[word] if word in between else " " * spaced.item(index - 1)
        between[word] = before + left_out[index] + " " * spaced.item(index)
        # A sentence that opens on a token that is left out opens on the next word.
        if marks.item(index) == 1:
            word_marks[word] = 1
    indents = {0: 0}  # by the first word of each line
    for word, whitespace in between.items():
        gaps[word], indent = _read_whitespace(whitespace if word else " ")
        if indent is not None:
            indents[word] = indent
    layout = Layout(tokens, gaps, keys[tokens], is_punctuation[tokens], word_marks, strings)
    if len(indents) > 1:
        _mark_full_lines(doc, layout, indents)
    return layout


@cache
def _skipped_keys(skip: tuple[str, ...]) -> NDArray[np.uint64]:
    return np.fromiter(map(get_string_id, skip), np.uint64)


@lru_cache(maxsize=2**8)
def _read_whitespace(text: str) -> tuple[int, int | None]:
    """The gap that it makes, and the indent of the next line if it ends one."""
    *ended, last = f"{text}.".splitlines()
    if not ended:
        return NO_GAP if not text else WIDE_GAP if text[1:] or text == "\t" else SPACE, None
    is_blank = len(ended) > 1 or "\f" in text or "\u2029" in text
    return BLANK_LINE if is_blank else SHORT_LINE, len(last.expandtabs()) - 1


def _mark_full_lines(doc: Doc, layout: Layout, indents: dict[int, int]) -> None:
    """Turn SHORT_LINE into FULL_LINE where the text seems to have been wrapped."""
    gaps, tokens, firsts = layout.gaps.tolist(), layout.tokens.tolist(), list(indents)
    # For each line: its width, that of its words up to the first space, and so on.
    widths, openings, telling_widths, begins_lower, goes_on = [], [], [], [], []
    for first, after in pairwise([*firsts, len(gaps)]):
        second = first + 1
        while second < after and gaps[second] == NO_GAP:
            second += 1
        start, end, opening = (
            doc[tokens[first]],
            doc[tokens[after - 1]],
            doc[tokens[second - 1]],
        )
        widths.append(indents[first] + end.idx + len(end) - start.idx)
        openings.append(opening.idx + len(opening) - start.idx)
        # A line without a space, such as a long address, says nothing of the width.
        telling_widths.append(widths[-1] if second < after else 0)
        begins_lower.append(start.is_lower)
        # However short it is, a line that ends in a word such as "of" or "the" goes on.
        goes_on.append(end.is_lower and end.is_stop)

    blanks = [line for line, first in enumerate(firsts) if gaps[first] == BLANK_LINE]
    for top, bottom in pairwise([0, *blanks, len(firsts)]):
        for line in range(top, bottom - 1):
            around = slice(
                max(top, line - _NEIGHBOURS), min(bottom, line + _NEIGHBOURS + 1)
            )
            lower = begins_lower[around]
            is_prose = 2 * sum(lower) > len(lower)
            least = max(
                _FULL_SHARE * max(telling_widths[around]),
                _NARROW_COLUMN if is_prose else _LEAST_WIDTH,
            )
            # The next line's opening would all have had to fit on this one.
            reach = widths[line] + 1 + openings[line + 1]
            if goes_on[line] or (reach > least and widths[line] <= _MOST_WIDTH):
                layout.gaps[firsts[line + 1]] = FULL_LINE
