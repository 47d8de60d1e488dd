"""The one aligner: from a reader's Document to a Doc, counting all that it changes."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from ..spans.gold import FORMAT_VERSION, GOLD_KEY, VERSION_ATTR, set_flat_layer, unknown_key
from ..spans.overlap import reading_order
from .document import Document, Mention


@dataclass
class Tally:
    """What a conversion read, and what became of it."""

    documents: int = 0
    unannotated: int = 0
    sentences: int = 0
    tokens: int = 0
    read: int = 0
    not_in_ents: int = 0
    split: int = 0
    trimmed: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    skipped: Counter[str] = field(default_factory=Counter)

    @property
    def kept(self) -> int:
        return self.labels.total()


def align(document: Document, nlp: Language, tally: Tally) -> Doc:
    """Make the gold Doc. A token that holds the edge of a mention is split there."""
    mentions = _clean(document, tally)
    doc = _make_doc(document, mentions, nlp, tally)
    tally.documents += 1
    tally.tokens += len(doc)
    if document.sentence_starts is not None:
        tally.sentences += sum(token.is_sent_start is True for token in doc)
    if document.mentions is None:
        tally.unannotated += 1
        return doc

    mentions.sort(key=reading_order)
    spans = _to_spans(doc, mentions)
    unknown = _to_spans(doc, [m for m, _ in document.skipped if m.start < m.end])
    attrs: dict[str, Any] = {
        VERSION_ATTR: FORMAT_VERSION,
        "id": document.id,
        "domain": document.domain,
    }
    if any(mention.kind for mention in mentions):
        attrs["kinds"] = [mention.kind for mention in mentions]
    doc.spans[GOLD_KEY] = SpanGroup(doc, name=GOLD_KEY, attrs=attrs, spans=spans)
    if unknown:
        doc.spans[unknown_key(GOLD_KEY)] = unknown
    set_flat_layer(doc)
    tally.labels.update(mention.label for mention in mentions)
    tally.kinds.update(mention.kind for mention in mentions if mention.kind)
    tally.not_in_ents += len(spans) - len(doc.ents)
    return doc


def _clean(document: Document, tally: Tally) -> list[Mention]:
    """Trim whitespace from the mentions' edges, and merge duplicates."""
    tally.read += len(document.mentions or ()) + len(document.skipped)
    tally.skipped.update(reason for _, reason in document.skipped)
    mentions: dict[tuple[int, int, str], Mention] = {}
    for start, end, label, kind, _ in document.mentions or ():
        text = document.text[start:end]
        mention = Mention(end - len(text.lstrip()), start + len(text.rstrip()), label, kind)
        if not text.strip():
            tally.skipped["only whitespace"] += 1
        elif mention[:3] in mentions:
            tally.skipped["duplicate"] += 1
        else:
            tally.trimmed += text != text.strip()
            mentions[mention[:3]] = mention
    return list(mentions.values())


def _make_doc(
    document: Document, mentions: list[Mention], nlp: Language, tally: Tally
) -> Doc:
    text, tokens = document.text, document.tokens
    if tokens is None:
        tokens = [(token.idx, token.idx + len(token)) for token in nlp.tokenizer(text)]
    edges = {edge for token in tokens for edge in token}
    tally.split += sum(not edges.issuperset(mention[:2]) for mention in mentions)
    cuts = {edge for mention in mentions for edge in mention[:2]} - edges
    pieces = [
        piece
        for start, end in tokens
        for piece in pairwise([start, *sorted(cuts.intersection(range(start, end))), end])
    ]
    following = [*(start for start, _ in pieces[1:]), len(text)]
    starts = document.sentence_starts
    return Doc(
        nlp.vocab,
        words=[text[start:end] for start, end in pieces],
        spaces=[end < after for (_, end), after in zip(pieces, following, strict=False)],
        sent_starts=None
        if starts is None
        else [start == 0 or start in starts for start, _ in pieces],
    )


def _to_spans(doc: Doc, mentions: list[Mention]) -> list[Span]:
    first = {token.idx: token.i for token in doc}
    last = {token.idx + len(token): token.i for token in doc}
    return [Span(doc, first[m.start], last[m.end] + 1, m.label) for m in mentions]
