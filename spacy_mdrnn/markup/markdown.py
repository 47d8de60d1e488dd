"""Reading Markdown, as CommonMark has it, and the marks of wikis.

A reader gets the text with all earlier marks masked. It gives None if it has nothing to find.
"""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial

from .marks import ADDRESS, BLOCKS, CODE, EMPHASIS, ESCAPES, LINKS, Mark, Markup

Reader = Callable[[str], Markup | None]

CODE_SPAN = (
    r"(?P<ticks>`(?<![\w`\\]`)`{0,2})(?=[^\s`])(?:[^`\n]|\n(?!\s*\n)){1,500}?"
    r"(?<=\S)(?P=ticks)(?![\w`])"
)
_ESCAPED = re.compile(r"\\(?:[!-/:-@\[-`{-~]|(?=\r?\n))")
_LINK_TEXT = r"(?P<text>(?:[^\[\]]|\[[^\[\]]*\])*)"
_DESTINATION = r"(?:<[^<>\n]*>|(?:[^\s()]|\((?:[^\s()]|\([^\s()]*\))*\))+)"
_TITLE = r"""(?P<title>"[^"]{0,999}"|'[^']{0,999}'|\([^()]{0,999}\))"""
_INLINE_LINK = re.compile(
    rf"!?\[{_LINK_TEXT}\]\(\s{{0,9}}(?:{_DESTINATION}(?:\s+{_TITLE})?\s*)?\)"
)
_LABEL = r"\[(?P<label>[^\[\]]{0,999})\]"
_DEFINITION = re.compile(
    rf"^ {{0,3}}{_LABEL}:[ \t]*\n?[ \t]*{_DESTINATION}(?:\s{{1,9}}{_TITLE})?[ \t]*\r?$",
    re.MULTILINE,
)
_REFERENCE_LINK = re.compile(rf"!?\[(?P<text>[^\[\]]+)\](?:{_LABEL}|(?!:))")
_RUN = re.compile(rf"{ADDRESS}(?<![*_~`'.)])|(?P<run>\*+|_+|~+)|(?P<blank>\n[ \t\r>]*\n)")
_LONGEST_RUN = 6  # A longer one is a line, or a blank in a form.


def escaped_punctuation(text: str) -> Markup | None:
    """`\\*` stands for a star, and a backslash at the end of a line for nothing."""
    if "\\" not in text:
        return None
    escapes = _ESCAPED.finditer(text)
    return Markup([Mark(*m.span(), ESCAPES, meaning=m[0][1:]) for m in escapes])


def _inline_links(text: str) -> Markup | None:
    if "](" not in text:
        return None
    found = Markup()
    for link in _INLINE_LINK.finditer(text):
        found.marks.append(Mark(link.start(), link.start("text"), LINKS))
        found.add_with_asides(Mark(link.end("text"), link.end(), LINKS), _title_of(link))
    return found


def _title_of(link: re.Match[str]) -> list[tuple[int, int]]:
    has_words = any(map(str.isalpha, link["title"] or ""))
    return [(link.start("title") + 1, link.end("title") - 1)] if has_words else []


def _reference_links(text: str) -> Markup | None:
    """`[Ann][staff]` is a link if the text defines `staff`. In `[10:42][Ann]`, all are words."""
    if "][" not in text and "]:" not in text:
        return None
    definitions = list(_DEFINITION.finditer(text))
    defined = {_key(definition["label"]) for definition in definitions}
    found, used = Markup(), Counter[str]()
    for link in _REFERENCE_LINK.finditer(text):
        label = link["label"]
        is_numbered = label is not None and (not label or label.isdigit())
        follows_a_word = text[link.start() - 1 : link.start()].isalnum()
        if (key := _key(label or link["text"])) in defined or (
            is_numbered and not follows_a_word and any(map(str.isalpha, link["text"]))
        ):
            used[key] += 1
            found.marks.append(Mark(link.start(), link.start("text"), LINKS))
            found.marks.append(Mark(link.end("text"), link.end(), LINKS))
    for definition in definitions:
        # One that no link uses may be a line of a chat.
        if used[_key(definition["label"])]:
            mark = Mark(*definition.span(), LINKS, True)
            found.add_with_asides(mark, _title_of(definition))
    return found


