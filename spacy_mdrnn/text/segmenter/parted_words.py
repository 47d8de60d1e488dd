"""Words that the end of a line or a piece of markup has parted."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from spacy.attrs import ORTH
from spacy.strings import get_string_id

from ...lang.en import ABBREVIATED_TITLES
from .layout import FULL_LINE, NO_GAP, SHORT_LINE, Layout

IsKnown = Callable[[str], bool]  # whether a model knows a word

_HYPHENS, _SOFT_HYPHEN = "-\u2010", "\u00ad"
_BEFORE_CAPITALS = ("Mc", "Mac")
_LONGEST_WORD = 64


def join_parted_words(layout: Layout, is_known: IsKnown | None) -> Layout:
    if layout.asides is not None:
        layout = replace(layout, asides=join_parted_words(layout.asides, is_known))
    if layout.markup:
        layout = _without(layout, [*_join_across_markup(layout), *_join_titles(layout)])
    return _without(layout, list(_join_hyphenated(layout, is_known)))


def _without(layout: Layout, words: list[int]) -> Layout:
    if not words:
        return layout
    return layout.with_arrays({k: np.delete(v, words) for k, v in layout.arrays().items()})


def _join(layout: Layout, first: int, last: int, text: str) -> range:
    """The first word takes the place of them all. Gives the others."""
    layout.keys[first], layout.ends[first] = layout.spellings.add(text), layout.ends[last]
    return range(first + 1, last + 1)


def _join_across_markup(layout: Layout) -> Iterator[int]:
    """`<b>M</b>aria` is one word, and `<b>Name</b>Maria` is two."""
    is_parted = (layout.gaps[1:] == NO_GAP) & (layout.tokens[1:] > layout.ends[:-1])
    is_parted &= layout.is_alpha[1:] & layout.is_alpha[:-1]
    for first in reversed(is_parted.nonzero()[0].tolist()):
        start, end = layout.text(first), layout.text(first + 1)
        if len(end) < _LONGEST_WORD and _is_one_word(start, end, None):
            yield from _join(layout, first, first + 1, start + end)


def _join_titles(layout: Layout) -> Iterator[int]:
    """The stop in `_Mrs_. Gilbert` ends no sentence."""
    is_stop = (layout.keys == get_string_id(".")) & (layout.gaps == NO_GAP)
    for word in is_stop.nonzero()[0].tolist():
        title = layout.text(word - 1)
        if title in ABBREVIATED_TITLES and layout.tokens.item(word) - 1 in layout.markup:
            yield from _join(layout, word - 1, word, f"{title}.")


def _join_hyphenated(layout: Layout, is_known: IsKnown | None) -> Iterator[int]:
    """`Den-\\nver` becomes one word. `Anglo-\\nFrench` is read as on one line."""
    lines = ((layout.gaps == FULL_LINE) | (layout.gaps == SHORT_LINE)).nonzero()[0]
    if not len(lines):
        return
    # A soft hyphen is a token that was left out.
    has_soft_hyphen = layout.tokens[lines] - layout.ends[lines - 1] > 1
    # From the last, as a word may run over three lines.
    for second in reversed(lines[has_soft_hyphen | ~layout.is_alpha[lines - 1]].tolist()):
        if (half := _first_half(layout, second)) is None:
            continue
        first, start, is_soft = half
        end = layout.text(second)
        layout.gaps[second] = NO_GAP
        if len(end) < _LONGEST_WORD and (is_soft or _is_one_word(start, end, is_known)):
            yield from _join(layout, first, second, start + end)


def _first_half(layout: Layout, second: int) -> tuple[int, str, bool] | None:
    """Gives a hyphenated word's first half: its word, its letters, and whether its hyphen is a
    soft one.
    """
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
