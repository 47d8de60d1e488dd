"""Tokenising text that spaCy's rules misread, refuse, or need quadratic time for.

The rules get a stand-in without the awkward parts. Its tokens are then laid over the user's
text, so that every offset is an offset there.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from spacy.attrs import IDX, LENGTH, NORM, ORTH
from spacy.tokens import Doc

from ...lang.characters import INVISIBLE, composed
from ...markup.marks import ADDRESS, Mark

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
# A character and those after it that may combine with it, as accents and Korean letters do.
_CLUSTER = re.compile(
    r"(?s).[\u0300-\u036f\u0653-\u0655\u1161-\u11c2\u1dc0-\u1dff\u3099\u309a]{1,8}"
)
# What parts words with no space beside it. Each of its characters becomes a token. Every
# choice opens with one of a few characters, for which the search is quick.
_DELIMITER = re.compile(
    r"""[,;"'=&\\\-<>\[\]](?:"""
    r"(?<=[^\s\d][,;])(?=[\w@,;+])|(?<=\d[,;])(?=[^\W\d]|[,;])"  # 104,Vos but not 1,000
    r"""|(?<=\S[,;=])[\[{(]*["'](?=[^\s"']|["'][,;])"""  # user="Vos"
    r"""|(?<=\S")[\]}]*[:,;][\[{]*"?(?=[^\s”'])|(?<=\S'):[\[{]*'?(?=\S)"""  # "Vos","city":7
    r"""|(?<=\w=)(?=[^\W\d])|(?<=\\)"(?=.)"""
    r"|(?<=\S&)(?=\w{1,32}=)"  # name=Vos&city=Ghent
    r"|(?<=\w\])\[(?=\w)|(?<=[^\s=-]>)(?=[^\W\d])|(?<=\w<)/?(?=[^\W\d])"  # [Vos][Bo]
    r"|(?<=[^\s\[]\[)(?=\d{1,3}\])|(?<=\d\])(?=[^\W\d])"  # Dover.[2]He
    r"|(?<=[^\W\d_]{2}-)(?=[ \t]*\r?\n)"  # a hyphen at the end of a line
    r")"
)
_ADDRESS = re.compile(ADDRESS)

Edit = tuple[int, int, str]  # a start, an end, and at most one character in their place


def is_awkward(text: str) -> bool:
    if max(map(len, text.split()), default=0) > _LONGEST_STRETCH:
        return True
    return not text.isascii() and bool(
        INVISIBLE.search(text) or _SURROGATE.search(text) or _CLUSTER.search(text)
    )


def has_delimiters(text: str) -> bool:
    return _DELIMITER.search(text) is not None


def tokenize_awkward(
    text: str, tokenize: Callable[[str], Doc], marks: list[Mark] | None = None
) -> Doc:
    """A lone surrogate, which no Doc can hold, becomes U+FFFD.

    marks: Each becomes a token, unless it is part of a word. With None, delimiters part no
        words either.
    """
    text = _SURROGATE.sub("\ufffd", text)
    stand_in = _StandIn(_BETWEEN_WORDS.sub(" ", text))
    if marks is not None:
        marks = [mark for mark in marks if text[mark.start : mark.end].strip()]
        stand_in.edit(
            (m.start, m.end, m.meaning if m.is_part_of_a_word else " ") for m in marks
        )
    if not stand_in.text.isascii():
        stand_in.edit(_compositions(stand_in.text))
    if marks is not None:
        stand_in.put_spaces(list(_delimiter_edges(stand_in.text)))
    if is_awkward(stand_in.text):
        stand_in.edit((*match.span(), "") for match in INVISIBLE.finditer(stand_in.text))
        stand_in.edit(_long_middles(stand_in.text))
        stand_in.put_spaces(list(_piece_starts(stand_in.text)))
    rough = tokenize(stand_in.text)
    table: Any = rough.to_array([IDX, LENGTH, NORM])
    firsts, lengths = table[:, :2].T.astype(np.int64)
    starts, ends = stand_in.starts[firsts], stand_in.ends[firsts + lengths - 1]
    # Special cases set norms, which hold where the token is as the rules have seen it.
    norms = np.where(ends - starts == lengths, table[:, 2], 0)
    tokens = zip(
        firsts.tolist(), starts.tolist(), ends.tolist(), norms.tolist(), strict=True
    )
    solid = [token[1:] for token in tokens if not stand_in.text[token[0]].isspace()]
    solid += [(*m[:2], 0) for m in marks or () if not m.is_part_of_a_word]
    doc = _doc_of(text, sorted(solid), rough)
    if "\xa0" in text:  # It is the one whitespace with a norm of its own.
        norm = tokenize("\xa0")[0].norm_
        for index in (doc.to_array(ORTH) == doc.vocab.strings["\xa0"]).nonzero()[0]:
            doc[int(index)].norm_ = norm
    if not text.isascii() and _CLUSTER.search(text):
        _describe_as_composed(doc)
    return doc


