"""Filling a partial corpus with what a pipeline knows, so that training keeps that."""

from collections import Counter
from collections.abc import Iterator

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup

from ..annotations.gold import (
    BARE_NAMES_ATTR,
    GOLD_KEY,
    gold_attrs,
    has_bare_names,
    layer_name,
    read_layer,
    replace_gold,
    set_flat_layer,
)
from ..annotations.outputs import output_layers, scored_spans
from ..annotations.tokens import bare_copy
from ..components.loading import our_components
from ..progress import progress
from ..spans.overlap import select


class Rehearsal:
    """Adds the pipeline's own mentions for each of its labels that a Doc does not cover."""

    def __init__(self, nlp: Language, *, with_names: bool) -> None:
        """With `with_names`, the pipeline's bare names are rehearsed too."""
        self._nlp, pipes = nlp, our_components(nlp).values()
        self.key = output_layers(nlp)[0] or GOLD_KEY  # of the gold group
        self.labels = {label for pipe in pipes for label in pipe.labels}
        self.added = 0
        # By whether the gold is bare names: the pipeline's layer, and that layer's labels.
        self._layers = {False: (output_layers(nlp)[0], self.labels)}
        for pipe in pipes:
            if with_names and getattr(pipe, "name_labels", None) and pipe.names_key:
                self._layers[True] = pipe.names_key, set(pipe.name_labels)

    def filled(self, docs: list[Doc], covers: list[str]) -> Iterator[Doc]:
        """Gives the Docs, and for a pipeline with bare names a copy of each for its other layer.

        covers: The labels that were annotated, for the Docs that do not say.
        """
        for doc in progress(docs, "Adding the model's own labels", "documents"):
            if self.key not in doc.spans:
                continue
            predicted = self._nlp(bare_copy(doc, self._nlp.vocab))
            doc.spans[self.key].attrs.setdefault("covers", covers)
            for is_names, (layer, labels) in self._layers.items():
                is_own = is_names == has_bare_names(doc) or len(self._layers) == 1
                target = doc if is_own else self._unlabelled_copy(doc, is_names)
                self._fill(target, predicted, layer, labels)
                yield target

    def _unlabelled_copy(self, doc: Doc, is_names: bool) -> Doc:
        copy = bare_copy(doc, doc.vocab)
        kept = {k: v for k, v in gold_attrs(doc).items() if isinstance(v, str | int)}
        attrs = kept | {BARE_NAMES_ATTR: is_names, "covers": []}
        for key in {self.key, GOLD_KEY}:
            copy.spans[key] = SpanGroup(copy, name=key, attrs=attrs)
        return copy

    def _fill(self, doc: Doc, predicted: Doc, layer: str | None, labels: set[str]) -> None:
        gold = read_layer(doc, self.key)
        assert gold is not None and gold.covers is not None
        taken = {(span.start, span.end) for span in gold.spans}
        found = {
            Span(doc, span.start, span.end, span.label_): span
            for span, *_ in scored_spans(predicted, layer)
            if span.label_ not in gold.covers and (span.start, span.end) not in taken
        }
        # The gold outranks a prediction that crosses it, or in a flat layer touches it.
        is_flat = layer is None or has_bare_names(doc)
        kept = select([*gold.spans, *found], "flat" if is_flat else "nested")
        added = [span for span in kept if span in found]
        heads = [found[span]._.mention_head for span in added]
        replace_gold(
            doc,
            self.key,
            [*gold.spans, *added],
            covers=sorted({*gold.covers, *labels}),
            kinds=[*gold.kinds, *(found[span]._.mention_kind for span in added)],
            heads=[
                *gold.heads,
                *(h and h.i - s.start for h, s in zip(heads, added, strict=True)),
            ],
        )
        if self.key == GOLD_KEY:
            set_flat_layer(doc)
        self.added += len(added)


def drift(
    old: Language, new: Language, texts: list[str], labels: set[str]
) -> dict[str, float]:
    """Gives for each layer the share of the two pipelines' mentions that only one of them finds.

    Only these labels count, and no extent to which `new` has given another label of its own.
    """
    counts: dict[str | None, Counter[bool]] = {key: Counter() for key in output_layers(old)}
    for before, after in zip(old.pipe(texts), new.pipe(texts), strict=True):
        for key, is_shared in counts.items():
            first, second = (
                {(s.start_char, s.end_char, s.label_) for s, *_ in scored_spans(doc, key)}
                for doc in (before, after)
            )
            taught = {span[:2] for span in second if span[2] not in labels}
            for span in (*first, *second):
                if span[2] in labels and span[:2] not in taught:
                    is_shared[span in first and span in second] += 1
    return {layer_name(key): c[False] / c.total() for key, c in counts.items() if c}
