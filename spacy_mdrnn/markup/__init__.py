"""Finding the markup in a text: JSON, HTML and XML, Markdown, wiki marks, rows and colours.

The tokenizer and the layout both read a text through `find_markup`. No pattern reads past
the next mark of its own kind, so the time stays linear where marks are never closed.
"""

import re

from . import json_text, markdown
from .colours import colour_codes
from .marks import CELLS, CODE, JSON, Mark, Markup, Stretch, masked
from .rows import cell_edges
from .tags import TagReader, character_references

# A text with none of these has no markup, but for the edges of cells between , or ;
MAY_BE_MARKUP = re.compile(r"""[<>&\\\[*_~`#|{\t\x1b\x03]|''|==|":""")
SHARE_ON_MARKUP = 0.02  # of the gold. Less is taken for slips of the hand.

# Of these three, the one that opens first holds the others, as CommonMark has it for two.
_CONTAINER = re.compile(
    rf"(?P<code>{markdown.CODE_SPAN})|(?P<tag><[A-Za-z/!?])|{json_text.OPENING}"
)
_MAY_HOLD_A_CONTAINER = re.compile(r'[`<]|"\s*[:,\]]|\A\s*"')
_DEEPEST_JSON = 8  # documents inside each other's strings


def find_markup(text: str, as_words: frozenset[str] = frozenset()) -> Markup:
    """Each list is in order, and has no overlaps. `as_words` are the kinds to pass over."""
    found = _read(text, as_words, _DEEPEST_JSON)
    marks = _outermost(found.marks)
    asides: list[Stretch] = []
    for aside in sorted(found.asides, key=lambda aside: (aside.start, -aside.end)):
        if not asides or aside.start >= asides[-1].end:
            asides.append(aside)
    return Markup(marks, asides, sorted(found.flows), found.captions)


def without_markup(text: str) -> str:
    """Gives the words of a short stretch, such as a name, as a reader sees them on one line."""
    if MAY_BE_MARKUP.search(text):
        parts: list[str] = []
        at = 0
        markup = find_markup(text)
        asides = (Mark(*aside) for aside in markup.asides)
        for start, end, _, is_break, meaning in sorted([*markup.marks, *asides]):
            parts += text[at:start], " " if is_break else meaning
            at = max(at, end)
        text = "".join([*parts, text[at:]])
    return " ".join(text.split())


def _read(text: str, as_words: frozenset[str], depth: int) -> Markup:
    found = Markup()
    has_containers = _MAY_HOLD_A_CONTAINER.search(text)
    rest = _read_containers(text, found, as_words, depth) if has_containers else text
    for read in (
        colour_codes,
        markdown.escaped_punctuation,
        *markdown.LINK_READERS,
        character_references,
        *markdown.OTHER_READERS,
        cell_edges,
    ):
        if (new := read(rest)) is not None:
            _add_wanted(found, new, as_words)
            rest = masked(rest, (mark for mark in new.marks if mark.kind not in as_words))
    return found


def _read_containers(text: str, found: Markup, as_words: frozenset[str], depth: int) -> str:
    """Add code spans, tags and JSON to `found`. Gives the text with those masked."""
    tags, own = TagReader(text), Markup()
    finished: list[Mark] = []  # the stretches that need no further reading
    at = 0
    while opening := _CONTAINER.search(text, at):
        start, at = opening.span()
        if opening["code"]:
            width = len(opening["ticks"])
            own.marks += Mark(start, start + width, CODE), Mark(at - width, at, CODE)
        elif opening["tag"]:
            at = tags.read(start, own)
        elif depth:
            strings, at = json_text.read_structure(text, start, own)
            if JSON not in as_words:
                finished.append(Mark(start, at, JSON))
            for first, after in strings:
                if _may_hold_markup(string := text[first:after]):
                    inner, offsets = json_text.decoded(string, first, own)
                    own.add(_read(inner, as_words, depth - 1), offsets.__getitem__)
    _add_wanted(found, own, as_words)
    return masked(text, [*finished, *found.marks])


def _may_hold_markup(string: str) -> bool:
    return bool(MAY_BE_MARKUP.search(string) or "," in string or ";" in string)


def _add_wanted(found: Markup, new: Markup, as_words: frozenset[str]) -> None:
    found.marks += [mark for mark in new.marks if mark.kind not in as_words]
    found.asides += [aside for aside in new.asides if aside.kind not in as_words]
    found.flows += [flow for flow in new.flows if flow.kind not in as_words]
    if CELLS not in as_words:
        found.captions |= new.captions


def _outermost(marks: list[Mark]) -> list[Mark]:
    """A mark may hold earlier ones, as a link's target holds escapes.

    Of two on the same characters the later stays: that is what an escape stands for, where
    the character that it stands for is markup in turn.
    """
    by_extent = {mark[:2]: mark for mark in marks}
    kept: list[Mark] = []
    for mark in sorted(
        by_extent.values(), key=lambda m: (m.start, m.end > m.start, -m.end)
    ):
        if not kept or mark.start >= kept[-1].end:
            kept.append(mark)
    return kept
