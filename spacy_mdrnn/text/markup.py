"""Finding the markup in a text: HTML and XML, Markdown, and wiki marks.

The tokenizer and the layout both read a text through `find_markup`. No pattern reads past
the next mark of its own kind, so the time stays linear where marks are never closed.
"""

import html
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

# The kinds of markup. A model whose gold marks one of them reads that kind as words, and
# saved pipelines hold these texts.
TAGS, ESCAPES, LINKS = "tags", "escaped characters", "links"
CODE, EMPHASIS, BLOCKS = "code marks", "emphasis", "block marks"
SHARE_ON_MARKUP = 0.02  # of the gold. Less is taken for slips of the hand.


class Mark(NamedTuple):
    start: int
    end: int
    kind: str
    is_break: bool = False  # it ends a block or a table's cell
    character: str = ""  # what it stands for, as "é" for `&eacute;`


# A text without any of these has no markup.
MAY_BE_MARKUP = re.compile(r"[<>&\\\[*_~`#|{]|''|==")
ADDRESS = r"""(?:https?://|www\.)(?:[^\s"<>|,\0]|,(?![A-Z][a-z]|\s))+"""

_BLOCK_TAGS = frozenset(
    """address article aside blockquote body br button caption center col colgroup dd details
    dialog div dl dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr
    html iframe input legend li link main meta nav noscript ol optgroup option p pre ref
    script section select style summary table tbody td textarea tfoot th thead title tr
    ul""".split()  # noqa: SIM905
)
_INLINE_TAGS = frozenset(
    """a abbr b bdi bdo big cite code del dfn em font i img ins kbd label mark nobr q s samp
    small span strike strong sub sup time tt u var wbr""".split()  # noqa: SIM905
)
_NAME = r"[A-Za-z][\w:.-]*"
_ATTRIBUTE = r"""[^\s<>"'=/\\]+(?:\s*=\s*(?:\\?"[^"<]*"|'[^'<]*'|[^\s<>"']+))?"""
_TAG = re.compile(
    r"<(?i:(?P<hidden>script|style)\b[^<>]*>(?:(?!<(?:script|style)).)*?</(?P=hidden)>)"
    r"|<!--|<!\[CDATA\[|<[!?][A-Za-z][^<>]*>"
    rf"|<(?P<closes>/?)(?P<name>{_NAME})(?P<attributes>(?:\s+{_ATTRIBUTE})*)\s*(?P<empty>/?)>",
    re.DOTALL,
)
_CLOSING_TAG = re.compile(rf"</({_NAME})\s*>")
_FLOW_TAG = re.compile(
    r"<(?P<closes>/?)(?:p|div|li|t[dh]|d[dt]|h\d|title|blockquote|(?P<kept>pre|textarea))[\s>]",
    re.IGNORECASE,
)
_COMMENT_END = re.compile(r"-->|\]\]>")
_ESCAPE = re.compile(
    r"&(?:[A-Za-z]\w{1,30}|#\d{1,7}|#[xX][\da-fA-F]{1,6});"
    r"|\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|\\u(?![dD][89a-fA-F])[\da-fA-F]{4}"
)
_JSON_STRING = re.compile(r'(?<=[:\[,]) ?"(?:[^"\\\n]|\\["\\/bfnrtu])*"(?= ?[,}\]])')
_JSON_GAP = re.compile(r"\\\\|((?:\\[nrt])+)")
_ADDRESS = re.compile(ADDRESS)
_MASK = "\0"  # stands for the markup that has been found, while the search goes on


def _pair(mark: str, opening: str) -> str:
    """Words on one line or a few, between two equal runs of a mark."""
    inside = rf"(?:[^{mark}\n]|\n(?!\s*\n)){{1,500}}?"
    return rf"(?<![\w{mark}])({opening})(?=\S){inside}(?<=\S)(\1)(?![\w{mark}])"


class _Rule(NamedTuple):
    """Each group of the pattern is a mark. The pattern is tried if the text has the hint."""

    hint: str
    pattern: re.Pattern[str]
    kind: str
    is_break: bool


def _rule(hint: str, pattern: str, kind: str, *, is_break: bool = False) -> _Rule:
    return _Rule(hint, re.compile(pattern, re.MULTILINE), kind, is_break)


