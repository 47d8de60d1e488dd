"""The layout of a text: its words, and the gap before each of them."""

from functools import lru_cache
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
    *(attrs.ORTH, attrs.IDX, attrs.LENGTH, attrs.SPACY, attrs.SENT_START),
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
    _, offsets, lengths, spaced, marks, is_space, is_punctuation, is_alpha, is_ascii = (
        table.view(np.int64).T
    )
    is_word = is_space == 0
    for index in ((is_alpha | is_ascii | is_punctuation) == 0).nonzero()[0].tolist():
        is_word[index] &= bool(visible(strings[keys.item(index)]))
    for text in skip:
        is_word &= keys != np.uint64(get_string_id(text))
    tokens = is_word.nonzero()[0]
    if len(tokens) == len(doc):
        gaps = np.empty(len(doc), np.int64)
        gaps[:1], gaps[1:] = SPACE, 1 - spaced[:-1]
        return Layout(tokens, gaps, keys, is_punctuation, marks, strings)

    blanks = spaced + is_space * lengths
    before = (blanks.cumsum() - blanks)[tokens]
    widths = np.diff(before, prepend=before[:1] - 1)
    gaps = np.where(widths == 0, NO_GAP, np.where(widths == 1, SPACE, WIDE_GAP))
    # A sentence that opens on a token that is left out opens on the next word.
    opening = tokens.searchsorted((marks == 1).nonzero()[0])
    marks = marks[tokens]
    marks[opening[opening < len(tokens)]] = 1
    layout = Layout(tokens, gaps, keys[tokens], is_punctuation[tokens], marks, strings)

    spaces = is_space.nonzero()[0]
    indents = {0: 0}  # by the first word of each line
    followers = tokens.searchsorted(spaces).tolist()
    for word, key in zip(followers, keys[spaces].tolist(), strict=True):
        if 0 < word < len(tokens):
            gap, indent = _whitespace(strings[key])
            if gap >= SHORT_LINE:
                gap, indents[word] = BLANK_LINE if word in indents else gap, indent
            if gap > gaps.item(word):
                gaps[word] = gap
    if len(indents) > 1:
        _mark_full_lines(doc, layout, indents, offsets[tokens], lengths[tokens])
    return layout


@lru_cache(maxsize=2**8)
def _whitespace(text: str) -> tuple[int, int]:
    """The gap that a whitespace token makes at least, and the indent of the line after it."""
    *ended, last = f"{text}.".splitlines()
    if not ended:
        return WIDE_GAP if "\t" in text else SPACE, 0
    is_blank = len(ended) > 1 or "\f" in text or "\u2029" in text
    return BLANK_LINE if is_blank else SHORT_LINE, len(last.expandtabs()) - 1


def _mark_full_lines(
    doc: Doc,
    layout: Layout,
    indents: dict[int, int],
    offsets: NDArray[np.int64],
    lengths: NDArray[np.int64],
) -> None:
    """Turn SHORT_LINE into FULL_LINE where the text seems to have been wrapped."""
    gaps, ends = layout.gaps, offsets + lengths
    firsts = np.fromiter(indents, np.int64)
    lasts = np.append(firsts[1:], len(gaps)) - 1
    widths = ends[lasts] - offsets[firsts] + np.fromiter(indents.values(), np.int64)
    # The words up to a line's first space would all have had to fit on the line before.
    spaced = np.append((gaps != NO_GAP).nonzero()[0], len(gaps))
    opening_lasts = spaced[spaced.searchsorted(firsts, "right")] - 1
    reaches = widths[:-1] + 1 + (ends[opening_lasts] - offsets[firsts])[1:]
    # A line without a space, such as a long address, says nothing of the width.
    telling = np.where(opening_lasts < lasts, widths, 0)

    flags = doc.to_array([attrs.IS_LOWER, attrs.IS_STOP]).astype(bool)
    begins_lower = flags[layout.tokens[firsts], 0]
    paragraphs = (gaps[firsts] == BLANK_LINE).cumsum()
    # (line breaks, neighbours): the lines around each break, within its paragraph.
    breaks = np.arange(len(reaches))[:, None]
    around = (breaks + np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1)).clip(0, len(firsts) - 1)
    around = np.where(paragraphs[around] == paragraphs[breaks], around, breaks)
    is_prose = begins_lower[around].sum(axis=1) > _NEIGHBOURS
    least = np.maximum(
        _FULL_SHARE * telling[around].max(axis=1),
        np.where(is_prose, _NARROW_COLUMN, _LEAST_WIDTH),
    )
    is_full = (reaches > least) & (widths[:-1] <= _MOST_WIDTH)
    # However short it is, a line that ends in a word such as "of" or "the" goes on.
    is_full |= flags[layout.tokens[lasts[:-1]]].all(axis=1)
    gaps[firsts[1:][is_full & (gaps[firsts[1:]] == SHORT_LINE)]] = FULL_LINE
