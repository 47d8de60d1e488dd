"""Tokenising text that spaCy's rules misread, refuse, or need quadratic time for.

The rules get a stand-in without the awkward parts. Its tokens are then laid over the user's
text, so that every offset is an offset there.
"""

import re
from collections.abc import Callable, Iterator

import numpy as np
from spacy.tokens import Doc

from .invisible import INVISIBLE

# spaCy takes marks off a stretch between spaces one by one, and searches all of it each time.
_LONGEST_STRETCH = 80
_LONG = re.compile(rf"(?<!\S)\S{{{_LONGEST_STRETCH + 1},}}")
_PIECE = re.compile(r"\S{1,64}(?:(?<!\w)|(?!\w))|\S{64}")
# What stays one token at any length. The rules see only the start and the end of it.
_WHOLE = re.compile(r"(?:https?://|www\.)\S*[\w/]|[A-Za-z0-9]+")
_SHOWN_START, _SHOWN_END = 44, 4
_SURROGATE = re.compile("[\ud800-\udfff]")
_BETWEEN_WORDS = re.compile("(?<=[a-z])\u200b(?=\u200b*[A-Z])")
_RUN = re.compile(r"\s+|\S+")


def is_awkward(text: str) -> bool:
    if max(map(len, text.split()), default=0) > _LONGEST_STRETCH:
        return True
    return not text.isascii() and bool(INVISIBLE.search(text) or _SURROGATE.search(text))


def tokenize_awkward(text: str, tokenize: Callable[[str], Doc]) -> Doc:
    """A lone surrogate, which no Doc can hold, becomes U+FFFD."""
    text = _SURROGATE.sub("\ufffd", text)
    stand_in = _StandIn(_BETWEEN_WORDS.sub(" ", text))
    stand_in.drop([match.span() for match in INVISIBLE.finditer(stand_in.text)])
    stand_in.drop(list(_long_middles(stand_in.text)))
    stand_in.put_spaces(list(_piece_starts(stand_in.text)))
    rough = tokenize(stand_in.text)

    origins = stand_in.origins.tolist()
    words: list[str] = []
    spaces: list[bool] = []
    norms: dict[int, str] = {}  # those that special cases have set

    def add_gap(gap: str) -> None:
        for run in _RUN.findall(gap):
            if words and run[0] == " ":
                spaces[-1], run = True, run[1:]
            if run:
                words.append(run)
                spaces.append(False)

    at = 0
    for token in rough:
        if token.text.strip():
            start = origins[token.idx]
            add_gap(text[at:start])
            at = origins[token.idx + len(token) - 1] + 1
            if token.norm != token.lex.norm:
                norms[len(words)] = token.norm_
            words.append(text[start:at])
            spaces.append(False)
    add_gap(text[at:])
    doc = Doc(rough.vocab, words=words, spaces=spaces)
    for index, norm in norms.items():
        doc[index].norm_ = norm
    return doc


class _StandIn:
    """A text that is edited, and where each of its characters stood at first."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.origins = np.arange(len(text))

    def drop(self, extents: list[tuple[int, int]]) -> None:
        edges = [0, *(edge for extent in extents for edge in extent), len(self.text)]
        kept = list(map(slice, edges[::2], edges[1::2]))
        self.text = "".join([self.text[part] for part in kept])
        self.origins = np.concatenate([self.origins[part] for part in kept])

    def put_spaces(self, offsets: list[int]) -> None:
        parts = map(slice, [0, *offsets], [*offsets, len(self.text)])
        self.text = " ".join([self.text[part] for part in parts])
        self.origins = np.insert(self.origins, offsets, self.origins[offsets])


def _long_middles(text: str) -> Iterator[tuple[int, int]]:
    for stretch in _LONG.finditer(text):
        for whole in _WHOLE.finditer(text, *stretch.span()):
            if len(whole[0]) > _SHOWN_START + _SHOWN_END:
                yield whole.start() + _SHOWN_START, whole.end() - _SHOWN_END


def _piece_starts(text: str) -> Iterator[int]:
    for stretch in _LONG.finditer(text):
        pieces = _PIECE.finditer(text, *stretch.span())
        yield from [piece.start() for piece in pieces][1:]
