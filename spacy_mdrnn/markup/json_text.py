"""Reading JSON, also where it is cut off, or is only a part of a text such as a log.

Each member is read as the line of a form, `name: Ann Lee`, so its words do not depend on
how the file is indented, or on what it escapes.
"""

import json
import re

from .marks import ESCAPES, JSON, Mark, Markup

_INSIDE = r'[^"\\\n]*(?:\\.[^"\\\n]*)*'
_STRING = rf'"{_INSIDE}"'
_LITERAL = r"(?:-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null|NaN)\b"
_BRACKETS = rf"(?:\[\s{{0,200}}(?:{_LITERAL},\s{{0,200}}){{0,20}}){{1,8}}"
# How JSON begins, and prose does not.
OPENING = "|".join(
    [
        rf"(?:{_BRACKETS})?\{{\s*{_STRING}\s*:",
        rf"{_BRACKETS}{_STRING}\s*(?:,|\](?![(\[]))",
        # A member whose object has opened before the text begins.
        rf'"(?<![^\s,]"){_INSIDE}":(?=\s?["\[{{])',
        # A text that is one string, and has an escape.
        rf'\A(?="[^"\\\n]*\\[nu"]){_STRING}\s*\Z',
    ]
)
_TOKEN = re.compile(
    rf'\s*(?:"(?P<string>{_INSIDE})(?:"|\Z)|(?P<literal>{_LITERAL})|(?P<mark>[\[\]{{}},:]))'
)
_ESCAPE = re.compile(
    r"\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}"
    r'|\\u(?![dD][89a-fA-F])[\da-fA-F]{4}|\\["\\/bfnrt]'
)


def read_structure(
    text: str, start: int, found: Markup
) -> tuple[list[tuple[int, int]], int]:
    """Add a mark for all that stands between two values of the JSON at `start`.

    Gives the insides of its strings, and where it ends.
    """
    strings: list[tuple[int, int]] = []
    between, at, depth = start, start, 0  # `between` is where the last value has ended
    is_fragment, last = text[start] == '"', ","
    while token := _TOKEN.match(text, at):
        if mark := token["mark"]:
            depth += (mark in "[{") - (mark in "]}")
        elif not last:
            break  # No value follows another, so this is prose.
        elif (extent := token.span(token.lastgroup or 0))[0] < extent[1]:
            found.marks.append(_between(text, between, extent[0]))
            between = extent[1]
            if token["string"]:
                strings.append(extent)
        at, last = token.end(), mark
        if depth <= 0 and not is_fragment:
            break
    found.marks.append(Mark(between, at, JSON, True))
    return strings, at


def _between(text: str, start: int, end: int) -> Mark:
    if "".join(text[start:end].split()) in ('":', '":"'):
        return Mark(start, end, JSON, meaning=": ")
    return Mark(start, end, JSON, True)


def decoded(string: str, first: int, found: Markup) -> tuple[str, list[int]]:
    """Add a mark for each escape of a string's inside, which starts at the offset `first`.

    Gives the text that it stands for, and the offset of each of its characters and its end.
    """
    parts: list[str] = []
    offsets: list[int] = []
    at = 0
    for escape in _ESCAPE.finditer(string):
        start, end = escape.span()
        meaning = json.loads(f'"{escape[0]}"')
        found.marks.append(Mark(first + start, first + end, ESCAPES, meaning=meaning))
        parts += string[at:start], meaning
        offsets += range(first + at, first + start + 1)
        at = end
    offsets += range(first + at, first + len(string) + 1)
    return "".join([*parts, string[at:]]), offsets
