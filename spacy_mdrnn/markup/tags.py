"""Reading HTML and XML by the rules of HTML5's tokenizer, but for prose that only looks so.

`<Ilse Vos>`, `<ilse@example.com>`, `a<b and c>d` and the speaker of `<Mark> hello` are words.
"""

import html
import json
import re

from .marks import ADDRESS, ESCAPES, TAGS, Mark, Markup, Stretch


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BLOCK_TAGS = _names(
    """address article aside blockquote body br button caption center col colgroup dd details
    dialog div dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr
    html iframe input legend li link main meta nav noscript ol optgroup option p pre ref
    script section select style summary table tbody td textarea tfoot th thead title tr ul"""
)
_INLINE_TAGS = _names(
    """a abbr b bdi bdo big cite code data del dfn em font i img ins kbd label mark nobr q s
    samp small span strike strong sub sup time tt u var wbr"""
)
_FLOWING_TAGS = _names("p div li td th dd dt h1 h2 h3 h4 h5 h6 title blockquote")
_OFTEN_UNCLOSED = _FLOWING_TAGS | _names("html head body table tbody option")
_KEEPING_LINES = _names("pre textarea")
_FLAGS = _names(
    """allowfullscreen async autofocus autoplay checked contenteditable controls crossorigin
    defer disabled download hidden inert itemscope loop multiple muted noshade novalidate
    nowrap open readonly required reversed selected"""
)
# The attributes whose values are shown or read out to people.
_FOR_PEOPLE = _names("alt title value placeholder label aria-label aria-description")

_NAME = r"[A-Za-z][\w:.-]*(?=[\s/>])"
_ATTRIBUTE_NAME = r"[^\s/>=<]+(?![^\s/>=<])"
_VALUE = r"""(?:"[^"]*"|'[^']*'|(?!["'])[^\s<>]*(?![^\s<>]))"""
_MOST_ATTRIBUTES = 200
_TAG = re.compile(
    rf"<(?P<closes>/?)(?P<name>{_NAME})"
    rf"(?P<attributes>(?:[\s/]*{_ATTRIBUTE_NAME}(?:\s*=\s*(?!\s){_VALUE})?)"
    rf"{{0,{_MOST_ATTRIBUTES}}})[\s/]*>"
)
_ATTRIBUTE = re.compile(rf"({_ATTRIBUTE_NAME})(?:\s*=\s*({_VALUE}))?")
_CLOSING_TAG = re.compile(rf"</({_NAME})\s*>")
_DECLARATION = re.compile(r"<!\[(?!CDATA\[)[^<>]*>|<[!?][A-Za-z][^<>]*>")
_CDATA = "<![CDATA["
_JSON_TYPE = re.compile(r"""type\s*=\s*["']?application/(?:ld\+)?json""", re.IGNORECASE)
_NO_WORDS = re.compile(r"(?:https?:)?//\S*|[\W\d_]*")
_SETTINGS_OF_META = re.compile(
    r"http-equiv|viewport|robots|generator|verification|token|theme-color", re.IGNORECASE
)
_BEFORE_A_SPEAKER = re.compile(r"(?:^|[\d\])] )\Z", re.MULTILINE)
_IN_A_SENTENCE = re.compile(r"(?<=\w )<\w+>(?= [a-z]|[.,] )")
_MOST_BARE_WORDS = 8  # attributes without a value, in an element that the text closes

_REFERENCE = re.compile(
    rf"{ADDRESS}|(?P<html>&(?:[A-Za-z]\w{{1,30}};|#\d{{1,7}};?|#[xX][\da-fA-F]{{1,6}};?"
    r"|(?:amp|nbsp|quot|lt|gt)(?![\w=])))"
    r"|(?P<json>\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}"
    r"|\\u(?![dD][89a-fA-F])[\da-fA-F]{4})"
)


