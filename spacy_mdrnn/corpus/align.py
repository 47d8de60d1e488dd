"""The one aligner: from a reader's Document to a Doc, counting all that it changes."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from ..annotations.gold import (
    BARE_NAMES_ATTR,
    FORMAT_VERSION,
    GOLD_KEY,
    RANDOM_ATTR,
    UNLABELLED_ATTR,
    VERSION_ATTR,
    set_flat_layer,
    unknown_key,
)
from ..files.rows import without_surrogates
from ..lang.characters import NO_WIDTH
from ..spans.overlap import reading_order
from .document import Document, Mention
from .log import DUPLICATE, ConversionLog
from .offsets import inside_word
from .source import Misaligned

Extents = list[tuple[int, int]]

# From the first character that can be seen to the last.
_SOLID = re.compile(rf"[^\s{NO_WIDTH}](?:.*[^\s{NO_WIDTH}])?", re.DOTALL)


class Aligner:
    """The aligner lays gold over tokens.

    It keeps the counts that show whether the tokenizer and the offsets suit.
    """

    def __init__(
        self, log: ConversionLog, misaligned: Misaligned = Misaligned.SPLIT
    ) -> None:
        self._log = log
        self._policy = misaligned
        self.judged = 0  # mentions that were held to the tokens
        self.misaligned = 0  # of those, the ones with an edge inside a token
        self.unspaced = 0  # of those, the ones in a script without spaces
        self.one_short = 0  # mentions that end one letter before their word does

    def __call__(self, document: Document, nlp: Language) -> Doc:
        log, text = self._log, without_surrogates(document.text)
        if document.tokens is None:
            tokens = [(token.idx, token.idx + len(token)) for token in nlp.tokenizer(text)]
        else:
            tokens = list(_with_gaps(document.tokens, text))
        skipped = list(document.skipped)
        mentions = self._settle(document.mentions or [], text, tokens, skipped)
        for mention, reason in skipped:
            log.skip(mention, text, reason)
        for mention in mentions:
            log.keep(mention, text)

        doc = _make_doc(text, _cut(tokens, mentions), document.sentence_starts, nlp)
        log.documents += 1
        log.tokens += len(doc)
        if document.sentence_starts is not None:
            log.sentences += int((doc.to_array("SENT_START") == 1).sum())
        if document.mentions is None:
            log.note(
                "documents have no annotation, and are neither learned from nor scored"
            )
            return doc
        unknown = [mention for mention, reason in skipped if reason != DUPLICATE]
        unknown += [Mention(start, end, "") for start, end in document.unknown]
        _annotate(
            doc, document, mentions, [m for m in unknown if text[m.start : m.end].strip()]
        )
        log.note(
            "mentions overlap another, so are in spans['mg'] but not in ents",
            count=len(mentions) - len(doc.ents),
        )
        return doc

    def _settle(
        self,
        given: list[Mention],
        text: str,
        tokens: Extents,
        skipped: list[tuple[Mention, str]],
    ) -> list[Mention]:
        """Trim the mentions, hold them to the tokens, and merge duplicates."""
        starts, ends = [start for start, _ in tokens], [end for _, end in tokens]
        mentions: dict[tuple[int, int, str], Mention] = {}
        for mention in given:
            words = text[mention.start : mention.end]
            solid = _SOLID.search(words)
            if not solid or not mention.label:
                skipped.append(
                    (mention, "only whitespace" if mention.label else "no label")
                )
                continue
            if solid[0] != words:
                extent = mention.start + solid.start(), mention.start + solid.end()
                mention = mention.repaired("whitespace trimmed from an edge", *extent)
            first, last = _covering(starts, ends, mention)
            self.judged += 1
            if (whole := (starts[first], ends[last])) != mention[:2]:
                self._count_misaligned(mention, text)
                if self._policy == Misaligned.SKIP:
                    skipped.append((mention, "an edge inside a token"))
                    continue
                if self._policy == Misaligned.EXPAND:
                    mention = mention.repaired("expanded to whole tokens", *whole)
                else:
                    mention = mention.repaired("a token split at an edge", *mention[:2])
            if mention[:3] in mentions:
                skipped.append((mention, DUPLICATE))
            else:
                mentions[mention[:3]] = mention
        return sorted(mentions.values(), key=reading_order)

    def _count_misaligned(self, mention: Mention, text: str) -> None:
        self.misaligned += 1
        script = unicodedata.name(text[mention.start], "")
        if script.startswith(
            ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR")
        ):
            self.unspaced += 1
        elif inside_word(text, mention.end) and not inside_word(text, mention.end + 1):
            self.one_short += not inside_word(text, mention.start)


def _with_gaps(tokens: Extents, text: str) -> Iterator[tuple[int, int]]:
    """Gives the tokens with their gaps.

    What lies between given tokens is a token too, but for one space after each.
    """
    at = 0
    for start, end in [*tokens, (len(text), len(text))]:
        at += 0 < at < start and text[at] == " "
        yield from (
            extent for extent in ((at, start), (start, end)) if extent[0] < extent[1]
        )
        at = end


def _covering(starts: list[int], ends: list[int], mention: Mention) -> tuple[int, int]:
    """Gives the first and the last token that hold any of the mention."""
    return bisect_right(ends, mention.start), bisect_left(starts, mention.end) - 1


def _cut(tokens: Extents, mentions: list[Mention]) -> Extents:
    edges = {edge for token in tokens for edge in token}
    if not (cuts := sorted({edge for mention in mentions for edge in mention[:2]} - edges)):
        return tokens
    return [
        piece
        for start, end in tokens
        for piece in pairwise(
            [start, *cuts[bisect_left(cuts, start) : bisect_left(cuts, end)], end]
        )
    ]


def _make_doc(text: str, tokens: Extents, sentences: set[int] | None, nlp: Language) -> Doc:
    following = [*(start for start, _ in tokens[1:]), len(text)]
    return Doc(
        nlp.vocab,
        words=[text[start:end] for start, end in tokens],
        spaces=[end < after for (_, end), after in zip(tokens, following, strict=False)],
        sent_starts=None
        if sentences is None
        else [start == 0 or start in sentences for start, _ in tokens],
    )


def _head(
    mention: Mention, span: Span, starts: list[int], ends: list[int]
) -> tuple[int | None, list[int] | None]:
    """Gives the head word and all the head's tokens, counted from the start of the span."""
    if mention.head is None:
        return None, None
    first, last = _covering(starts, ends, Mention(*mention.head, ""))
    first, last = max(first, span.start), min(last, span.end - 1)
    if first > last:
        return None, None
    word = last
    if mention.head_word is not None:
        word = min(
            max(bisect_right(ends, mention.head[0] + mention.head_word), first), last
        )
    return word - span.start, [first - span.start, last + 1 - span.start]


