"""Where markup lies among a Doc's tokens, which may be those of any tokenizer."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX, LENGTH

from ...annotations.tokens import TokenTable, doc_text
from ...markup import find_markup
from ...markup.marks import Mark, Markup, Stretch


@dataclass
class MarkedTokens:
    """The markup of a batch of Docs, by the positions of its tokens."""

    # The kind of each token that is nothing but markup, and the whitespace that it stands for.
    kinds: dict[int, str] = field(default_factory=dict)
    whitespace: dict[int, str] = field(default_factory=dict)
    # What is read of each token that is markup in part, or that holds an escape.
    texts: dict[int, str] = field(default_factory=dict)
    spaced: list[int] = field(default_factory=list)  # the tokens read as if after a space
    breaks: list[int] = field(default_factory=list)  # those before which a block ends
    # The starts and the ends of the stretches that `Markup` describes.
    asides: list[tuple[int, int]] = field(default_factory=list)
    flows: list[tuple[int, int]] = field(default_factory=list)
    captions: dict[int, str] = field(default_factory=dict)  # by a cell's first token


def find_marked_tokens(
    table: TokenTable, hints: NDArray[np.int64], as_words: frozenset[str]
) -> MarkedTokens:
    """`hints` are the tokens that may be markup. Only their Docs are searched."""
    marked = MarkedTokens()
    for number in dict.fromkeys(table.doc_numbers(hints).tolist()):
        text = doc_text(table.docs[number])
        if (markup := find_markup(text, as_words)).marks:
            first, after = table.firsts[number : number + 2].tolist()
            starts = table[IDX][first:after]
            _add(marked, text, markup, starts, starts + table[LENGTH][first:after], first)
    return marked


def _add(
    marked: MarkedTokens,
    text: str,
    markup: Markup,
    starts: NDArray[np.int64],
    ends: NDArray[np.int64],
    first: int,
) -> None:
    """`starts` and `ends` are the characters of a Doc's tokens, which begin at `first`."""

    def tokens_of(extents: list[Mark] | list[Stretch]) -> list[tuple[int, int]]:
        lefts = first + ends.searchsorted([each.start for each in extents], "right")
        rights = first + starts.searchsorted([each.end for each in extents])
        return list(zip(lefts.tolist(), rights.tolist(), strict=True))

    marked.asides += tokens_of(markup.asides)
    marked.flows += tokens_of(markup.flows)
    cells = first + starts.searchsorted(list(markup.captions))
    marked.captions |= zip(cells.tolist(), markup.captions.values(), strict=True)
    by_token = defaultdict(list)
    for mark, (left, right) in zip(markup.marks, tokens_of(markup.marks), strict=True):
        if mark.is_break:
            follows_a_word = left < right and starts.item(left - first) < mark.start
            marked.breaks.append(left + follows_a_word)
        for token in range(left, right):
            by_token[token].append(mark)
    for token, touching in by_token.items():
        parts: list[str] = []
        at = start = starts.item(token - first)
        for mark in touching:
            parts += text[at : mark.start], mark.meaning if mark.start >= start else ""
            at = mark.end
        read = "".join([*parts, text[at : ends.item(token - first)]])
        if read.strip():
            marked.texts[token] = " ".join(read.split())
            if read[-1].isspace():
                marked.spaced.append(token + 1)
        else:
            marked.kinds[token], marked.whitespace[token] = touching[0].kind, read
