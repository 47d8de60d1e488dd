"""The marks that seem to end a sentence."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.pipeline import Sentencizer

from .layout import NO_GAP, Layout

_TERMINALS = frozenset(Sentencizer.default_punct_chars) | {"…"}
# Scripts that put no space after a sentence.
_UNSPACED_TERMINALS = frozenset("。｡！？")
_CLOSERS = frozenset("\"'”’»«“)]}_*」』）")
_SUPERSCRIPTS = frozenset("⁰¹²³⁴⁵⁶⁷⁸⁹†‡")
_FOOTNOTE_WORDS = 4  # "[", "citation", "needed" and "]"
# The flags of a word.
_STOP, _FULL_STOP, _UNSPACED, _OPENS_WITH_STOP, _CLOSER, _NOTE, _BRACKET = (
    1 << bit for bit in range(7)
)


def find_stops(layout: Layout) -> dict[int, int]:
    """Gives each mark that seems to end a sentence, by the word that opens the next one.

    A footnote's mark after the stop still belongs to the sentence.
    """
    # The arrays have a place after the last word, which is like the start of another Doc.
    flags, others = np.zeros(len(layout) + 1, np.int64), (~layout.is_alpha).nonzero()[0]
    flags[others] = layout.spellings.judge(layout.keys[others], _flags)
    stops = (flags & _STOP).nonzero()[0]
    if not len(stops) or stops.item(0) == len(layout) - 1:  # No word follows a stop.
        return {}
    touches = np.append(layout.gaps == NO_GAP, False)
    is_note = touches & (flags & _NOTE > 0)
    for word in (touches & (flags & _BRACKET > 0)).nonzero()[0].tolist():
        texts = list(
            map(layout.text, range(word, min(word + _FOOTNOTE_WORDS, len(layout))))
        )
        if "]" in texts and not layout.opens_doc[word : word + texts.index("]") + 1].any():
            is_note[word : word + texts.index("]") + 1] = True
    closed = _first_not(touches & (flags & _CLOSER > 0), stops + 1)
    after = _first_not(is_note, closed)
    is_end = ~np.append(layout.opens_doc, True)[after] & (
        flags[after] & _OPENS_WITH_STOP == 0
    )
    is_end &= ~touches[after] | (flags[stops] & _UNSPACED > 0) | (after > closed)
    # '"Why?" she asked' goes on, but a bare full stop ends lower-case text too.
    is_bare = (flags[stops] & _FULL_STOP > 0) & (closed == stops + 1)
    ends = zip(*(x[is_end].tolist() for x in (after, stops, is_bare)), strict=True)
    return {
        word: stop
        for word, stop, bare in ends
        if bare or not layout.text(word)[0].islower()
    }


def _flags(text: str) -> int:
    if text[0] not in _TERMINALS:
        is_note = _SUPERSCRIPTS.issuperset(text)
        return _CLOSER * (text in _CLOSERS) | _NOTE * is_note | _BRACKET * (text == "[")
    if not _TERMINALS.issuperset(text):
        return 0 if any(map(str.isalnum, text)) else _OPENS_WITH_STOP
    is_unspaced = text in _UNSPACED_TERMINALS
    return _STOP | _OPENS_WITH_STOP | _FULL_STOP * (text == ".") | _UNSPACED * is_unspaced


def _first_not(is_passed: NDArray[np.bool_], words: NDArray[Any]) -> NDArray[np.int64]:
    """Gives from each of the words on the first that is not passed over."""
    others = (~is_passed).nonzero()[0]
    return others[others.searchsorted(words)]