_TARGET = r"""\((?:[^\s()\[]|\([^\s()]*\))+(?: "[^"\n]*")?\)"""
_LINK_RULES = [
    _rule("[[", r"(\[\[(?:[^\[\]|\n]*\|)*)[^\[\]|\n]+(\]\])", LINKS),
    # The second round finds the link around an image.
    *[_rule("](", rf"(!?\[)[^\[\]]*(\]{_TARGET})", LINKS)] * 2,
    _rule("][", r"(?<!\w)(\[)(?=[^\[\]]*[^\W\d])[^\[\]]+(\]\[\w*\])", LINKS),
    _rule("[^", r"(\[\^[\w-]+\])", LINKS),
    _rule("[http", r"(\[https?://[^\s\[\]]+) [^\[\]\n]+(\])", LINKS),
]
_OTHER_RULES = [
    _rule("```", r"^ {0,3}(```+[\w+-]*)[ \r]*$", CODE, is_break=True),
    _rule("`", _pair("`", "`{1,3}"), CODE),
    _rule("#", r"^ {0,3}(#{1,6}) +\S[^\r\n]*?( #+|)(?=[\r\n]|\Z)", BLOCKS, is_break=True),
    _rule("==", r"^(={2,6})[^=\n]+(\1)[ \r]*$", BLOCKS, is_break=True),
    _rule("* ", r"^[ \t>]*(\*{1,6}) (?=[^\s*])", BLOCKS, is_break=True),
    _rule(">", r"^(>(?: ?>)*)(?![\d=])", BLOCKS),
    _rule("{{", r"(\{\{)[^{}]+(\}\})", BLOCKS, is_break=True),
    _rule("|", r"(\|+(?:[ :]*-{2,}[ :]*\|)*)", BLOCKS, is_break=True),
    # The second round finds the emphasis around another.
    *[
        _rule("*", _pair("*", r"\*{1,3}"), EMPHASIS),
        _rule("_", _pair("_", "_{1,3}"), EMPHASIS),
        _rule(
            "''",
            r"(?<![\w'])('{2,5})(?=[\w\0])(?:[^'\n]|'(?!'))+(?<=\S)(\1)(?!')",
            EMPHASIS,
        ),
    ]
    * 2,
    _rule("~~", _pair("~", "~~"), EMPHASIS),
]


def find_markup(text: str, as_words: frozenset[str] = frozenset()) -> list[Mark]:
    """In order, and none overlaps another. `as_words` are the kinds to pass over."""
    marks: list[Mark] = []

    def take(found: Iterator[Mark]) -> None:
        nonlocal text
        new = [mark for mark in found if mark.kind not in as_words]
        marks.extend(new)
        text = _masked(text, new)

    if "<" in text:
        has_comments = "<!" in text
        take(_tags(text))
        if has_comments:
            take(Mark(*match.span(), TAGS, True) for match in _COMMENT_END.finditer(text))
    for rule in _LINK_RULES:
        if rule.hint in text:
            take(_matches(rule, text))
    if "://" in text or "www." in text:
        text = _ADDRESS.sub(_without_marks, text)
    if "&" in text or "\\u" in text:
        take(_escapes(text))
    if '":' in text and "\\" in text:
        take(_gaps_in_json(text))
    for rule in _OTHER_RULES:
        if rule.hint in text:
            take(_matches(rule, text))
    return _outermost(marks)


def _tags(text: str) -> Iterator[Mark]:
    """`<Ilse Vos>`, `<ilse@example.com>` and `a<b and c>d` are none."""
    closed = set(_CLOSING_TAG.findall(text))
    last_closing = -1
    for match in _TAG.finditer(text):
        if not (name := match["name"]):
            yield Mark(*match.span(), TAGS, True)
            continue
        is_known = name.lower() in _BLOCK_TAGS or name.lower() in _INLINE_TAGS
        if match["attributes"]:
            is_tag = "=" in match["attributes"] or name in closed
        else:
            is_tag = is_known or name in closed or bool(match["empty"])
        if is_tag:
            # An element that opens right where another has closed is the next field.
            is_next = match.start() == last_closing and not match["closes"]
            yield Mark(*match.span(), TAGS, is_next or name.lower() in _BLOCK_TAGS)
            last_closing = match.end() if match["closes"] else -1


def _escapes(text: str) -> Iterator[Mark]:
    for match in _ESCAPE.finditer(text):
        escape = match[0]
        meant = html.unescape(escape) if escape[0] == "&" else json.loads(f'"{escape}"')
        if len(meant) == 1:
            is_visible = meant.isprintable() and meant != " "
            yield Mark(*match.span(), ESCAPES, character=meant if is_visible else "")


def _gaps_in_json(text: str) -> Iterator[Mark]:
    for string in _JSON_STRING.finditer(text):
        for match in _JSON_GAP.finditer(text, *string.span()):
            if match[1]:
                yield Mark(*match.span(), ESCAPES, True)


def _matches(rule: _Rule, text: str) -> Iterator[Mark]:
    for match in rule.pattern.finditer(text):
        for group in range(1, rule.pattern.groups + 1):
            yield Mark(*match.span(group), rule.kind, rule.is_break)


def _without_marks(address: re.Match[str]) -> str:
    """Those at its end may close something that has opened before it."""
    return "x" * len(inner := address[0].rstrip("*_~`'.)")) + address[0][len(inner) :]


def _masked(text: str, marks: list[Mark]) -> str:
    parts: list[str] = []
    at = 0
    for start, end, _, _, character in marks:
        parts += text[at:start], ("x" if character.isalpha() else _MASK) * (end - start)
        at = end
    return "".join([*parts, text[at:]])


def _outermost(marks: list[Mark]) -> list[Mark]:
    """A link's target may hold an earlier mark."""
    kept: list[Mark] = []
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end)):
        if not kept or mark.start >= kept[-1].end:
            kept.append(mark)
    return kept


def flowing_stretches(text: str, marks: list[Mark]) -> Iterator[tuple[int, int]]:
    """The insides of HTML's paragraphs, cells and the like, where a line break is a space."""
    start = None
    for mark in marks:
        if mark.kind == TAGS and (tag := _FLOW_TAG.match(text, mark.start, mark.end)):
            if start is not None:
                yield start, mark.start
            start = None if tag["closes"] or tag["kept"] else mark.end
