"""What one split of a corpus holds, counted for `inspect`."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from hashlib import sha256

from spacy.tokens import Doc, Span

from ...annotations.gold import GOLD_KEY, gold_attrs, read_layer
from ...annotations.offsets import solid_offsets
from ...progress import progress
from ...spans.overlap import reading_order
from ..splitting import text_hash
from .learnability import Learnability

# Shorter sentences, such as "Yes ." or a dateline, recur by chance.
_TELLING_WORDS = 8
_EXAMPLES = 3


class Finding:
    """A count, and its first few cases."""

    def __init__(self) -> None:
        self.count = 0
        self.examples: list[str] = []

    def add(self, example: str, count: int = 1) -> None:
        self.count += count
        if len(self.examples) < _EXAMPLES and example not in self.examples:
            self.examples.append(example)


class Profile:
    def __init__(self, docs: Iterable[Doc], learnability: Learnability) -> None:
        self.sizes: Counter[str] = Counter()
        self.labels: Counter[str] = Counter()
        self.kinds: Counter[str] = Counter()
        self.lengths: Counter[int] = Counter()
        self.depths: Counter[int] = Counter()  # 1 is outermost
        self.covers: Counter[str] = Counter()
        self.crossing, self.shared_extent = Finding(), Finding()
        self.unreachable: dict[str, Finding] = defaultdict(Finding)  # by the reason
        self.labels_by_words: dict[str, Counter[str]] = defaultdict(Counter)
        # By the hash of a text: how it starts, and the hashes of the ways it is labelled.
        self.documents: dict[bytes, str] = {}
        self.sentences: dict[bytes, str] = {}
        self.labellings: dict[bytes, set[bytes]] = defaultdict(set)
        for doc in progress(docs, "Inspecting", "documents"):
            self._add(doc, learnability)

    def _add(self, doc: Doc, learnability: Learnability) -> None:
        self.sizes.update(documents=1, words=len(doc))
        if doc.text.strip():
            self.sizes["repeated"] += text_hash(doc.text) in self.documents
            self.documents[text_hash(doc.text)] = doc.text[:60]
        sentences = list(doc.sents) if doc.has_annotation("SENT_START") else []
        sentences = [s for s in sentences if _TELLING_WORDS <= len(s) < len(doc)]
        self.sentences.update((text_hash(s.text), s.text[:60]) for s in sentences)
        if (layer := read_layer(doc, GOLD_KEY)) is None:
            self.sizes["unannotated"] += 1
            return
        spans = sorted(layer.spans, key=reading_order)
        self.sizes.update(negative=not spans, unknown=len(layer.unknown))
        self.labels.update(span.label_ for span in spans)
        self.kinds.update(kind for kind in layer.kinds if kind)
        self.lengths.update(map(len, spans))
        for span in spans:
            self.labels_by_words[span.text][span.label_] += 1
        self._add_nesting(spans)
        for reason, example in learnability.lost(doc, layer):
            self.unreachable[reason].add(example)
        if (covers := gold_attrs(doc).get("covers")) is not None:
            self.covers[", ".join(covers)] += 1
        elif doc.text.strip():
            for text, inside in [(doc[:], spans), *_grouped(sentences, spans)]:
                self.labellings[text_hash(text.text)].add(_labelling(text, inside))

    def _add_nesting(self, spans: list[Span]) -> None:
        running: list[tuple[Span, int]] = []  # with their depths
        for span in spans:
            running = [(other, depth) for other, depth in running if other.end > span.start]
            depth = 1
            for other, its_depth in running:
                if (other.start, other.end) == (span.start, span.end):
                    self.shared_extent.add(
                        f"{span.text!r} {other.label_} and {span.label_}"
                    )
                elif other.end < span.end:
                    self.crossing.add(f"{other.text!r} and {span.text!r}")
                else:
                    depth = max(depth, its_depth + 1)
            self.depths[depth] += 1
            running.append((span, depth))


def _grouped(sentences: list[Span], spans: list[Span]) -> Iterator[tuple[Span, list[Span]]]:
    by_start = defaultdict(list)
    for span in spans:
        by_start[span.start].append(span)
    for sentence in sentences:
        yield (
            sentence,
            [s for at in range(sentence.start, sentence.end) for s in by_start[at]],
        )


def _labelling(text: Span, spans: list[Span]) -> bytes:
    """Gives the gold by offsets that count no whitespace, as the text's own hash counts none."""
    before = solid_offsets(text)
    edges = sorted(
        (
            before[span.start - text.start],
            before[min(span.end, text.end) - text.start],
            span.label_,
        )
        for span in spans
    )
    return sha256(repr(edges).encode()).digest()
