"""From gold chains to the chain of each mention that the proposer has found."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc

from ..annotations.gold import GOLD_KEY, gold_links, read_layer
from ..annotations.offsets import TokenMap
from .mentions import Ints, Mentions

UNKNOWN = -1


def gold_chains(m: Mentions, reference: Doc, labels: Sequence[str]) -> Ints:
    """Gives the gold chain of each mention of one Doc.

    One that the gold lacks is alone in its chain.

    It is UNKNOWN if it lies where the gold says nothing, or has a label that it does not cover.
    """
    layer, token_map = (
        read_layer(reference, GOLD_KEY),
        TokenMap(reference, m.tokens.docs[0]),
    )
    assert layer is not None
    numbers: dict[object, int] = {}
    gold = {
        token_map(start, end): numbers.setdefault(chain, len(m) + len(numbers))
        for start, end, chain in gold_links(reference) or ()
    }
    extents = list(zip(m.start.tolist(), m.end.tolist(), strict=True))
    is_unknown = np.zeros(len(m.tokens), bool)
    for region in layer.unknown:
        is_unknown[slice(*token_map(*region))] = True
    chains = np.where(is_unknown[m.head], UNKNOWN, np.arange(len(m)))
    if layer.covers is not None:
        covered = [number for number, label in enumerate(labels) if label in layer.covers]
        chains[~np.isin(m.label, covered)] = UNKNOWN

    # A mention with a wrong edge stands for the shortest gold one around its head.
    shortest: dict[int, tuple[int, int]] = {}
    for start, end in sorted(gold, key=lambda extent: extent[0] - extent[1]):
        shortest |= dict.fromkeys(range(start, end), (start, end))
    missed = gold.keys() - extents
    for number, (extent, head) in enumerate(zip(extents, m.head.tolist(), strict=True)):
        if extent in gold:
            chains[number] = gold[extent]
        elif (near := shortest.get(head)) in missed and _is_alike(extent, near):
            chains[number] = gold[near]
    return chains


def _is_alike(one: tuple[int, int], other: tuple[int, int]) -> bool:
    return one[0] == other[0] or one[1] == other[1]