def _key(label: str) -> str:
    return " ".join(label.casefold().split())


def _emphasis(text: str) -> Markup | None:
    """Runs of stars, underscores or tildes that close each other inside one paragraph."""
    if "*" not in text and "_" not in text and "~~" not in text:
        return None
    marks: set[Mark] = set()
    # For each character, the open runs, each with the number of its marks still to close.
    opened: dict[str, list[tuple[Mark, int]]] = {}
    for match in _RUN.finditer(text):
        if match["blank"]:
            opened.clear()
        if not (run := match["run"]) or len(run) > _LONGEST_RUN or run == "~":
            continue
        before = text[match.start() - 1 : match.start()] or " "
        after = text[match.end() : match.end() + 1] or " "
        # `snake_case` and `a*b*c` are no emphasis, but `**Mar**ia` is.
        may_part_a_word = run[:2] == "**" and before.isalpha() and after.isalpha()
        mark, left = Mark(*match.span(), EMPHASIS), len(run)
        stack = opened.setdefault(run[0], [])
        if may_part_a_word or not (before.isspace() or after.isalnum()):
            while left and stack:
                opener, count = stack.pop()
                marks |= {opener, mark}
                if count > left:
                    stack.append((opener, count - left))
                left = max(0, left - count)
        if left and (may_part_a_word or not (after.isspace() or before.isalnum())):
            stack.append((mark, left))
    return Markup(list(marks))


def _groups(
    hint: str, pattern: re.Pattern[str], kind: str, is_break: bool, text: str
) -> Markup | None:
    if hint not in text:
        return None
    return Markup(
        [
            Mark(*match.span(group), kind, is_break)
            for match in pattern.finditer(text)
            for group in range(1, pattern.groups + 1)
            if match[group] is not None
        ]
    )


def _rule(hint: str, pattern: str, kind: str, *, is_break: bool = False) -> Reader:
    """Each group of the pattern is a mark. The pattern is tried if the text has the hint."""
    return partial(_groups, hint, re.compile(pattern, re.MULTILINE), kind, is_break)


_WIKI_EMPHASIS = r"(?<![\w'])('{2,5})(?=[\w\0])(?:[^'\n]|'(?!'))+(?<=\S)(\1)(?!')"
LINK_READERS: list[Reader] = [
    _rule("[[", r"(\[\[(?:[^\[\]|\n]*\|)*)[^\[\]|\n]+(\]\])", LINKS),
    _inline_links,
    _inline_links,  # The second round finds the image inside a link.
    _rule("[^", r"(\[\^[\w-]+\])", LINKS),
    _reference_links,
    _rule("[http", r"(\[https?://[^\s\[\]]+) [^\[\]\n]+(\])", LINKS),
]
OTHER_READERS: list[Reader] = [
    _rule("```", r"^ {0,3}(```+[\w+-]*)[ \r]*$", CODE, is_break=True),
    _rule("~~~", r"^ {0,3}(~~~[\w+-]*)[ \r]*$", CODE, is_break=True),
    _rule("#", r"^ {0,3}(#{1,6}) +\S[^\r\n]*?( #+|)(?=[\r\n]|\Z)", BLOCKS, is_break=True),
    _rule("==", r"^(={2,6})[^=\n]+(\1)[ \r]*$", BLOCKS, is_break=True),
    _rule("* ", r"^[ \t>]*(\*{1,6}) (?=[^\s*])", BLOCKS, is_break=True),
    _rule(">", r"^(>(?: ?>)*)(?![\d=])", BLOCKS),
    _rule("{{", r"(\{\{)[^{}]+(\}\})", BLOCKS, is_break=True),
    _rule("|", r"(\|+(?:[ :]*-{2,}[ :]*\|)*)", BLOCKS, is_break=True),
    _emphasis,
    _rule("''", _WIKI_EMPHASIS, EMPHASIS),
    _rule("''", _WIKI_EMPHASIS, EMPHASIS),  # The second round finds bold around italics.
]