class TagReader:
    """Reads the tags of one text, from left to right."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._closed = {name.lower() for name in _CLOSING_TAG.findall(text)}
        self._missing: set[str] = set()  # what the rest of the text is known to lack
        self._flow_start: int | None = None
        # Where the last tag has ended, and where the run of tags before it has begun.
        self._run_end = self._run_start = -1
        self._has_closed = False  # whether a tag of that run closes an element

    def read(self, start: int, found: Markup) -> int:
        """Add what the "<" at `start` opens, if anything. Gives the offset to go on from."""
        text = self._text
        if text.startswith("<!--", start):
            return self._read_comment(start, found)
        if text.startswith(_CDATA, start):
            found.marks.append(Mark(start, start + len(_CDATA), TAGS, True))
            if closing := self._find(r"\]\]>", start):
                found.marks.append(Mark(*closing, TAGS, True))
            return start + len(_CDATA)
        if declaration := _DECLARATION.match(text, start):
            found.marks.append(Mark(*declaration.span(), TAGS))
            return declaration.end()
        tag = _TAG.match(text, start)
        if tag is None or not self._is_tag(tag):
            return start + 1
        name = tag["name"].lower()
        if name in ("script", "style") and not tag["closes"]:
            if _IN_A_SENTENCE.match(text, start):
                return start + 1
            is_data = _JSON_TYPE.search(tag["attributes"])
            if not is_data and (closing := self._find(rf"</{name}\s*>", start)):
                found.marks.append(Mark(start, closing[1], TAGS, True))
                return closing[1]
        self._note_flow(tag, name, found)
        is_break = self._opens_next_field(tag, name) or name in _BLOCK_TAGS
        # A raised letter after a word is a footnote's mark, and no part of that word.
        meaning = " " if name == "sup" and text[start - 1 : start].isalpha() else ""
        mark = Mark(*tag.span(), TAGS, is_break, meaning)
        found.add_with_asides(mark, _values_for_people(tag, name))
        return tag.end()

    def _find(self, pattern: str, start: int) -> tuple[int, int] | None:
        """Gives the first match from `start` on. A search that has failed is not made again."""
        if pattern not in self._missing:
            if match := re.compile(pattern, re.IGNORECASE).search(self._text, start):
                return match.span()
            self._missing.add(pattern)
        return None

    def _read_comment(self, start: int, found: Markup) -> int:
        """Read a comment. What it holds is an aside, and may have tags of its own."""
        if (closing := self._find(r"--!?>", start + len("<!"))) is None:
            found.marks.append(Mark(start, start + len("<!--"), TAGS, True))
            return start + len("<!--")
        inside = self._text[start + len("<!--") : closing[0]]
        first = closing[0] - len(inside.lstrip())
        has_words = any(map(str.isalpha, inside)) and "<!--" not in inside
        if has_words and not inside.startswith("[if"):
            after = first + len(inside.strip())
            found.add_with_asides(Mark(start, closing[1], TAGS), [(first, after)])
            inner, reader = Markup(), TagReader(inside := self._text[first:after])
            at = 0
            while (at := inside.find("<", at)) >= 0:
                at = reader.read(at, inner)
            found.add(inner, first.__add__)
        else:
            found.marks.append(Mark(start, closing[1], TAGS))
        return closing[1]

    def _is_tag(self, tag: re.Match[str]) -> bool:
        name = tag["name"]
        is_closed = name.lower() in self._closed or tag[0].endswith("/>")
        is_known = is_html_tag(name)
        if attributes := _ATTRIBUTE.findall(tag["attributes"]):
            quoted = sum(value[:1] in ('"', "'") for _, value in attributes)
            bare = sum(
                not (value or key.lower() in _FLAGS or key.startswith("data-"))
                for key, value in attributes
            )
            if is_closed and "\n\n" not in tag[0]:
                return bare <= _MOST_BARE_WORDS + quoted
            return bare <= quoted and (is_known or "=" in tag["attributes"])
        if is_closed or (is_known and len(name) <= 2):
            return True
        is_speaker = (
            name.lower() not in _OFTEN_UNCLOSED
            and self._text.startswith(" ", tag.end())
            and _BEFORE_A_SPEAKER.search(self._text, max(0, tag.start() - 2), tag.start())
        )
        return is_known and not name.istitle() and not is_speaker

    def _opens_next_field(self, tag: re.Match[str], name: str) -> bool:
        """Whether an element opens right where another has closed, with no space in between.

        Inline elements are often fields too, but they may part a word: `Gon</b><b>zalez`.
        """
        if tag.start() != self._run_end:
            self._run_start, self._has_closed = tag.start(), False
        self._run_end = tag.end()
        self._has_closed |= bool(tag["closes"])
        before = self._text[self._run_start - 1 : self._run_start]
        after = self._text[tag.end() : tag.end() + 1]
        if tag["closes"] or not self._has_closed or before.isspace() or after.isspace():
            return False
        is_field = name not in _INLINE_TAGS and not name.startswith(("w:", "o:"))
        return is_field or name == "a" or after.isupper() or after.isdigit()

    def _note_flow(self, tag: re.Match[str], name: str, found: Markup) -> None:
        if name in _FLOWING_TAGS or name in _KEEPING_LINES:
            if self._flow_start is not None:
                found.flows.append(Stretch(self._flow_start, tag.start(), TAGS))
            opens = name in _FLOWING_TAGS and not tag["closes"]
            self._flow_start = tag.end() if opens else None


def _values_for_people(tag: re.Match[str], name: str) -> list[tuple[int, int]]:
    """Gives the extents of the attributes' values that are text for people."""
    wanted = _FOR_PEOPLE
    if name == "meta" and not _SETTINGS_OF_META.search(tag[0].partition("content")[0]):
        wanted |= {"content"}
    elif name not in _BLOCK_TAGS and name not in _INLINE_TAGS:
        wanted |= {"name", "author"}  # as XML has them
    extents = []
    for attribute in _ATTRIBUTE.finditer(tag.string, *tag.span("attributes")):
        if (value := attribute[2]) and attribute[1].lower() in wanted:
            inside = (value[1:-1] if value[0] in "\"'" else value).strip()
            if not _NO_WORDS.fullmatch(inside):
                start = attribute.start(2) + value.index(inside)
                extents.append((start, start + len(inside)))
    return extents


def character_references(text: str) -> Markup | None:
    r"""Gives the escapes, such as `&eacute;` and `\u00e9`, outside web addresses."""
    if "&" not in text and "\\u" not in text:
        return None
    found = Markup()
    for match in _REFERENCE.finditer(text):
        if match.lastgroup:
            meaning = (
                html.unescape(match[0]) if match["html"] else json.loads(f'"{match[0]}"')
            )
            if len(meaning) == 1:
                found.marks.append(Mark(*match.span(), ESCAPES, meaning=meaning))
    return found


def is_html_tag(name: str) -> bool:
    return name.lower() in _BLOCK_TAGS or name.lower() in _INLINE_TAGS
