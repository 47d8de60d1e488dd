"""The layout of a batch of Docs: their words, and the gap before each of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from spacy import attrs
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ...annotations.tokens import TokenTable
from ...lang.characters import composed, visible
from ...markup import MAY_BE_MARKUP
from .marked_tokens import MarkedTokens, find_marked_tokens

# What can stand before a word. Saved weights are indexed by these numbers.
SPACE = 0
NO_GAP = 1
WIDE_GAP = 2  # a tab, or a run of spaces
FULL_LINE = 3  # a line break where the next word had no room, as in a wrapped paragraph
SHORT_LINE = 4  # a line break that the writer chose, as after a headline or a list item
BLANK_LINE = 5
GAP_KINDS = 6
BLOCK_EDGE = 6  # markup that ends a block or a cell. The network sees a blank line.

# Whose sentence boundaries hold: those of a Doc that is not parsed, those of any, or none.
Boundaries = Literal["input", "doc", "rules"]

# Text is wrapped at widths between these. Narrow columns are believed only where lines
# begin in lower case, because a list of names looks the same otherwise.
_NARROW_COLUMN, _LEAST_WIDTH, _MOST_WIDTH = 24, 40, 160
# In a proportional font, full lines differ in their number of characters.
_FULL_SHARE = 0.85
_NEIGHBOURS = np.arange(-2, 3)  # the lines around one that show how wide its paragraph is
_COLUMNS = [
    attrs.ORTH,
    attrs.SPACY,
    attrs.SENT_START,
    attrs.IS_ALPHA,
    attrs.IS_LOWER,
]
_COLUMNS_FOR_LINES = [attrs.IDX, attrs.LENGTH, attrs.IS_STOP]
_IS_NO_WORD, _MAY_BE_MARKUP, _IS_DELIMITER, _IS_DECOMPOSED = 1, 2, 4, 8


class Spellings(dict[int, str]):
    """The text of each key: that of a token, or of a word that is read otherwise."""

    def __init__(self, docs: Sequence[Doc]) -> None:
        self._stores = [
            vocab.strings for vocab in {id(d.vocab): d.vocab for d in docs}.values()
        ]

    def __missing__(self, key: int) -> str:
        for store in self._stores:
            try:
                self[key] = text = store[key]
            except KeyError:
                continue
            return text
        raise KeyError(key)

    def add(self, text: str) -> int:
        self[key := get_string_id(text)] = text
        return key

    def judge(
        self, keys: NDArray[np.uint64], flags_of: Callable[[str], int]
    ) -> NDArray[Any]:
        """Gives the flags of each key's text. Each type is judged once."""
        listed = keys.tolist()
        by_key = {key: flags_of(self[key]) for key in set(listed)}
        return np.fromiter(map(by_key.__getitem__, listed), np.int64, len(listed))


@dataclass(frozen=True, kw_only=True)
class Layout:
    """Words are what the network reads. Each array has one value for each."""

    table: TokenTable
    tokens: NDArray[np.int64]  # the position of the word's first token
    ends: NDArray[np.int64]  # and that after its last
    gaps: NDArray[np.int64]  # what stands before it
    keys: NDArray[np.uint64]  # its text, as a key of `spellings`
    is_alpha: NDArray[np.bool_]
    opens_doc: NDArray[np.bool_]
    sentence_marks: NDArray[np.int64]  # 1 opens a sentence, -1 does not, and 0 is not said
    spellings: Spellings
    markup: dict[int, str]  # the kind of each token that is nothing but markup
    captions: dict[int, str]  # the name of a cell's column, by the cell's first token
    # The words inside markup, such as a picture's `alt`. Each such text is read like a Doc.
    asides: "Layout | None" = None

    def __len__(self) -> int:
        return len(self.tokens)

    def text(self, word: int) -> str:
        return self.spellings[self.keys.item(word)]

    def texts(self) -> list[str]:
        """Gives the texts of all words, as the network reads them."""
        keys = self.keys.tolist()
        by_key = {key: visible(self.spellings[key]) for key in set(keys)}
        return list(map(by_key.__getitem__, keys))

    def with_arrays(self, arrays: dict[str, Any]) -> "Layout":
        """Gives the layout with other values in the fields that `arrays` gives."""
        return replace(self, **arrays)

    def arrays(self) -> dict[str, Any]:
        """Gives the fields that have a value for each word, by name."""
        return {
            k: array for k, array in vars(self).items() if isinstance(array, np.ndarray)
        }


