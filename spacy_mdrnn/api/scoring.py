"""`evaluate` and `compare`."""

import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..batch.shards import write_json_lines
from ..corpus.loading import load_on
from ..errors import InputError
from ..evaluation import report, systems, tables
from ..evaluation.breakdowns import words_of
from ..evaluation.error_rows import ErrorRow, error_rows
from ..evaluation.page import write_report
from ..evaluation.tables import Table
from ..files.finding import list_files
from ..files.guard import guarded
from ..files.writing import folder_written_whole, write_json
from ..pipeline.tokenizer import blank
from ..spans.outputs import kinds_in_ents
from .inputs import FilePath, Gold, Pipeline, load_gold, name_of, path_of
from .results import Result


@dataclass(frozen=True, kw_only=True, repr=False)
class Evaluation(Result):
    """`precision`, `recall` and `f1` are shares, and those of the pipeline's first layer."""

    precision: float
    recall: float
    f1: float
    scores: dict[str, Any]  # all of them, as in a metrics file
    errors: list[ErrorRow]
    reading: list[str]  # how the gold was converted, if it was
    notes: list[str]

    def parts(self) -> list[str | Table]:
        return ["\n".join(self.reading), *tables.report_parts(self.scores), *self.notes]


@dataclass(frozen=True, kw_only=True, repr=False)
class Comparison(Result):
    difference: float  # the second's F1, less the first's
    p_value: float
    scores: dict[str, Any]  # as in a metrics file
    reading: list[str]
    notes: list[str]

    def parts(self) -> list[str | Table]:
        return ["\n".join(self.reading), *tables.comparison_parts(self.scores), *self.notes]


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
) -> Evaluation:
    """Score a pipeline, or a file of its predictions, and find where it fails.

    model: A pipeline's folder, an installed one's name, or a loaded one, or a file of
        predictions.
    data: The gold: a path that `convert` reads, Docs, Examples or records.
    raw: Give the pipeline the text alone, and not the corpus's tokens and sentences.
    output: A JSON file for the scores.
    encoding: Of the input's files, such as "latin-1".
    html: A file for the report, with its plots and errors.
    train: The training set, to score seen and unseen mentions apart.
    sweep: Score other thresholds too.
    save_thresholds: A folder for the pipeline with its best threshold: a new one, or its
        own.
    by_label: Save a threshold for each label.
    lang: Whose tokenizer cuts gold without tokens, if no pipeline is given.
    gpu_id: The GPU to use, or -1 for the CPU.
    errors: A JSONL file for the errors.
    """
    metrics, page, listing, tuned = map(path_of, (output, html, errors, save_thresholds))
    if by_label and tuned is None:
        raise InputError("--by-label says what --save-thresholds saves. Pass that too.")
    _check_data(data, train)
    _check_folder(model, tuned)
    source, notes = name_of(data, "the data"), []
    with guarded(inputs=map(path_of, (model, data, train)), files=[metrics, page, listing]):
        nlp = _load(model, gpu_id)
        if tuned:
            _check_thresholds(nlp, by_label)
        reader, seen = nlp or blank(lang), None
        gold, reading = load_gold(data, reader, encoding)
        if train is not None:
            seen = _mention_texts(load_gold(train, reader, encoding)[0])
        layers = _run(model, nlp, gold, source, raw, encoding)
        if nlp and layers[-1].key is None and (kinds := kinds_in_ents(nlp)):
            systems.limit_to_kinds(layers[-1], kinds)
        input = report.input_of(gold, raw) if nlp else "predictions"
        scores = report.make_report(layers, input, len(gold), seen)
        if sweep or page or tuned:
            loose = report.sweepable(nlp, gold, raw=raw, source=source) if nlp else layers
            report.add_sweeps(scores, loose)
        if sweep and not any("sweep" in section for section in scores["scores"].values()):
            notes.append("Nothing to sweep: it has no threshold, or no scored prediction.")
        rows = [row for layer in layers for row in error_rows(layer)]
        if metrics:
            write_json(metrics, scores)
        if page:
            write_report(
                page, scores, layers, f"{name_of(model, 'A pipeline')} on {source}"
            )
        if listing:
            write_json_lines(listing, (row._asdict() for row in rows))
        notes += [f"Wrote {path}" for path in (metrics, page, listing) if path]
        if nlp and tuned:
            _save(nlp, scores, layers, tuned, by_label)
            notes.append(f"Saved the pipeline with its best thresholds to {tuned}")
    first = next(iter(scores["scores"].values()))
    return Evaluation(
        precision=first["p"],
        recall=first["r"],
        f1=first["f"],
        scores=scores,
        errors=rows,
        reading=reading,
        notes=notes,
    )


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
) -> Comparison:
    """Score two pipelines or files of predictions on the same data, and test the difference.

    first: A pipeline's folder, an installed one's name, or a loaded one, or a file of
        predictions.
    second: The same. The difference is its F1, less that of the first.
    data: The gold: a path that `convert` reads, Docs, Examples or records.
    raw: Give the pipeline the text alone, and not the corpus's tokens and sentences.
    output: A JSON file for the scores.
    encoding: Of the input's files, such as "latin-1".
    lang: Whose tokenizer cuts gold without tokens, if no pipeline is given.
    gpu_id: The GPU to use, or -1 for the CPU.
    """
    _check_data(data)
    metrics, source = path_of(output), name_of(data, "the data")
    with guarded(inputs=map(path_of, (first, second, data)), files=[metrics]):
        loaded = [(model, _load(model, gpu_id)) for model in (first, second)]
        reader = loaded[0][1] or loaded[1][1]
        gold, reading = load_gold(data, reader or blank(lang), encoding)
        layers = [_run(model, nlp, gold, source, raw, encoding) for model, nlp in loaded]
        input = report.input_of(gold, raw) if reader else "predictions"
        names = [name_of(first, "the first"), name_of(second, "the second")]
        scores = report.make_comparison(layers, names, input)
        if metrics:
            write_json(metrics, scores)
    return Comparison(
        difference=scores["difference"],
        p_value=scores["p_value"],
        scores=scores,
        reading=reading,
        notes=[f"Wrote {metrics}"] if metrics else [],
    )


