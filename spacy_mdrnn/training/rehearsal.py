"""Filling a partial corpus with what a pipeline knows, so that training keeps that."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..spans.bare import bare_copy
from ..spans.gold import GOLD_KEY, Annotation, read_layer, replace_gold, set_flat_layer
from ..spans.outputs import output_layers
from ..spans.overlap import select


class Rehearsal:
    """Adds the pipeline's own mentions for each of its `labels` that a Doc does not cover."""

    def __init__(self, nlp: Language, labels: Collection[str], covers: list[str]) -> None:
        self._nlp, self._labels, self._covers = nlp, labels, covers
        self._layer = output_layers(nlp)[0]
        self.gold: Counter[str] = Counter()
        self.added: Counter[str] = Counter()

    def __call__(self, docs: Iterable[Doc]) -> Iterator[Doc]:
        key = self._layer or GOLD_KEY
        for doc in docs:
            if self._covers and key in doc.spans:
                doc.spans[key].attrs.setdefault("covers", self._covers)
            if (gold := read_layer(doc, key)) is not None:
                self.gold.update(span.label_ for span in gold.spans)
                if gold.covers is not None:
                    self._fill(doc, key, gold, gold.covers)
            yield doc

    def _fill(self, doc: Doc, key: str, gold: Annotation, covers: list[str]) -> None:
        predicted = self._nlp(bare_copy(doc, self._nlp.vocab))
        taken = {(span.start, span.end) for span in gold.spans}
        kinds = {
            Span(doc, span.start, span.end, span.label_): span._.mention_kind
            for span in (predicted.spans[key] if self._layer else predicted.ents)
            if span.label_ not in covers and (span.start, span.end) not in taken
        }
        # The gold outranks a prediction that crosses it.
        added = [span for span in select([*gold.spans, *kinds], "nested") if span in kinds]
        self.added.update(span.label_ for span in added)
        replace_gold(
            doc,
            key,
            [*gold.spans, *added],
            covers=sorted({*covers, *self._labels}),
            kinds=[*gold.kinds, *(kinds[span] for span in added)],
        )
        if key == GOLD_KEY:
            set_flat_layer(doc)