def read_layout(
    docs: Sequence[Doc],
    *,
    boundaries: Boundaries = "doc",
    skip: Sequence[str] = (),
    markup_as_words: frozenset[str] | None = None,
) -> Layout:
    """Whitespace, invisible tokens, markup and the tokens in `skip` are no words.

    markup_as_words: The kinds of markup that are words all the same. With None, all are.
    """
    table, spellings = TokenTable(docs, _COLUMNS, _COLUMNS_FOR_LINES), Spellings(docs)
    keys, is_alpha = table[attrs.ORTH].view(np.uint64), table[attrs.IS_ALPHA] != 0
    others = (~is_alpha).nonzero()[0]
    flags = spellings.judge(keys[others], _flags)
    is_word = np.ones(len(table), bool)
    is_word[others[flags & _IS_NO_WORD > 0]] = False
    for text in skip:
        is_word &= keys != get_string_id(text)
    # By the position of each token with decomposed accents, the characters that it loses.
    shrunk: dict[int, int] = {}
    for position in others[flags & _IS_DECOMPOSED > 0].tolist():
        text = composed(written := spellings[keys.item(position)])
        keys[position], is_alpha[position] = spellings.add(text), text.isalpha()
        shrunk[position] = len(written) - len(text)
    marked = MarkedTokens()
    if markup_as_words is not None and len(hints := _hints(table, others, flags)):
        marked = find_marked_tokens(table, hints, markup_as_words)
        is_word[list(marked.kinds)] = False
        for position, text in marked.texts.items():
            text = composed(text)
            is_word[position] &= not _flags(text) & _IS_NO_WORD
            keys[position], is_alpha[position] = spellings.add(text), text.isalpha()
    marks = _sentence_marks(table, boundaries)

    def lay_out(is_inside: Any, openings: NDArray[Any], breaks: list[int]) -> Layout:
        """Gives the layout of the tokens that are inside, whose texts start at the `openings`."""
        tokens = (is_word & is_inside).nonzero()[0]
        gaps = NO_GAP - table[attrs.SPACY][tokens - 1]
        layout = Layout(
            table=table,
            tokens=tokens,
            ends=tokens + 1,
            gaps=gaps,
            keys=keys[tokens],
            is_alpha=is_alpha[tokens],
            opens_doc=_first_words(tokens, openings),
            sentence_marks=marks[tokens],
            spellings=spellings,
            markup=marked.kinds,
            captions=marked.captions,
        )
        indents = {}
        if len(tokens) < len(table):
            left_out = (~is_word & is_inside).nonzero()[0]
            indents = _read_gaps(layout, left_out, marked)
            # A sentence that opens on a token that is left out opens on the next word.
            layout.sentence_marks[_first_words(tokens, left_out[marks[left_out] == 1])] = 1
        if marked.spaced:
            gaps[_first_words(tokens, np.array(marked.spaced)) & (gaps == NO_GAP)] = SPACE
        if breaks:
            gaps[_first_words(tokens, np.array(breaks))] = BLOCK_EDGE
        gaps[layout.opens_doc] = SPACE
        if indents:
            _mark_full_lines(layout, indents, shrunk)
            for start, end in tokens.searchsorted(marked.flows).tolist():
                gaps[start:end][gaps[start:end] == SHORT_LINE] = FULL_LINE
        return layout

    if not marked.asides:
        return lay_out(True, table.firsts, marked.breaks)
    is_aside = np.zeros(len(table) + 1, bool)
    for start, end in marked.asides:
        is_aside[start:end] = True
    outer, inner = ([b for b in marked.breaks if is_aside[b] == side] for side in (0, 1))
    asides = lay_out(is_aside[:-1], np.array(marked.asides)[:, 0], inner)
    layout = lay_out(~is_aside[:-1], table.firsts, outer)
    return replace(layout, asides=asides if len(asides) else None)


def _flags(text: str) -> int:
    if text.isspace() or not visible(text):
        return _IS_NO_WORD | _MAY_BE_MARKUP * ("\t" in text)
    return (
        _MAY_BE_MARKUP * bool(MAY_BE_MARKUP.search(text))
        | _IS_DELIMITER * text.lstrip('"').startswith((",", ";"))
        | _IS_DECOMPOSED * (composed(text) != text)
    )


def _hints(table: TokenTable, others: NDArray[Any], flags: NDArray[Any]) -> NDArray[Any]:
    """Gives the tokens that may be markup, among the `others`, which are not made of letters."""
    is_tight = (flags & _IS_DELIMITER > 0) & (table[attrs.SPACY][others] == 0)
    return others[is_tight | (flags & _MAY_BE_MARKUP > 0)]


def _first_words(tokens: NDArray[np.int64], positions: NDArray[Any]) -> NDArray[np.bool_]:
    """Gives for each word whether it is the first at or after one of the positions."""
    is_first = np.zeros(len(tokens) + 1, bool)
    is_first[tokens.searchsorted(positions)] = True
    return is_first[:-1]


def _sentence_marks(table: TokenTable, boundaries: Boundaries) -> NDArray[np.int64]:
    marks = table[attrs.SENT_START]
    if boundaries == "rules":
        marks[:] = 0
    elif boundaries == "input":
        # A Doc's first token opens a sentence in any case.
        marks[table.firsts[table.firsts < len(marks)]] = 0
        for number in set(table.doc_numbers(marks.nonzero()[0]).tolist()):
            if table.docs[number].has_annotation("DEP"):
                marks[table.firsts[number] : table.firsts[number + 1]] = 0
    return marks


