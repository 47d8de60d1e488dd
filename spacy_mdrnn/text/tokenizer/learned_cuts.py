"""Tokenizer rules that cut where the gold regularly does, as in `DOB:12/03/71`."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from spacy.tokens import Doc

from ...annotations.gold import unknown_key
from ...annotations.tokens import doc_text
from ...markup import SHARE_ON_MARKUP, find_markup

_UPPER, _IDEOGRAPHS = "A-ZÀ-ÖØ-ÞΑ-ΩА-Я", "\u3040-\u30ff\u3400-\u9fff"
_IDEOGRAPH = f"[{_IDEOGRAPHS}]"
_CLASSES = [r"\d", f"[{_UPPER}]", _IDEOGRAPH, rf"[^\W\d_{_UPPER}{_IDEOGRAPHS}]"]
_LETTER = r"[^\W_]"

_LEAST_EDGES = 2
# A cut too many costs little, as the model sees that no space was there. So a rule is kept
# if gold needs this share of its cuts: beside a mark, between classes, and inside a word.
_MARK_SHARE, _CLASS_SHARE, _AFFIX_SHARE = 0.01, 0.02, 0.2
_LONGEST_AFFIX = 5

_Edge = tuple[str, int]  # a stretch of text between spaces, and an offset inside it


def learn_cuts(docs: Iterable[Doc], tokenize: Callable[[str], Doc]) -> list[str]:
    """Infix patterns for the edges of gold spans that lie inside a token."""
    stretches: Counter[str] = Counter()
    edges: Counter[_Edge] = Counter()
    for doc in docs:
        text = doc_text(doc)
        stretches.update(text.split())
        edges.update(_inner_edges(doc, text))
    tokens = {stretch: tokenize(stretch) for stretch, _ in edges}
    candidates: dict[tuple[float, str], set[_Edge]] = defaultdict(set)
    for stretch, offset in edges:
        token = next(t for t in tokens[stretch] if t.idx + len(t) > offset)
        if token.idx < offset:
            for rule in _rules(token.text, offset - token.idx):
                candidates[rule].add((stretch, offset))

    patterns: list[str] = []
    reached: set[_Edge] = set()
    for (share, pattern), served in sorted(candidates.items()):
        needed = sum(edges[edge] for edge in served - reached)
        if needed >= _LEAST_EDGES:
            find = re.compile(pattern).findall
            if needed >= share * sum(len(find(s)) * n for s, n in stretches.items()):
                patterns.append(pattern)
                reached |= served
    return patterns


def kinds_cut_by_gold(docs: Iterable[Doc]) -> list[str]:
    """Gives the kinds of markup inside which gold spans regularly start or end."""
    inside: Counter[str] = Counter()
    total = 0
    for doc in docs:
        edges = sorted(_gold_edges(doc))
        total += len(edges)
        for start, end, kind, *_ in find_markup(doc_text(doc)).marks if edges else ():
            inside[kind] += max(0, bisect_left(edges, end) - bisect_right(edges, start))
    return [kind for kind in sorted(inside) if inside[kind] > SHARE_ON_MARKUP * total]


def _gold_edges(doc: Doc) -> set[int]:
    unknown = set(map(unknown_key, doc.spans))
    groups = [doc.ents, *(group for key, group in doc.spans.items() if key not in unknown)]
    return {at for group in groups for s in group for at in (s.start_char, s.end_char)}


def _inner_edges(doc: Doc, text: str) -> Iterator[_Edge]:
    offsets = _gold_edges(doc)
    inner = sorted(at for at in offsets if 0 < at < len(text) and _is_inside(text, at))
    stretches = re.finditer(r"\S+", text)
    stretch = None
    for offset in inner:
        while stretch is None or stretch.end() < offset:
            stretch = next(stretches)
        yield stretch[0], offset - stretch.start()


def _is_inside(text: str, offset: int) -> bool:
    return not (text[offset - 1].isspace() or text[offset].isspace())


def _rules(token: str, offset: int) -> Iterator[tuple[float, str]]:
    """Gives the patterns that would cut the token there, each after the share that it needs."""
    left, right = _class_of(token[offset - 1]), _class_of(token[offset])
    if left is None or right is None:
        at = offset if right is None else offset - 1
        mark = re.escape(token[at])
        before, after = _class_of(token[at - 1 : at]), _class_of(token[at + 1 : at + 2])
        behind = f"(?<={before})" if before else f"(?<!{_LETTER})"
        ahead = f"(?={after})" if after else f"(?!{_LETTER})"
        # spaCy passes over an infix that opens the token, so there the cut comes after it.
        opening = "" if before else f"|(?<=^{mark}){ahead}"
        yield _MARK_SHARE, f"{behind}{mark}{ahead}{opening}"
        return
    if left != right or left == _IDEOGRAPH:
        yield _CLASS_SHARE, f"(?<={left})(?={right})"
    suffix = re.split(r"[\W_]", token[offset:])[0]
    prefix = re.split(r"[\W_]", token[:offset])[-1]
    if len(suffix) <= _LONGEST_AFFIX:
        yield _AFFIX_SHARE, f"(?<={left})(?={suffix}(?!{_LETTER}))"
    if len(prefix) <= _LONGEST_AFFIX:
        yield 2 * _AFFIX_SHARE, rf"(?<=\b{prefix})(?={right})"


def _class_of(character: str) -> str | None:
    """Gives the pattern of a character's class, or None for a mark, and for no character."""
    return next((pattern for pattern in _CLASSES if re.match(pattern, character)), None)
