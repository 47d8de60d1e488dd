"""Choosing the name of a chain among the words of its mentions."""

from collections import Counter

from spacy.tokens import Span, Token

from ..lang.en import CLITICS, CONJUNCTIONS, EPITHETS, name_words
from ..markup import without_markup


def fullest_name(mentions: list[tuple[Span, int]]) -> str:
    """Gives the most usual of these names, or a fuller one that holds it.

    mentions: Each name in reading order, with a character of its head.
    """
    names = Counter(_bare_name(span, head) for span, head in mentions)
    usual, earliest = names.most_common(1)[0][0], next(iter(names))
    words = set(name_words(usual.split())[1])
    # A fuller name that stands only once, and late, may be a slip of the network's.
    fuller = (
        name
        for name, count in names.most_common()
        if words < set(name_words(name.split())[1])
        and (count > 1 or name == earliest)
        and name.isupper() <= usual.isupper()
    )
    return next(fuller, usual)


def plain_text(span: Span) -> str:
    """Gives the span's words on one line, without markup and without a closing "'s"."""
    tokens = span[:-1] if len(span) > 1 and span[-1].text in CLITICS else span
    # A mark inside a span has lost its partner, so it is told by being a token of its own.
    return without_markup(
        "".join(t.whitespace_ if _is_markup(t) else t.text_with_ws for t in tokens)
    )


def _is_markup(token: Token) -> bool:
    text = token.text
    is_tag = len(text) > 2 and text[0] + text[-1] == "<>"
    return is_tag or text.startswith("](") or not text.strip("*_`~[]")


def _bare_name(span: Span, head: int) -> str:
    """Gives the name at a mention's head: "Barack Obama" in "the former president Barack Obama"."""
    doc = span.doc
    start = next((t.i for t in span if t.idx + len(t) > head), span.end - 1)
    end = start + 1
    if doc[start].text.islower() and not doc[start].ent_type:
        return plain_text(span)
    while start > span.start and _goes_on(doc[start - 1], doc[start], doc[start - 1]):
        start -= 1
    while end < span.end and _goes_on(doc[end - 1], doc[end], doc[end]):
        end += 1
    rest = doc[end : span.end].text.split()
    if len(rest) > 1 and rest[0] in CONJUNCTIONS and rest[1].istitle():
        return plain_text(span)  # Tom and Mary
    capitals = (
        t.i
        for t in doc[start:end]
        if not (t.is_space or t.is_lower or t.lower_ in EPITHETS)
    )
    return plain_text(doc[next(capitals, start) : end])


def _goes_on(left: Token, right: Token, new: Token) -> bool:
    """Whether a name runs from one token to the next. `new` is the one that it would gain."""
    is_title_stop = new.text == "." and (left.text.istitle() or right.text.istitle())
    return right.ent_iob_ == "I" or new.text[0].isupper() or new.is_space or is_title_stop
