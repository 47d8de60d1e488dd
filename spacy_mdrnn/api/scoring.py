"""`evaluate` and `compare`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from spacy.language import Language

from ..components.loading import with_own_settings
from ..corpus.labels import LabelRules
from ..corpus.loader import load_gold
from ..errors import InputError
from ..evaluation import report, tables
from ..evaluation.error_rows import ErrorRow, error_rows
from ..evaluation.label_sets import mismatch_advice
from ..evaluation.page import write_report
from ..evaluation.scoring import Scores, run_system, score
from ..evaluation.systems import load_system
from ..evaluation.tables import Table
from ..evaluation.tuned import check_thresholds, check_tuned_folder, save_tuned
from ..files.guard import guarded
from ..files.paths import check_exist, name_of, path_of
from ..files.writing import write_json, write_json_lines
from ..text.tokenizer import blank
from .arguments import FilePath, Gold, Pipeline, Several, command, several
from .results import Result


@dataclass(frozen=True, kw_only=True, repr=False)
class Evaluation(Result):
    """`precision`, `recall` and `f1` are shares, and those of the pipeline's first layer."""

    precision: float
    recall: float
    f1: float
    scores: dict[str, Any]  # all of them, as in a metrics file
    errors: list[ErrorRow]

    @classmethod
    def of(cls, scored: Scores, summary: Iterable[str] = ()) -> "Evaluation":
        first = next(iter(scored.report["scores"].values()))
        return cls(
            precision=first["p"],
            recall=first["r"],
            f1=first["f"],
            scores=scored.report,
            errors=[row for layer in scored.layers for row in error_rows(layer)],
            summary=list(summary),
        )

    def parts(self) -> list[str | Table]:
        return [*tables.report_parts(self.scores), *super().parts()]


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison(Result):
    difference: float  # the second's F1, less the first's
    p_value: float
    scores: dict[str, Any]  # as in a metrics file

    def parts(self) -> list[str | Table]:
        return [*tables.comparison_parts(self.scores), *super().parts()]


@command
def evaluate(
    model: Pipeline,
    data: Gold,
    *,
    raw: bool = False,
    output: FilePath | None = None,
    encoding: str = "utf-8",
    html: FilePath | None = None,
    train: Gold | None = None,
    sweep: bool = False,
    save_thresholds: FilePath | None = None,
    by_label: bool = False,
    lang: str = "en",
    gpu_id: int = -1,
    errors: FilePath | None = None,
    rename: Several = None,
) -> Evaluation:
    """Score a pipeline, or a file of its predictions, and find where it fails.

    model: The pipeline is a folder or an installed one's name, or a file holds its predictions.
    raw: Give the pipeline the text alone, and not the corpus's tokens and sentences.
    output: Also write the scores to this JSON file.
    html: Also write a page with plots and the errors to this file.
    train: Score the mentions that this training set has apart from the others.
    sweep: Score other thresholds too.
    save_thresholds: Save the pipeline with its best threshold in this folder, which is a new
        one or its own.
    by_label: Save a threshold for each label too.
    lang: Tokenise the gold as this language, if no pipeline is given.
    errors: Also write each error to this JSONL file.
    rename: Give the predicted labels the gold's names, as in PER=person.
    """
    metrics, page, listing, tuned = map(path_of, (output, html, errors, save_thresholds))
    if by_label and tuned is None:
        raise InputError("--by-label says what --save-thresholds saves. Pass that too.")
    if by_label and rename:
        raise InputError(
            "--by-label needs the pipeline's own labels, so it cannot go with --rename."
        )
    check_exist(data, train)
    rules = LabelRules(rename=several(rename))
    check_tuned_folder(model, tuned)
    source, files = name_of(data, "the data"), list(filter(None, (metrics, page, listing)))
    with guarded(inputs=map(path_of, (model, data, train)), files=files):
        system = load_system(model, encoding, gpu_id)
        nlp = system if isinstance(system, Language) else blank(lang)
        if tuned:
            check_thresholds(nlp, by_label)
        gold = load_gold(data, nlp, encoding, files)
        training = None if train is None else load_gold(train, nlp, encoding, files)
        sweeps = bool(sweep or page or tuned)
        scored = score(
            system,
            gold,
            raw=raw,
            training=training,
            sweep=sweeps,
            source=source,
            rename=rules,
        )
        advice = mismatch_advice(scored.layers)
        notes = [*advice, *(f"Wrote {path}" for path in files)]
        if sweep and not any(
            "sweep" in layer for layer in scored.report["scores"].values()
        ):
            notes.append("Nothing to sweep: it has no threshold, or no scored prediction.")
        if tuned:
            save_tuned(with_own_settings(nlp), scored, tuned, by_label)
            notes.append(f"Saved the pipeline with its best thresholds to {tuned}")
        evaluation = Evaluation.of(scored, notes)
        if metrics:
            write_json(metrics, scored.report)
        if page:
            write_report(page, *scored, f"{name_of(model, 'A pipeline')} on {source}")
        if listing:
            write_json_lines(listing, (row._asdict() for row in evaluation.errors))
    return evaluation


@command
def compare(
    first: Pipeline,
    second: Pipeline,
    data: Gold,
    *,
    raw: bool = False,
    output: FilePath | None = None,
    encoding: str = "utf-8",
    lang: str = "en",
    gpu_id: int = -1,
    rename: Several = None,
) -> Comparison:
    """Score two pipelines or files of predictions on the same data, and test the difference.

    first: The first is a pipeline's folder or name, or a file of predictions.
    second: So is the second. The difference is its F1, less that of the first.
    raw: Give the pipelines the text alone, and not the corpus's tokens and sentences.
    output: Also write the scores to this JSON file.
    lang: Tokenise the gold as this language, if no pipeline is given.
    rename: Give the predicted labels the gold's names, as in PER=person.
    """
    check_exist(data)
    rules = LabelRules(rename=several(rename))
    files, source = list(filter(None, [path_of(output)])), name_of(data, "the data")
    with guarded(inputs=map(path_of, (first, second, data)), files=files):
        systems = [load_system(model, encoding, gpu_id) for model in (first, second)]
        nlp = next((system for system in systems if isinstance(system, Language)), None)
        gold = load_gold(data, nlp or blank(lang), encoding, files)
        layers = [
            run_system(system, gold, raw=raw, source=source, rename=rules)
            for system in systems
        ]
        input = report.input_of(gold, raw) if nlp else "predictions"
        names = [name_of(first, "the first"), name_of(second, "the second")]
        scores = report.make_comparison(layers, names, input)
        for path in files:
            write_json(path, scores)
    return Comparison(
        difference=scores["difference"],
        p_value=scores["p_value"],
        scores=scores,
        summary=[
            *mismatch_advice([*layers[0], *layers[1]]),
            *(f"Wrote {path}" for path in files),
        ],
    )