def _check_data(*data: Gold | None) -> None:
    for path in filter(None, map(path_of, data)):
        list_files(path)


def _mention_texts(docs: Iterable[Doc]) -> set[str]:
    layers = (layer for doc in docs for layer in (doc.ents, *doc.spans.values()))
    return {words_of(span.text) for layer in layers for span in layer}


def _load(model: Pipeline, gpu_id: int) -> Language | None:
    """None for a file of predictions."""
    if isinstance(model, Language):
        return model
    return None if Path(model).is_file() else load_on(gpu_id, model)


def _run(
    model: Pipeline,
    nlp: Language | None,
    gold: list[Doc],
    source: str,
    raw: bool,
    encoding: str,
) -> list[systems.Layer]:
    if nlp is None:
        path = Path(str(model))
        return systems.read_predictions(path, gold, encoding=encoding, source=source)
    return systems.run_pipeline(nlp, gold, raw=raw, source=source)


def _check_folder(model: Pipeline, folder: Path | None) -> None:
    is_taken = folder and (folder.is_file() or any(folder.glob("*")))
    model_folder = model.path if isinstance(model, Language) else Path(model)
    if (
        folder
        and is_taken
        and not (model_folder and folder.resolve() == model_folder.resolve())
    ):
        raise InputError(
            f"{folder}: exists already. Name a new folder, or the pipeline's own."
        )


def _check_thresholds(nlp: Language | None, by_label: bool) -> None:
    if not (pipes := systems.thresholded_pipes(nlp).values() if nlp else ()):
        raise InputError(
            "--save-thresholds needs a pipeline with a component that has one."
        )
    if by_label and not all("label_thresholds" in pipe.cfg for pipe in pipes):
        raise InputError("--by-label: spaCy's own components have only one threshold.")


def _save(
    nlp: Language,
    scores: dict[str, Any],
    layers: list[systems.Layer],
    folder: Path,
    by_label: bool,
) -> None:
    pipes = systems.thresholded_pipes(nlp)
    swept = [(layer.key, scores["scores"][layer.name].get("sweep")) for layer in layers]
    if not any(sweep for _, sweep in swept):
        raise InputError("The pipeline predicted nothing, so no threshold was saved.")
    for key, sweep in swept:
        if sweep:
            pipes[key].cfg["threshold"] = sweep["best"]["threshold"]
            if "label_thresholds" in pipes[key].cfg:
                label_thresholds = (
                    sweep["best_by_label"]["thresholds"] if by_label else None
                )
                pipes[key].cfg["label_thresholds"] = label_thresholds or None
    with folder_written_whole(folder) as partial:
        if folder.exists():  # the pipeline's own, with any file that the user keeps there
            shutil.copytree(folder, partial, dirs_exist_ok=True)
        nlp.to_disk(partial)
