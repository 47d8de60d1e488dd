"""Cutting a Doc or a text into passages, at the sentence ends that the segmenter finds."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc, Span

from ..tokenizer import blank
from .layout import BLANK_LINE, SHORT_LINE
from .segments import Segmenter, plain_segmenter

PASSAGE_CHARACTERS = 1500
_MAX_WORDS = 1024  # A transformer holds the hidden states of a whole passage in memory.
_PARAGRAPH_END, _LINE_END, _SPACE = map(re.compile, (r"\n\s*\n", r"\n", r"\s"))
_SEARCHED_AT_ONCE, _MARGIN = 400, 40  # characters, in the search for a sentence end


class Passage(NamedTuple):
    """A few sentences, without their whitespace. Each array has a value for each word."""

    words: list[str]
    positions: NDArray[np.int64]  # that of its first token, among those of all the Docs
    ends: NDArray[np.int64]  # the position after its last token
    gaps: NDArray[np.int64]  # what stands before it, as the layout has it

    def part(self, words: slice) -> "Passage":
        return Passage(
            self.words[words], self.positions[words], self.ends[words], self.gaps[words]
        )

    def extents(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """Gives the tokens of a run of words, cut at the end of each short line and block."""
        lines = (word for word in range(start + 1, end) if self.gaps[word] >= SHORT_LINE)
        for first, after in pairwise([start, *lines, end]):
            # The words of a table's captions have no tokens.
            real = [w for w in range(first, after) if self.ends[w] > self.positions[w]]
            if real:
                yield self.positions.item(real[0]), self.ends.item(real[-1])


def find_passages(docs: list[Doc], sentences: int, *, as_shown: bool) -> Iterator[Passage]:
    """Gives the words of passages of so many sentences each.

    as_shown: Read past markup, as our segmenter does. Otherwise each token is a word.
    """
    segmenter = replace(plain_segmenter(), layout=as_shown, markup=as_shown)
    segmenter = replace(segmenter, max_length=_MAX_WORDS, overlap=0)
    for doc, offset in zip(docs, accumulate(map(len, docs), initial=0), strict=False):
        layout, gaps, windows = segmenter([doc])
        words = (
            layout.texts() if as_shown else [doc[i].text for i in layout.tokens.tolist()]
        )
        gaps = np.where(layout.opens_doc, BLANK_LINE, gaps)
        whole = Passage(words, offset + layout.tokens, offset + layout.ends, gaps)
        for start, end in pairwise([*windows[::sentences, 0].tolist(), len(words)]):
            for left in range(start, end, _MAX_WORDS):
                yield whole.part(slice(left, min(left + _MAX_WORDS, end)))


def passage_starts(
    doc: Doc, segmenter: Segmenter, keep_whole: Iterable[Span], *, least_tokens: int = 0
) -> list[int]:
    """Gives the tokens that open a passage: a sentence, or several if they are too short."""
    inside = {index for span in keep_whole for index in range(span.start + 1, span.end)}
    starts = [0]
    for token in segmenter.sentence_starts(doc):
        if (
            token not in inside
            and min(token - starts[-1], len(doc) - token) >= least_tokens
        ):
            starts.append(token)
    return starts


def cut_text(
    text: str,
    keep_whole: Iterable[tuple[int, int]] = (),
    characters: int = PASSAGE_CHARACTERS,
) -> Iterator[tuple[int, int]]:
    """Gives the extents of passages of a few paragraphs, which together hold the whole text.

    This is for text that is never tokenised as a whole, such as a corpus to sample from.
    A passage has from `characters` to four times as many.
    """
    extents = sorted(keep_whole)
    firsts = [start for start, _ in extents]
    # For each number of extents, how far those first ones reach.
    reach = list(accumulate((end for _, end in extents), max, initial=0))

    def past_extents(offset: int) -> int:
        return max(offset, reach[bisect_left(firsts, offset)])

    def next_end(start: int) -> int:
        least, most = start + characters, start + 4 * characters
        for end in _possible_ends(text, least, most):
            if past_extents(end) == end:
                return end
        while past_extents(most) > most:
            most = past_extents(most)
        return min(most, len(text))

    start = 0
    while start < len(text):
        yield start, (end := next_end(start))
        start = end


def _possible_ends(text: str, least: int, most: int) -> Iterator[int]:
    """Gives the offsets between two bounds where a passage could end, the best first."""
    yield from (match.end() for match in _PARAGRAPH_END.finditer(text, least, most))
    if most < len(text):
        for at in range(least, most, _SEARCHED_AT_ONCE):
            # The margins show the segmenter the words on both sides of a stop.
            first, last = max(at - _MARGIN, 0), min(at + _SEARCHED_AT_ONCE, most)
            starts = sentence_offsets(text[first : last + _MARGIN])
            yield from (first + start for start in starts if at <= first + start < last)
        for pattern in (_LINE_END, _SPACE):
            yield from (match.end() for match in pattern.finditer(text, least, most))


def sentence_offsets(text: str) -> list[int]:
    """Gives the characters that open a sentence of a short text, after the first."""
    with _english().memory_zone():
        doc = _english().make_doc(text)
        return [doc[token].idx for token in plain_segmenter("rules").sentence_starts(doc)]


def a_sentence_a_line(doc: Doc) -> str:
    """Gives the Doc's text with a line for each sentence that it marks, and the same offsets."""
    characters = list(doc.text)
    for token in doc[1:]:
        if token.is_sent_start and characters[token.idx - 1] == " ":
            characters[token.idx - 1] = "\n"
    return "".join(characters)


@cache
def _english() -> Language:
    return blank("en")
