"""Pairs of mentions that the wording shows to be two entities, such as "her" and "her mother"."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IS_SPACE

from ..lang import en
from .mentions import NAME, Ints, Mentions

_DEEPEST = 4  # mentions that start on one word
_RELATIVE_REACH = 4  # tokens from a name to the noun that introduces it
_MOST_NEIGHBOURS = 20


def owners(m: Mentions) -> dict[int, list[int]]:
    """Gives the owners of each mention that opens with one, as "Tom's car" does."""
    found = defaultdict(list)
    is_owner = m.is_among(m.start, en.POSSESSIVE_DETERMINERS) & (m.end - m.start == 1)
    is_owner |= m.is_among(m.end - 1, en.CLITICS) | m.is_among(m.end, en.CLITICS)
    inner = is_owner.nonzero()[0]
    for distance in range(1, _DEEPEST + 1):
        inner = inner[inner >= distance]
        inner = inner[m.start[inner - distance] == m.start[inner]]
        if not len(inner):
            break
        for owner in inner[m.head[inner - distance] >= m.end[inner]].tolist():
            found[owner - distance].append(owner)
    return found


def relatives(m: Mentions, is_person: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
    """Gives each name that is introduced as somebody's relative, with each name that may be
    that one.

    In "Mr Rahman brought his son, Imran Rahman", the two are not one person. The somebody is
    named in the same sentence, or in the one before it.
    """
    names = (is_person & (m.kind == NAME)).nonzero()[0]
    if len(names) < 2:
        return
    for place in _is_introduced(m, names).nonzero()[0].tolist():
        own = names.item(place)
        near = names[max(0, place - _MOST_NEIGHBOURS) : place + _MOST_NEIGHBOURS]
        behind = m.sentence[own] - m.sentence[near]
        is_near = (m.doc[near] == m.doc[own]) & ((behind == 0) | (behind == 1))
        for other in near[is_near & (m.name_key[near] != m.name_key[own])].tolist():
            # "her sister, Elizabeth Bennet" may well be the "Elizabeth" of the last sentence.
            if m.words(m.name_start)[other] != m.words(m.name_start)[own]:
                yield own, other


def _is_introduced(m: Mentions, names: Ints) -> NDArray[np.bool_]:
    """Whether a word such as "son" stands right before each name, or just after its comma."""
    words = (m.tokens[IS_SPACE] == 0).nonzero()[0]
    first, after = (
        words.searchsorted(m.name_start[names]),
        words.searchsorted(m.name_end[names]),
    )

    def has(places: Ints, texts: frozenset[str] | list[str]) -> NDArray[np.bool_]:
        return m.is_among(words.take(places, mode="clip"), texts)

    is_so = has(first - 1, en.RELATIVES)
    is_so |= has(first - 1, [",", "(", "-", "–", "—"]) & has(first - 2, en.RELATIVES)
    near = after[:, None] + np.arange(1, _RELATIVE_REACH + 1)
    is_described = has(after + 1, en.POSSESSIVE_DETERMINERS | {"the", "a"} | en.RELATIVES)
    return is_so | has(after, [",", "("]) & is_described & has(near, en.RELATIVES).any(
        axis=1
    )
