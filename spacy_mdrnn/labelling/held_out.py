"""Recognising the texts that share a stretch with a dev or a test document."""

import re
from collections.abc import Iterable
from unicodedata import normalize

# A shared run of _WINDOW + _STRIDE letters, about twenty words, is always found.
_WINDOW, _STRIDE = 64, 16


class HeldOut:
    """Only letters and digits count, so tokens, case and line breaks may differ."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._hashes = {hash(window) for text in texts for window in _windows(text, 1)}

    def overlaps(self, text: str) -> bool:
        return not self._hashes.isdisjoint(map(hash, _windows(text, _STRIDE)))


def letters_of(text: str) -> str:
    """Its letters and digits, without their case."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", text).casefold())


def _windows(text: str, stride: int) -> Iterable[str]:
    """A text that is shorter than a window is one."""
    letters = letters_of(text)
    starts = range(0, max(len(letters) - _WINDOW, 0) + 1, stride) if letters else ()
    return (letters[start : start + _WINDOW] for start in starts)
