"""A mention's head and kind from a dependency tree, and heads in place of extents."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from .document import Document, Mention

_NAME_PARTS = ("flat", "compound")
_KINDS = {"PROPN": "name", "PRON": "pronoun", "DET": "pronoun", "_": None}


class Node(NamedTuple):
    """A token's place in the tree."""

    pos: str  # Universal Dependencies' UPOS, or "_"
    parent: int | None  # a token's index; -1 for the root, and None without a tree
    relation: str


def find_head(nodes: Sequence[Node], start: int, end: int) -> int | None:
    """Gives the token whose parent lies outside the mention; of several, the first word."""
    if end - start == 1:
        return start
    outward = [
        index
        for index in range(start, end)
        if (parent := nodes[index].parent) is not None and not start <= parent < end
    ]
    # A mention that is no whole subtree may begin with a stray mark or function word.
    return min(
        outward,
        key=lambda i: (
            nodes[i].pos not in ("NOUN", "PROPN", "PRON"),
            nodes[i].pos == "PUNCT",
        ),
        default=None,
    )


def kind_of(head: Node) -> str | None:
    return _KINDS.get(head.pos, "nominal")


def whole_name(nodes: Sequence[Node], head: int, start: int, end: int) -> tuple[int, int]:
    """Gives the head, grown over the proper nouns that form one name with it in the mention."""
    parts = defaultdict(list)
    for index in range(start, end):
        pos, parent, relation = nodes[index]
        if pos == "PROPN" and relation.startswith(_NAME_PARTS) and index != head:
            parts[parent].append(index)
    name = [head]
    if nodes[head].pos == "PROPN":
        for index in name:
            name += parts[index]
    return min(name), max(name) + 1


def to_heads(document: Document) -> tuple[Document, int]:
    """Gives heads in place of extents.

    It counts the mentions that keep their extent, because no head is known.
    """
    if document.mentions is None:
        return document, 0
    by_head: dict[tuple[int, int], list[Mention]] = defaultdict(list)
    headless = 0
    for mention in document.mentions:
        headless += mention.head is None and mention.kind not in ("name", "pronoun")
        by_head[mention.head or mention[:2]].append(mention)
    mentions, skipped = [], list(document.skipped)
    for (start, end), sharing in by_head.items():
        shortest = min(sharing, key=lambda mention: mention.end - mention.start)
        for mention in sharing:
            if mention[:2] == shortest[:2]:
                mentions.append(mention._replace(start=start, end=end))
            else:
                # The shorter one stands for both, so no region becomes unknown.
                lost = mention._replace(text=document.text[mention.start : mention.end])
                skipped.append((lost.without_extent(), "a shorter one has its head"))
    return replace(document, mentions=mentions, skipped=skipped), headless
