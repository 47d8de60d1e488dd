"""Layouts for training on a corpus that has lost its own.

Such a corpus says where its sentences end, but not how they stood on the page. Each time
that an Example is met, it is shown in one of the ways that users' texts have.
"""

import random
from collections.abc import Iterable
from dataclasses import replace

from spacy.tokens import Doc

from ...annotations.gold import gold_attrs
from .layout import FULL_LINE, NO_GAP, SHORT_LINE, SPACE, WIDE_GAP, Layout, read_layout

_HAS_LAYOUT = "mdrnn_has_layout"

# The shares of Examples with a sentence a line, and with tabs between sentences, as in a
# table. The rest run together.
_SENTENCE_LINES, _SENTENCE_TABS = 0.4, 0.1
_WRAPPED, _WIDTHS = 0.25, (50, 100)
_PUNCTUATED = 0.5  # the share in which marks are set against their words again
_CLOSING = {*".,;:!?)]}%”’…", "...", "n't", "n’t"}
_OPENING = {*"([{“‘$£€¿¡"}


def has_layout(doc: Doc) -> bool:
    """Whether a line break stands between words of the Doc, or of the one it was cut from."""
    if _HAS_LAYOUT in doc.user_data:
        return doc.user_data[_HAS_LAYOUT]
    return bool((read_layout([doc]).gaps >= FULL_LINE).any())


def pass_on_layout(doc: Doc, pieces: Iterable[Doc]) -> None:
    whole_has_layout = has_layout(doc)
    for piece in pieces:
        piece.user_data[_HAS_LAYOUT] = whole_has_layout


def is_joined_from_tokens(doc: Doc) -> bool:
    """Whether a space was put after every token, for want of the real text."""
    return not gold_attrs(doc).get("real_text") and bool(doc.to_array("SPACY")[:-1].all())


def vary(
    layout: Layout, sentence_starts: list[int], *, punctuate: bool
) -> tuple[Layout, list[int]]:
    """Gives a random layout, and the words in it that follow the end of a short line.

    `sentence_starts` are words. With `punctuate`, the spaces beside marks may be taken out.
    """
    gaps = layout.gaps.copy()
    if punctuate and random.random() < _PUNCTUATED:
        gaps[[word for word in _attached(layout) if word not in sentence_starts]] = NO_GAP
    draw = random.random()
    lines = sentence_starts if draw < _SENTENCE_LINES else []
    gaps[lines] = SHORT_LINE
    if draw >= 1 - _SENTENCE_TABS:
        gaps[sentence_starts] = WIDE_GAP
    if random.random() < _WRAPPED:
        width = random.randint(*_WIDTHS)
        column = random.randrange(width)
        for word in range(len(gaps)):
            length = len(layout.text(word))
            column += length + (gaps[word] != NO_GAP)
            if column > width and gaps[word] == SPACE:
                gaps[word], column = FULL_LINE, length
    return replace(layout, gaps=gaps), lines


def _attached(layout: Layout) -> list[int]:
    """Gives the words that print would set with no space before them."""
    attached, is_quoting = [], False
    for word in range(len(layout.tokens)):
        text = layout.text(word)
        is_quoting ^= text == '"'
        is_clitic = text[0] in "'’" and len(text) <= 3
        if text in _CLOSING or is_clitic or (text == '"' and not is_quoting):
            attached.append(word)
        elif text in _OPENING or text == '"':
            attached.append(word + 1)
    return [word for word in attached if word < len(layout.tokens)]