def _compositions(text: str) -> Iterator[Edit]:
    for cluster in _CLUSTER.finditer(text):
        if not cluster[0][0].isspace():
            yield *cluster.span(), composed(cluster[0])[0]


def _describe_as_composed(doc: Doc) -> None:
    """Give each word with decomposed accents the attributes of its composed spelling."""
    for key in set(doc.to_array(ORTH).tolist()):
        word = doc.vocab[key]
        if (text := composed(word.text)) != word.text:
            twin = doc.vocab[text]
            word.is_alpha, word.is_stop, word.lower = (
                twin.is_alpha,
                twin.is_stop,
                twin.lower,
            )


def _doc_of(text: str, solid: list[tuple[int, int, int]], like: Doc) -> Doc:
    """Gives a Doc from the start, the end and the norm of each token but those in the gaps."""
    words: list[str] = []
    spaces: list[bool] = []
    norms: list[int] = []
    at = 0
    for start, end, norm in [*solid, (len(text), len(text), 0)]:
        if start == at + 1 and text[at] == " " and words:
            spaces[-1] = True
        elif start > at:
            for run in _RUN.findall(text, at, start):
                if words and run[0] == " ":
                    spaces[-1], run = True, run[1:]
                if run:
                    words.append(run)
                    spaces.append(False)
                    norms.append(0)
        words.append(text[start:end])
        spaces.append(False)
        norms.append(norm)
        at = end
    doc = Doc(like.vocab, words=words[:-1], spaces=spaces[:-1])
    column: Any = np.array(norms[:-1], np.uint64)
    return doc.from_array([NORM], column)


class _StandIn:
    """A text that is edited, and the extent at first of each of its characters."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.starts = np.arange(len(text))
        self.ends = self.starts + 1

    def edit(self, edits: Iterable[Edit]) -> None:
        parts: list[str] = []
        is_kept, at = np.ones(len(self.text), bool), 0
        for start, end, character in edits:
            is_kept[start + len(character) : end] = False
            self.ends[start] = self.ends[end - 1]
            parts += self.text[at:start], character
            at = end
        self.text = "".join([*parts, self.text[at:]])
        self.starts, self.ends = self.starts[is_kept], self.ends[is_kept]

    def put_spaces(self, offsets: list[int]) -> None:
        if offsets:
            parts = map(slice, [0, *offsets], [*offsets, len(self.text)])
            self.text = " ".join([self.text[part] for part in parts])
            self.starts, self.ends = np.insert([self.starts, self.ends], offsets, 0, axis=1)


def _delimiter_edges(text: str) -> Iterator[int]:
    plain = _ADDRESS.sub(lambda address: "x" * len(address[0]), text)
    for match in _DELIMITER.finditer(plain):
        yield from range(match.start(), match.end() + 1)


def _long_middles(text: str) -> Iterator[Edit]:
    for stretch in _LONG.finditer(text):
        for whole in _WHOLE.finditer(text, *stretch.span()):
            if len(whole[0]) > _SHOWN_START + _SHOWN_END:
                yield whole.start() + _SHOWN_START, whole.end() - _SHOWN_END, ""


def _piece_starts(text: str) -> Iterator[int]:
    for stretch in _LONG.finditer(text):
        pieces = _PIECE.finditer(text, *stretch.span())
        yield from [piece.start() for piece in pieces][1:]
