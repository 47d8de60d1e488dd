"""Where a reader may cut a gold Doc into Examples. No cut falls inside a gold span."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc

from ..spans.breaks import find_breaks
from ..spans.layout import read_layout
from ..spans.sentences import find_sentences

# Gives the tokens, after the first, that may open a piece.
FindStarts = Callable[[Doc], list[int]]

_ENOUGH_WORDS = 64  # a piece that has met no stop may end at another break after these
_CONTEXT_STOPS = 2


def at_sentences(doc: Doc) -> list[int]:
    words, bounds = find_sentences(doc)
    later = words[bounds[1:-1]]
    return later[~_inside_gold(doc)[later]].tolist()


def at_stops(doc: Doc) -> list[int]:
    """Only where raw text shows that a sentence ends.

    So a headline stays with what follows it, and a list stays in one piece, as prediction
    may find them. A mention that runs over a stop keeps the sentences around it too.
    """
    layout, inside_gold = read_layout(doc), _inside_gold(doc)
    breaks = find_breaks(layout, use_marks=True)
    stops = [break_.word for break_ in breaks if break_.stop is not None]
    kept_together = np.zeros(len(layout.tokens), bool)
    for index, word in enumerate(stops):
        if inside_gold[layout.tokens[word]]:
            around = stops[max(index - _CONTEXT_STOPS, 0) : index + _CONTEXT_STOPS + 1]
            kept_together[around[0] : around[-1] + 1] = True
    starts = [0]
    for word, stop, _ in breaks:
        length = word - starts[-1]
        if inside_gold[layout.tokens[word]] or layout.sentence_marks[word] < 0:
            continue
        if kept_together[word]:
            is_end = length >= 4 * _ENOUGH_WORDS
        else:
            is_end = stop is not None or length >= _ENOUGH_WORDS
        if is_end:
            starts.append(word)
    return layout.tokens[starts[1:]].tolist()


def _inside_gold(doc: Doc) -> NDArray[np.bool_]:
    """For each token, whether it continues a span."""
    inside = np.zeros(len(doc), dtype=bool)
    for group in (doc.ents, *doc.spans.values()):
        for span in group:
            inside[span.start + 1 : span.end] = True
    return inside
