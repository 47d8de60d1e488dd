"""Cutting a gold Doc into pieces that keep their gold. No cut falls inside a span."""

from bisect import bisect_right
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span, SpanGroup

from ..annotations.gold import PER_SPAN_ATTRS
from ..annotations.history import link_pieces
from ..annotations.tokens import bare_pieces
from ..text.segmenter.breaks import find_breaks
from ..text.segmenter.layout import read_layout
from ..text.segmenter.passages import passage_starts
from ..text.segmenter.segments import plain_segmenter
from ..text.segmenter.varied_layout import pass_on_layout

# The token annotation that a cut keeps for other components of the pipeline.
_TOKEN_ATTRS = [
    *("TAG", "POS", "MORPH", "LEMMA", "NORM"),
    *("ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"),
]
_ENOUGH_WORDS = 64  # a piece that has met no stop may end at another break after these
_CONTEXT_STOPS = 2


def cut_gold(doc: Doc, sentences: int, *, raw: bool = False) -> list[Doc]:
    """Pieces of that many sentences, or of more where a mention runs on."""
    if not len(doc):
        return []
    if raw:
        starts = _starts_at_stops(doc)
    else:
        starts = passage_starts(doc, plain_segmenter("doc"), _gold_spans(doc))
    return _pieces(doc, starts[::sentences])


def _starts_at_stops(doc: Doc) -> list[int]:
    """Gives the starts of pieces, only where raw text shows that a sentence ends.

    So a headline stays with what follows it, and a list stays in one piece, as prediction
    may find them. A mention that runs over a stop keeps the sentences around it too.
    """
    layout, inside_gold = read_layout([doc]), _inside_gold(doc)
    breaks = find_breaks(layout)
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
    return [0, *layout.tokens[starts[1:]].tolist()]


def _inside_gold(doc: Doc) -> NDArray[np.bool_]:
    """Gives for each token whether it continues a span."""
    inside = np.zeros(len(doc), dtype=bool)
    for span in _gold_spans(doc):
        inside[span.start + 1 : span.end] = True
    return inside


def _gold_spans(doc: Doc) -> list[Span]:
    return [span for group in (doc.ents, *doc.spans.values()) for span in group]


def _pieces(doc: Doc, starts: list[int]) -> list[Doc]:
    pieces = _copy_tokens(doc, starts)
    for key, group in doc.spans.items():
        for piece_number, piece in enumerate(pieces):
            # Any other list holds one value for each span of the whole document.
            attrs = {
                k: v for k, v in group.attrs.items() if np.isscalar(v) or k == "covers"
            }
            piece.spans[key] = SpanGroup(
                piece, name=key, attrs={**attrs, "place": piece_number}
            )
        lists = {name: group.attrs[name] for name in PER_SPAN_ATTRS if name in group.attrs}
        for index, span in enumerate(group):
            piece_number = bisect_right(starts, span.start) - 1
            piece, start = pieces[piece_number], span.start - starts[piece_number]
            piece.spans[key].append(
                Span(piece, start, start + len(span), span.label, kb_id=span.kb_id)
            )
            for name, values in lists.items():
                piece.spans[key].attrs.setdefault(name, []).extend(
                    values[index : index + 1]
                )
    link_pieces(doc, pieces)
    pass_on_layout(doc, pieces)
    return pieces


def _copy_tokens(doc: Doc, starts: list[int]) -> list[Doc]:
    names = [*_TOKEN_ATTRS, *(("HEAD", "DEP") if doc.has_annotation("DEP") else ())]
    values: Any = doc.to_array(names)
    bounds = [*starts, len(doc)]
    pieces = list(bare_pieces(doc, doc.vocab, bounds))
    for piece, (start, end) in zip(pieces, pairwise(bounds), strict=True):
        piece.from_array(names, values[start:end])
        piece.cats = doc.cats
    return pieces
