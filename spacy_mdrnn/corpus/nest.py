"""Deriving inner mentions from a flat corpus, as in the multi-grained paper's data."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from spacy.tokens import Doc, Span

from ..annotations.gold import (
    FORMAT_VERSION,
    GOLD_KEY,
    VERSION_ATTR,
    read_layer,
    replace_gold,
)
from ..spans.overlap import reading_order

Words = tuple[str, ...]


class Nester:
    """Labels each part of a mention that is a whole mention somewhere in the training set."""

    def __init__(self, training: Iterable[Doc], *, other_labels: bool = False) -> None:
        """With `other_labels`, add no mention that has the label of the one around it."""
        self._other_labels = other_labels
        labels: dict[Words, Counter[str]] = defaultdict(Counter)
        for doc in training:
            for entity in doc.ents:
                labels[_words(entity)][entity.label_] += 1
        # A tie goes to the first label in the alphabet, whatever the documents' order.
        self.lexicon = {
            words: max(sorted(n), key=n.__getitem__) for words, n in labels.items()
        }
        self.mentions = 0
        self.added: Counter[tuple[str, str, str]] = Counter()  # text, label, outer label

    def __call__(self, doc: Doc) -> Doc:
        """Add inner mentions to the gold group, in place. `doc.ents` stays flat."""
        if (layer := read_layer(doc, GOLD_KEY)) is None:
            return doc
        self.mentions += len(layer.spans)
        mentions = list(layer.spans)
        taken = {(span.start, span.end) for span in layer.spans}
        for outer in layer.spans:
            for start in range(outer.start, outer.end):
                for end in range(start + 1, outer.end + 1):
                    label = self.lexicon.get(_words(doc[start:end]))
                    is_barred = self._other_labels and label == outer.label_
                    if label and not is_barred and (start, end) not in taken:
                        taken.add((start, end))
                        mentions.append(Span(doc, start, end, label))
                        self.added[doc[start:end].text, label, outer.label_] += 1
        mentions.sort(key=reading_order)
        replace_gold(doc, GOLD_KEY, mentions, **{VERSION_ATTR: FORMAT_VERSION})
        return doc

    def summary(self) -> list[str]:
        pairs: Counter[str] = Counter()
        texts: Counter[str] = Counter()
        for (text, label, outer), count in self.added.items():
            pairs[f"{label} in {outer}"] += count
            texts[f"{text} ({label})"] += count
        added = self.added.total()
        lines = [
            f"Lexicon: {len(self.lexicon):,} different mentions in the training set",
            f"Mentions: {self.mentions:,} read, {added:,} added, {self.mentions + added:,} in all",
            *(f"  {count:,} {pair}" for pair, count in pairs.most_common()),
        ]
        frequent = ", ".join(f"{text} {count:,}" for text, count in texts.most_common(10))
        return [*lines, f"Added most often: {frequent}"] if added else lines


def _words(span: Span) -> Words:
    return tuple(token.text for token in span)
