"""Sentence boundaries: the ones that a Doc came with, and rules for the rest."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX, IS_PUNCT, IS_SPACE, LENGTH, ORTH, SENT_START
from spacy.pipeline import Sentencizer
from spacy.strings import StringStore
from spacy.tokens import Doc

_TERMINALS = frozenset(Sentencizer.default_punct_chars) | {"…"}
# Scripts that put no space after a sentence.
_UNSPACED_TERMINALS = frozenset("。｡！？")
_CLOSERS = frozenset("\"'”’»«“)]}_*」』）")
_SUPERSCRIPTS = frozenset("⁰¹²³⁴⁵⁶⁷⁸⁹†‡")
_FOOTNOTE_WORDS = 4  # "[", "citation", "needed" and "]"


def find_sentences(
    doc: Doc, *, use_doc: bool = True
) -> tuple[NDArray[np.int64], list[int]]:
    """Split a Doc into sentences of words, which are its non-whitespace tokens.

    Returns each word's token index, and the bounds of the sentences among the words:
    sentence `i` is `words[bounds[i]:bounds[i + 1]]`. With `use_doc`, rules decide only
    where the Doc says neither yes nor no. A single line break means nothing.
    """
    columns: Any = doc.to_array([ORTH, IS_SPACE, SENT_START, IS_PUNCT, IDX, LENGTH])
    keys, strings = columns[:, 0], doc.vocab.strings
    _, is_space, marks, is_punct, offsets, lengths = columns.view(np.int64).T
    words = (is_space == 0).nonzero()[0]
    if not len(words):
        return words, [0]
    given = marks[words] if use_doc else np.zeros_like(words)
    if use_doc and len(words) < len(doc):
        # A sentence that opens on whitespace opens on the next word.
        opening = np.searchsorted(words, (marks == 1).nonzero()[0])
        given[opening[opening < len(words)]] = 1
    starts = given == 1
    if not given[1:].all():
        touches = np.zeros(len(words), dtype=bool)  # no space before the word
        touches[1:] = offsets[words[1:]] == (offsets + lengths)[words[:-1]]
        stops = find_stops(strings, keys[words], is_punct[words], touches, footnotes=False)
        ruled = [start for _, start in stops]
        if len(words) < len(doc):
            spaces = is_space[: words[-1]].nonzero()[0]
            is_blank = [strings[key].count("\n") > 1 for key in keys[spaces].tolist()]
            ruled += np.searchsorted(words, spaces[np.array(is_blank, bool)]).tolist()
        starts[ruled] |= given[ruled] == 0
    starts[0] = True
    return words, [*starts.nonzero()[0].tolist(), len(words)]


def find_stops(
    strings: StringStore,
    keys: NDArray[np.uint64],
    is_punctuation: NDArray[np.int64],
    touches: NDArray[np.bool_],
    *,
    footnotes: bool,
) -> Iterator[tuple[int, int]]:
    """Each mark that seems to end a sentence, and the word that opens the next one.

    The arrays describe the words. `touches` is true where no space comes before one. With
    `footnotes`, a footnote's mark after the stop still belongs to the sentence.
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
        while footnotes and after < len(keys) and touches[after]:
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
