"""Sentence boundaries: the ones that a Doc came with, and rules for the rest."""

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX, IS_PUNCT, IS_SPACE, LENGTH, SENT_START
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

_TERMINALS = frozenset(Sentencizer.default_punct_chars) | {"…"}
# Scripts that put no space after a sentence.
_UNSPACED_TERMINALS = frozenset("。｡！？")
_CLOSERS = frozenset("\"'”’»«“)]}_*」』）")


def find_sentences(
    doc: Doc, *, use_doc: bool = True
) -> tuple[NDArray[np.int64], list[int]]:
    """Split a Doc into sentences of words, which are its non-whitespace tokens.

    Returns each word's token index, and the bounds of the sentences among the words:
    sentence `i` is `words[bounds[i]:bounds[i + 1]]`. With `use_doc`, rules decide only
    where the Doc says neither yes nor no. A single line break means nothing.
    """
    columns = doc.to_array([IS_SPACE, SENT_START, IS_PUNCT, IDX, LENGTH])
    is_space, marks, is_punct, offsets, lengths = columns.view(np.int64).T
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
        ruled = _after_terminals(doc, words, is_punct[words], touches)
        if len(words) < len(doc):
            ruled += _after_blank_lines(doc, words, is_space)
        starts[ruled] |= given[ruled] == 0
    starts[0] = True
    return words, [*starts.nonzero()[0].tolist(), len(words)]


def _after_terminals(
    doc: Doc,
    words: NDArray[np.int64],
    is_punct: NDArray[np.int64],
    touches: NDArray[np.bool_],
) -> list[int]:
    marks = {i: doc[words[i]].text for i in is_punct.nonzero()[0].tolist()}
    starts = []
    for index, mark in marks.items():
        if not _TERMINALS.issuperset(mark):
            continue
        after = index + 1
        while after in marks and touches[after] and marks[after] in _CLOSERS:
            after += 1
        if after == len(words) or marks.get(after, " ")[0] in _TERMINALS:
            continue
        if touches[after] and mark not in _UNSPACED_TERMINALS:
            continue
        # '"Why?" she asked' goes on, but a bare full stop ends lower-case text too.
        bare_stop = mark == "." and after == index + 1
        if bare_stop or not doc[words[after]].text[0].islower():
            starts.append(after)
    return starts


def _after_blank_lines(
    doc: Doc, words: NDArray[np.int64], is_space: NDArray[np.int64]
) -> list[int]:
    spaces = is_space[: words[-1]].nonzero()[0].tolist()
    blank = [index for index in spaces if doc[index].text.count("\n") > 1]
    return np.searchsorted(words, blank).tolist()
