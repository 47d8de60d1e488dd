"""Words that are hyphenated at the end of a line."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from spacy.attrs import ORTH

from .layout import FULL_LINE, NO_GAP, SHORT_LINE, Layout

IsKnown = Callable[[str], bool]  # whether a model knows a word

_HYPHENS, _SOFT_HYPHEN = "-\u2010", "\u00ad"
_BEFORE_CAPITALS = ("Mc", "Mac")
_LONGEST_WORD = 64


def join_hyphenated(layout: Layout, is_known: IsKnown | None) -> Layout:
    """`Den-\\nver` becomes one word. `Anglo-\\nFrench` is read as on one line."""
    lines = ((layout.gaps == FULL_LINE) | (layout.gaps == SHORT_LINE)).nonzero()[0]
    # A soft hyphen is a token that was left out.
    has_soft_hyphen = layout.tokens[lines] - layout.ends[lines - 1] > 1
    lines = lines[has_soft_hyphen | ~layout.is_alpha[lines - 1]]
    if not len(lines):
        return layout
    is_kept = np.ones(len(layout), bool)
    # From the last, as a word may run over three lines.
    for second in reversed(lines.tolist()):
        if (half := _first_half(layout, second)) is None:
            continue
        first, start, is_soft = half
        end = layout.text(second)
        layout.gaps[second] = NO_GAP
        if len(end) < _LONGEST_WORD and (is_soft or _is_one_word(start, end, is_known)):
            layout.keys[first] = layout.spellings.add(start + end)
            layout.ends[first] = layout.ends[second]
            is_kept[first + 1 : second + 1] = False
    arrays: Any = {
        k: v[is_kept] for k, v in vars(layout).items() if isinstance(v, np.ndarray)
    }
    return replace(layout, **arrays)


def _first_half(layout: Layout, second: int) -> tuple[int, str, bool] | None:
    """Its word, its letters, and whether its hyphen is a soft one."""
    first, text = second - 1, layout.text(second - 1)
    following = layout.table[ORTH].view(np.uint64).item(layout.ends[first])
    if layout.spellings[following] == _SOFT_HYPHEN:
        text += _SOFT_HYPHEN
    elif text in _HYPHENS and layout.gaps[first] == NO_GAP:
        first, text = first - 1, layout.text(first - 1) + text
    is_half = (
        len(text) > 2 and text[-1] in _HYPHENS + _SOFT_HYPHEN and text[-3:-1].isalpha()
    )
    if is_half and layout.text(second)[0].isalpha():
        return first, text[:-1], text[-1] == _SOFT_HYPHEN
    return None


def _is_one_word(start: str, end: str, is_known: IsKnown | None) -> bool:
    if end[0].isupper() and not (start + end).isupper():
        return start in _BEFORE_CAPITALS
    # "Stanford" is a word, and "Denverbased" is none, though both its halves are.
    return not is_known or is_known(start + end) or not (is_known(start) and is_known(end))
