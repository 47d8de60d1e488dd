"""Running a pipeline over files."""

from collections import Counter
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training.batchers import minibatch_by_words
from tqdm import tqdm

from ..corpus.document import InputError
from ..spans.outputs import output_layers, scored_spans
from .inputs import read_records
from .outputs import WRITERS, Output, Predicted, choose_output

_BATCH_CHARACTERS = 200_000


def predict(
    nlp: Language,
    source: Path,
    output: Path,
    *,
    encoding: str = "utf-8",
    format: Output | None = None,
) -> tuple[int, int]:
    """Write every record with its spans. Returns the counts of records and of spans."""
    if output.resolve() == source.resolve():
        raise InputError(f"{output}: is the input. Name another file to write.")
    layers = output_layers(nlp)
    counts: Counter[str] = Counter()
    batches = minibatch_by_words(
        read_records(source, output, nlp, encoding),
        _BATCH_CHARACTERS,
        get_length=lambda record: len(record[1]["text"]) + 1,
    )

    def predicted() -> Predicted:
        with tqdm(unit=" words", unit_scale=True, disable=None, leave=False) as progress:
            for batch in batches:
                for doc, fields in nlp.pipe(batch, as_tuples=True):
                    record = {**fields, **_predictions(doc, fields["text"], layers)}
                    counts.update(records=1, spans=len(record["spans"]))
                    progress.update(len(doc))
                    yield doc, record

    WRITERS[choose_output(output, format)](predicted(), output)
    return counts["records"], counts["spans"]


def _predictions(doc: Doc, text: str, layers: list[str | None]) -> dict[str, Any]:
    """`spans` has the span groups, or the entities of a flat pipeline. With both, `ents`."""
    spans = {
        key: [_span(span, text, score) for span, score in scored_spans(doc, key)]
        for key in layers
    }
    ents = spans.pop(None, None)
    if not spans:
        return {"spans": ents}
    groups = {"spans": [span for group in spans.values() for span in group]}
    return groups if ents is None else groups | {"ents": ents}


def _span(span: Span, text: str, score: float | None) -> dict[str, Any]:
    kind = span._.mention_kind
    return {
        "start": span.start_char,
        "end": span.end_char,
        "text": text[span.start_char : span.end_char],
        "label": span.label_,
        "score": None if score is None else round(float(score), 6),
        **({"kind": kind} if kind else {}),
    }
