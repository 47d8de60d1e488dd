"""Filling a partial corpus with what a pipeline knows, so that training keeps that."""

from collections import Counter

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..components.loading import our_components
from ..progress import logger, progress
from ..spans.gold import GOLD_KEY, Annotation, read_layer, replace_gold, set_flat_layer
from ..spans.outputs import output_layers, scored_spans
from ..spans.overlap import select
from ..spans.tokens import bare_copy


def rehearse(nlp: Language, docs: list[Doc], covers: list[str], name: str) -> None:
    """Add the pipeline's own mentions for each of its labels that a Doc does not cover.

    covers: The labels that were annotated, for the Docs that do not say.
    name: What the log calls the Docs.
    """
    labels = {label for pipe in our_components(nlp).values() for label in pipe.labels}
    key = output_layers(nlp)[0] or GOLD_KEY
    given: Counter[str] = Counter()
    added: Counter[str] = Counter()
    for doc in progress(docs, "Adding the model's own labels", "documents"):
        if covers and key in doc.spans:
            doc.spans[key].attrs.setdefault("covers", covers)
        if (gold := read_layer(doc, key)) is not None:
            given.update(span.label_ for span in gold.spans)
            if gold.covers is not None:
                added.update(_fill(nlp, doc, key, gold, {*gold.covers}, labels))
    new = ", ".join(sorted(set(given) - labels)) or "none"
    logger.info(
        f"{name}: {given.total():,} gold mentions, and {added.total():,} model-labelled for "
        f"the labels that it does not cover. New labels: {new}"
    )
    if absent := sorted(labels - {*given, *added}):
        logger.warning(
            f"  Warning: it has no {', '.join(absent)}, which the model may unlearn. If only "
            "some labels were annotated, name those with --covers."
        )


def _fill(
    nlp: Language, doc: Doc, key: str, gold: Annotation, covers: set[str], labels: set[str]
) -> list[str]:
    """Gives the label of each mention that it adds."""
    predicted = nlp(bare_copy(doc, nlp.vocab))
    taken = {(span.start, span.end) for span in gold.spans}
    found = {
        Span(doc, span.start, span.end, span.label_): span
        for span, *_ in scored_spans(predicted, output_layers(nlp)[0])
        if span.label_ not in covers and (span.start, span.end) not in taken
    }
    # The gold outranks a prediction that crosses it.
    added = [span for span in select([*gold.spans, *found], "nested") if span in found]
    heads = [found[span]._.mention_head for span in added]
    replace_gold(
        doc,
        key,
        [*gold.spans, *added],
        covers=sorted(covers | labels),
        kinds=[*gold.kinds, *(found[span]._.mention_kind for span in added)],
        heads=[
            *gold.heads,
            *(h and h.i - s.start for h, s in zip(heads, added, strict=True)),
        ],
    )
    if key == GOLD_KEY:
        set_flat_layer(doc)
    return [span.label_ for span in added]