def _annotate(
    doc: Doc, document: Document, mentions: list[Mention], unknown: list[Mention]
) -> None:
    starts = [token.idx for token in doc]
    ends = [token.idx + len(token) for token in doc]

    def to_span(mention: Mention) -> Span:
        first, last = _covering(starts, ends, mention)
        return Span(doc, first, last + 1, mention.label)

    names = {"id": document.id, "group": document.group, "domain": document.domain}
    attrs: dict[str, Any] = {
        VERSION_ATTR: FORMAT_VERSION,
        **{key: name and without_surrogates(name) for key, name in names.items()},
        "real_text": document.real_text,
        "real_tokens": document.real_tokens and document.tokens is not None,
    }
    if document.is_random:
        attrs[RANDOM_ATTR] = True
    if document.bare_names:
        attrs[BARE_NAMES_ATTR] = True
    if any(mention.kind for mention in mentions):
        attrs["kinds"] = [mention.kind for mention in mentions]
    if document.covers is not None:
        attrs["covers"] = sorted(set(document.covers))
    spans = list(map(to_span, mentions))
    if any(mention.head for mention in mentions):
        heads = [
            _head(m, span, starts, ends) for m, span in zip(mentions, spans, strict=True)
        ]
        attrs["heads"], attrs["head_extents"] = map(list, zip(*heads, strict=True))
    if any(mention.chain is not None for mention in mentions):
        attrs["chains"] = [m.chain and without_surrogates(m.chain) for m in mentions]
    if document.unlabelled:
        links = ((to_span(mention), mention.chain) for mention in document.unlabelled)
        attrs[UNLABELLED_ATTR] = [[span.start, span.end, chain] for span, chain in links]
    doc.spans[GOLD_KEY] = SpanGroup(doc, name=GOLD_KEY, attrs=attrs, spans=spans)
    if unknown:
        doc.spans[unknown_key(GOLD_KEY)] = list(map(to_span, unknown))
    set_flat_layer(doc)
