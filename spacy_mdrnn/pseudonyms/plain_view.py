"""A text with its escapes decoded, so that "Jos%C3%A9" and "Jos&eacute;" are both "José"."""

import html
import re
import unicodedata
from bisect import bisect_right
from urllib.parse import unquote

from ..lang.characters import NO_WIDTH
from ..markup import find_markup
from ..markup.marks import ESCAPES

_ESCAPE = re.compile(
    r"(?P<json>\\+u[0-9a-fA-F]{4})|(?P<html>&(?:amp;)?#?\w{2,30};)"
    r"|(?P<url>%[0-7][0-9a-fA-F]|%[c-fC-F][0-9a-fA-F](?:%[89abAB][0-9a-fA-F]){1,3})"
    # The bytes of a picture may spell anything.
    rf"|(?P<unseen>[{NO_WIDTH}\u0300-\u036f]+|(?<=;base64,)[A-Za-z0-9+/\\=]+)"
    r"|(?P<colour>\x1b\[[0-9;]*m)"
)
_SHORT_ESCAPE = re.compile(r"\\[nrtbf]")


class PlainView:
    """`text` is the decoded text. It has no combining accents, and nothing invisible."""

    def __init__(self, raw: str) -> None:
        escapes = [
            (*m.span(), meaning)
            for m in _ESCAPE.finditer(raw)
            if (meaning := _meaning(m)) != m[0]
        ]
        if _SHORT_ESCAPE.search(raw):  # Only the markup tells a line break from C:\new.
            marks = (
                m
                for m in find_markup(raw).marks
                if m.kind == ESCAPES and m.meaning.isspace()
            )
            escapes = sorted([*escapes, *((m.start, m.end, m.meaning[:1]) for m in marks)])
        parts: list[str] = []
        # The offsets after each escape, in the view and in the raw text.
        self._own, self._raw = [0], [0]
        for start, end, meaning in escapes:
            if start >= self._raw[-1]:
                parts += raw[self._raw[-1] : start], meaning
                self._own.append(self._own[-1] + start - self._raw[-1] + len(meaning))
                self._raw.append(end)
        self.text = "".join([*parts, raw[self._raw[-1] :]])

    def raw_offset(self, offset: int) -> int:
        """What is unseen counts as a part of the character before it."""
        at = bisect_right(self._own, offset) - 1
        return self._raw[at] + offset - self._own[at]

    def own_offset(self, raw_offset: int) -> int:
        at = bisect_right(self._raw, raw_offset) - 1
        offset = self._own[at] + raw_offset - self._raw[at]
        return min(offset, self._own[at + 1]) if at + 1 < len(self._own) else offset


def _meaning(escape: re.Match[str]) -> str:
    """Gives the one character that it stands for, or none, or else the escape itself."""
    text = escape[0]
    if escape.lastgroup == "json":
        meaning = chr(int(text[-4:], 16))
    elif escape.lastgroup == "html":
        meaning = html.unescape(html.unescape(text))
    elif escape.lastgroup == "url":
        meaning = unquote(text)
    else:
        return " " if escape.lastgroup == "colour" else ""
    if len(meaning) != 1:
        return text
    return "" if unicodedata.category(meaning) in ("Mn", "Cf") else meaning
