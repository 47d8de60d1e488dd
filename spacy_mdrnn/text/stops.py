"""The marks that seem to end a sentence."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from spacy.pipeline import Sentencizer
from spacy.strings import StringStore

_TERMINALS = frozenset(Sentencizer.default_punct_chars) | {"…"}
# Scripts that put no space after a sentence.
_UNSPACED_TERMINALS = frozenset("。｡！？")
_CLOSERS = frozenset("\"'”’»«“)]}_*」』）")
_SUPERSCRIPTS = frozenset("⁰¹²³⁴⁵⁶⁷⁸⁹†‡")
_FOOTNOTE_WORDS = 4  # "[", "citation", "needed" and "]"


def find_stops(
    strings: StringStore,
    keys: NDArray[np.uint64],
    is_punctuation: NDArray[np.int64],
    touches: NDArray[np.bool_],
) -> Iterator[tuple[int, int]]:
    """Each mark that seems to end a sentence, and the word that opens the next one.

    The arrays describe the words. `touches` is true where no space comes before one. A
    footnote's mark after the stop still belongs to the sentence.
    """

    def text(word: int) -> str:
        return strings[keys.item(word)] if word < len(keys) else ""

    punctuation = is_punctuation.nonzero()[0].tolist()
    marks = {word: strings[keys.item(word)] for word in punctuation}
    for index, mark in marks.items():
        if not _TERMINALS.issuperset(mark):
            continue
        after = index + 1
        while after in marks and touches[after] and marks[after] in _CLOSERS:
            after += 1
        closed = after
        while after < len(keys) and touches[after]:
            following = [text(after + n) for n in range(_FOOTNOTE_WORDS)]
            if following[0] == "[" and "]" in following:
                after += following.index("]") + 1
            elif _SUPERSCRIPTS.issuperset(following[0]):
                after += 1
            else:
                break
        if after == len(keys) or marks.get(after, " ")[0] in _TERMINALS:
            continue
        if touches[after] and mark not in _UNSPACED_TERMINALS and after == closed:
            continue
        # '"Why?" she asked' goes on, but a bare full stop ends lower-case text too.
        bare_stop = mark == "." and closed == index + 1
        if bare_stop or not text(after)[0].islower():
            yield index, after