def _read_gaps(
    layout: Layout, left_out: NDArray[np.int64], marked: MarkedTokens
) -> dict[int, int]:
    """Set the gaps that hold tokens. Gives the indent of each word that opens a line."""
    spaced = layout.table[attrs.SPACY]
    rows = zip(
        left_out.tolist(),
        layout.tokens.searchsorted(left_out).tolist(),
        layout.table[attrs.ORTH].view(np.uint64)[left_out].tolist(),
        spaced[left_out - 1].tolist(),
        spaced[left_out].tolist(),
        strict=True,
    )
    between: dict[int, list[str]] = {}  # by the word that follows
    for position, word, key, has_space_before, has_space in rows:
        parts = between.setdefault(word, [" " * has_space_before])
        is_markup = position in marked.kinds
        text = marked.whitespace[position] if is_markup else layout.spellings[key]
        # An escaped line break or tab counts as a real one, and an escaped space as markup.
        if (text.strip(" \xa0") if is_markup else text).isspace():
            parts.append(text)
        elif text.isspace():
            has_space = True
        # The spaces on both sides of markup make one.
        if has_space and not (is_markup and parts[-1] == " "):
            parts.append(" ")
    between.pop(len(layout), None)
    indents = {}
    for word, parts in between.items():
        layout.gaps[word], indent = _read_whitespace("".join(parts))
        if indent is not None and not layout.opens_doc[word]:
            indents[word] = indent
    return indents


@lru_cache(maxsize=2**8)
def _read_whitespace(text: str) -> tuple[int, int | None]:
    """Gives the gap that it makes, and the indent of the next line if it ends one."""
    *ended, last = f"{text}.".splitlines()
    if not ended:
        return NO_GAP if not text else WIDE_GAP if text[1:] or text == "\t" else SPACE, None
    is_blank = len(ended) > 1 or "\f" in text or "\u2029" in text
    return BLANK_LINE if is_blank else SHORT_LINE, len(last.expandtabs()) - 1


def _mark_full_lines(
    layout: Layout, indents: dict[int, int], shrunk: dict[int, int]
) -> None:
    """Turn SHORT_LINE into FULL_LINE where the text seems to have been wrapped."""
    table, tokens, gaps = layout.table, layout.tokens, layout.gaps
    indented = np.zeros(len(layout), np.int64)
    indented[list(indents)] = list(indents.values())
    firsts = (layout.opens_doc | (gaps >= SHORT_LINE)).nonzero()[0]  # of the lines
    afters = np.append(firsts[1:], len(layout))
    spaced = np.append((gaps != NO_GAP).nonzero()[0], len(layout))
    seconds = spaced[spaced.searchsorted(firsts, "right")]

    starts, lengths = table[attrs.IDX], table[attrs.LENGTH]
    if shrunk:
        lost = np.zeros(len(table), np.int64)
        lost[list(shrunk)] = list(shrunk.values())
        starts, lengths = starts - lost.cumsum() + lost, lengths - lost

    def width_to(words: NDArray[np.int64]) -> NDArray[np.int64]:
        last = tokens[words - 1]
        return starts[last] + lengths[last] - starts[tokens[firsts]]

    widths, openings = indented[firsts] + width_to(afters), width_to(seconds)
    # (lines, neighbours): the lines around each, and which of them are in its paragraph.
    paragraphs = (gaps[firsts] != SHORT_LINE).cumsum()
    around = np.arange(len(firsts))[:, None] + _NEIGHBOURS
    counts = paragraphs.take(around, mode="clip") == paragraphs[:, None]
    counts &= (around >= 0) & (around < len(firsts))
    begins_lower = table[attrs.IS_LOWER][tokens[firsts]].take(around, mode="clip")
    is_prose = 2 * (begins_lower * counts).sum(axis=1) > counts.sum(axis=1)
    # A line without a space, such as a long address, says nothing of the width.
    telling_widths = (widths * (seconds < afters)).take(around, mode="clip") * counts
    least = np.maximum(
        _FULL_SHARE * telling_widths.max(axis=1),
        np.where(is_prose, _NARROW_COLUMN, _LEAST_WIDTH),
    )
    # The next line's opening would all have had to fit on this one.
    is_full = (widths[:-1] + 1 + openings[1:] > least[:-1]) & (widths[:-1] <= _MOST_WIDTH)
    # However short it is, a line that ends in a word such as "of" or "the" goes on.
    lasts, nexts = tokens[afters[:-1] - 1], firsts[1:]
    is_full |= table[attrs.IS_LOWER][lasts] & table[attrs.IS_STOP][lasts] > 0
    gaps[nexts[is_full & (gaps[nexts] == SHORT_LINE)]] = FULL_LINE
