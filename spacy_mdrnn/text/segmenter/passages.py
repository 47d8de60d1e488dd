"""Cutting a document into passages, without cutting any of its spans."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import accumulate

from spacy.tokens import Doc, Span

from .segments import Segmenter

# Where a passage of plain text ends once it is long enough, from the best place to the worst.
_ENDS = [
    re.compile(pattern)
    for pattern in (r"\n\s*\n", r"(?<=[a-z]{3}[.!?])\s+(?=[A-Z])|[。！？]", r"\n", r"\s")
]


def passage_starts(
    doc: Doc, segmenter: Segmenter, keep_whole: Iterable[Span], *, least_tokens: int = 0
) -> list[int]:
    """The tokens that open a passage: a sentence, or several if they are too short."""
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
    text: str, keep_whole: Iterable[tuple[int, int]] = (), characters: int = 1500
) -> Iterator[tuple[int, int]]:
    """The extents of passages of a few paragraphs, which together hold the whole text.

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
        for pattern in _ENDS if most < len(text) else _ENDS[:1]:
            for match in pattern.finditer(text, least, most):
                if past_extents(match.end()) == match.end():
                    return match.end()
        while past_extents(most) > most:
            most = past_extents(most)
        return min(most, len(text))

    start = 0
    while start < len(text):
        yield start, (end := next_end(start))
        start = end
