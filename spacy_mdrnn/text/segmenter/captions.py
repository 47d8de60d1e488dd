"""Reading a table's cell after the name of its column, as in `surname: Eze`.

Alone, a cell of one word gives the network nothing to go by. The words of a caption belong
to no token: each starts and ends at the token before its cell.
"""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...lang.characters import visible
from .layout import NO_GAP, SPACE, Layout

_WORD = re.compile(r"[^\W_]+")


def with_captions(layout: Layout, bounds: NDArray[Any]) -> tuple[Layout, NDArray[Any]]:
    """Put its caption before each cell that opens a segment. `bounds` are the segments'."""
    places: list[int] = []
    texts: list[str] = []
    for word, token in zip(
        bounds.tolist(), layout.tokens[bounds[:-1]].tolist(), strict=False
    ):
        if caption := layout.captions.get(token):
            words = [*_WORD.findall(visible(caption)), ":"]
            places += [word] * len(words)
            texts += words
    if not places:
        return layout, bounds
    before = layout.tokens[places] - 1
    added: dict[str, Any] = {
        "tokens": before,
        "ends": before,
        "gaps": [NO_GAP if text == ":" else SPACE for text in texts],
        "keys": np.fromiter(map(layout.spellings.add, texts), np.uint64),
    }
    gaps = layout.gaps.copy()
    for index in np.unique(places, return_index=True)[1].tolist():
        added["gaps"][index], gaps[places[index]] = gaps[places[index]], SPACE
    arrays = {
        name: np.insert(array, places, added.get(name, 0))
        for name, array in (layout.arrays() | {"gaps": gaps}).items()
    }
    return layout.with_arrays(arrays), bounds + np.searchsorted(places, bounds)
