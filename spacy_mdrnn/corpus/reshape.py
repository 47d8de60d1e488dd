"""Giving a Document the tokens of its spaces, and cutting it into shorter ones."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

from .document import Document, Mention


def pretokenized(document: Document) -> Document:
    """Whitespace parts the tokens, and each line is a sentence."""
    if document.tokens is not None:
        return document
    words = list(re.finditer(r"\S+", document.text))
    tokens, sentences, at, previous = [], set(), 0, 0
    for word in words:
        if "\n" in document.text[previous : word.start()]:
            sentences.add(at)
        tokens.append((at, at + len(word[0])))
        at, previous = at + len(word[0]) + 1, word.end()
    text, starts = " ".join(word[0] for word in words), [word.start() for word in words]

    def move(offset: int) -> int:
        if (index := bisect_right(starts, offset) - 1) < 0:
            return 0
        start, end = tokens[index]
        return min(start + offset - starts[index], end + 1, len(text))

    return replace(
        _moved(document, move),
        text=text,
        tokens=tokens,
        sentence_starts=sentences,
        real_text=False,
    )


def cut(document: Document, sentences: int) -> Iterator[Document]:
    """Documents of that many sentences, or of more where a mention runs on."""
    if not document.tokens or not document.sentence_starts:
        yield document
        return
    known = [*(document.mentions or ()), *(mention for mention, _ in document.skipped)]
    known += document.unlabelled
    inside = {at for mention in known for at in range(mention.start + 1, mention.end)}
    starts = sorted({0, *document.sentence_starts} - inside)
    edges = [at for at in starts[::sentences] if at < len(document.text)]
    parts = [
        Document(
            id=f"{document.id}:{number}",
            text=document.text[start:end].removesuffix(" "),
            mentions=None if document.mentions is None else [],
            group=document.group,
            domain=document.domain,
            tokens=[],
            sentence_starts=set(),
            covers=document.covers,
            real_text=document.real_text,
            real_tokens=document.real_tokens,
            bare_names=document.bare_names,
            is_random=document.is_random,
        )
        for number, (start, end) in enumerate(pairwise([*edges, len(document.text)]), 1)
    ]

    def home(offset: int) -> tuple[Document, int]:
        index = bisect_right(edges, offset) - 1
        return parts[index], edges[index]

    for start, end in document.tokens:
        part, first = home(start)
        assert part.tokens is not None and part.sentence_starts is not None
        part.tokens.append((start - first, end - first))
        part.sentence_starts.update(
            {start - first} if start in document.sentence_starts else ()
        )
        part.text = part.text.ljust(end - first)
    for mention in document.mentions or ():
        part, first = home(mention.start)
        assert part.mentions is not None
        part.mentions.append(_shifted(mention, first))
    for mention in document.unlabelled:
        part, first = home(mention.start)
        part.unlabelled.append(_shifted(mention, first))
    for mention, reason in document.skipped:
        part, first = home(mention.start)
        part.skipped.append((_shifted(mention, first), reason))
    for start, end in document.unknown:
        for index in range(bisect_right(edges, start) - 1, bisect_right(edges, end - 1)):
            part, first = parts[index], edges[index]
            part.unknown.append((max(0, start - first), min(len(part.text), end - first)))
    yield from parts


def _shifted(mention: Mention, first: int) -> Mention:
    return _mention_moved(mention, lambda offset: offset - first)


def _mention_moved(mention: Mention, move: Callable[[int], int]) -> Mention:
    head = mention.head and (move(mention.head[0]), move(mention.head[1]))
    return mention._replace(start=move(mention.start), end=move(mention.end), head=head)


def _moved(document: Document, move: Callable[[int], int]) -> Document:
    return replace(
        document,
        mentions=document.mentions and [_mention_moved(m, move) for m in document.mentions],
        skipped=[(_mention_moved(mention, move), why) for mention, why in document.skipped],
        unknown=[(move(start), move(end)) for start, end in document.unknown],
    )
