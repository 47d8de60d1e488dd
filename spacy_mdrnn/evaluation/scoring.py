"""Scoring a pipeline, or a file of its predictions, and tuning its thresholds."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.outputs import kinds_in_ents, set_threshold, thresholded_pipes
from ..corpus.labels import LabelRules
from ..corpus.source import Source
from . import report, systems
from .breakdowns import words_of
from .systems import Layer


class Scores(NamedTuple):
    report: dict[str, Any]  # as in a metrics file
    layers: list[Layer]


def score(
    system: Language | Source,
    gold: list[Doc],
    *,
    raw: bool,
    training: list[Doc] | None = None,
    sweep: bool = False,
    source: str = "the data",
    rename: LabelRules | None = None,
) -> Scores:
    """`training` tells seen mentions from unseen, and `source` names the gold in an error."""
    layers = swept = run_system(system, gold, raw=raw, source=source, rename=rename)
    input, seen = "predictions", None if training is None else _mention_texts(training)
    if isinstance(system, Language):
        input = report.input_of(gold, raw)
        if layers[-1].key is None and (kinds := kinds_in_ents(system)):
            systems.limit_to_kinds(layers[-1], kinds)
        if sweep:
            swept = report.sweepable(system, gold, raw=raw, source=source, rename=rename)
    made = report.make_report(layers, input, len(gold), seen)
    if sweep:
        report.add_sweeps(made, swept)
    return Scores(made, layers)


def run_system(
    system: Language | Source,
    gold: list[Doc],
    *,
    raw: bool,
    source: str,
    rename: LabelRules | None = None,
) -> list[Layer]:
    if isinstance(system, Language):
        return systems.run_pipeline(system, gold, raw=raw, source=source, rename=rename)
    return systems.read_predictions(system, gold, source=source, rename=rename)


def tune_thresholds(nlp: Language, scores: Scores, *, by_label: bool = False) -> bool:
    """Set the best of a sweep. Gives False if the pipeline has predicted nothing."""
    pipes = thresholded_pipes(nlp)
    swept = {
        layer.key: scores.report["scores"][layer.name].get("sweep")
        for layer in scores.layers
    }
    for key, sweep in swept.items():
        if sweep:
            set_threshold(pipes[key], sweep["best"]["threshold"])
            if by_label:
                pipes[key].label_thresholds = sweep["best_by_label"]["thresholds"] or None
    return any(swept.values())


def _mention_texts(docs: Iterable[Doc]) -> set[str]:
    layers = (layer for doc in docs for layer in (doc.ents, *doc.spans.values()))
    return {words_of(span.text) for layer in layers for span in layer}
