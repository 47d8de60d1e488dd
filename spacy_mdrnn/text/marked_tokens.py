"""Where markup lies among a Doc's tokens, which may be those of any tokenizer."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX, LENGTH

from ..spans.tokens import TokenTable, doc_text
from .markup import Mark, find_markup, flowing_stretches


class MarkedTokens(NamedTuple):
    """By their positions in a batch."""

    kinds: dict[int, str]  # of the tokens that are nothing but markup
    texts: dict[int, str]  # what is read of those that are markup in part, or an escape
    breaks: list[int]  # the tokens before which a block or a cell ends
    flows: list[list[int]]  # stretches of tokens in which a line break is a space


def find_marked_tokens(
    table: TokenTable, hints: NDArray[np.int64], as_words: frozenset[str]
) -> MarkedTokens:
    """`hints` are the tokens that may be markup. Only their Docs are searched."""
    marked = MarkedTokens({}, {}, [], [])
    for number in dict.fromkeys(table.doc_numbers(hints).tolist()):
        text = doc_text(table.docs[number])
        if marks := find_markup(text, as_words):
            first, after = table.firsts[number : number + 2].tolist()
            starts = table[IDX][first:after]
            _add(marked, text, marks, starts, starts + table[LENGTH][first:after], first)
    return marked


def _add(
    marked: MarkedTokens,
    text: str,
    marks: list[Mark],
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    first: int,
) -> None:
    """`starts` and `ends` are the characters of a Doc's tokens, which begin at `first`."""
    lefts = ends.searchsorted([mark.start for mark in marks], "right").tolist()
    rights = starts.searchsorted([mark.end for mark in marks]).tolist()
    marked.flows.extend(
        (first + starts.searchsorted([*flowing_stretches(text, marks)])).tolist()
    )
    by_token = defaultdict(list)
    for mark, left, right in zip(marks, lefts, rights, strict=True):
        if mark.is_break:
            follows_a_word = left < right and starts[left] < mark.start
            marked.breaks.append(first + left + follows_a_word)
        for token in range(left, right):
            by_token[token].append(mark)
    for token, touching in by_token.items():
        parts: list[str] = []
        at = start = starts.item(token)
        for mark in touching:
            parts += text[at : mark.start], mark.character if mark.start >= start else ""
            at = mark.end
        if read := "".join([*parts, text[at : ends.item(token)]]).strip():
            marked.texts[first + token] = read
        else:
            marked.kinds[first + token] = touching[0].kind
