"""The commands `evaluate` and `compare`."""

import shutil
from collections.abc import Iterable
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any, TextIO

from spacy.language import Language
from spacy.tokens import Doc
from typer import Argument, Option

from ..corpus.loading import load_on
from ..errors import InputError
from ..evaluation import report, systems, tables
from ..evaluation.breakdowns import words_of
from ..evaluation.page import write_report
from ..files.finding import list_files
from ..files.guard import guarded
from ..files.writing import folder_written_whole, write_json
from ..pipeline.tokenizer import blank
from .app import Encoding, GpuId, flag, report_stream
from .gold import read_any_gold

System = Annotated[
    str, Argument(help="A pipeline's folder or name, or a file of predictions.")
]
Data = Annotated[
    Path, Argument(help="A .spacy file or a folder of them, or what convert reads.")
]
Raw = Annotated[
    bool, flag("--raw", "Use the pipeline's tokens and sentences, not the corpus's.")
]
Json = Annotated[Path | None, Option(help="Also write the scores as JSON.")]
Lang = Annotated[
    str, Option(help="The tokenizer for gold that has no tokens, if no pipeline gives one.")
]


def evaluate(
    model: System,
    data: Data,
    raw: Raw = False,
    output: Json = None,
    encoding: Encoding = "utf-8",
    html: Annotated[
        Path | None, Option(help="Also write a page with plots and the errors.")
    ] = None,
    train: Annotated[
        Path | None, Option(help="The training set, to tell seen mentions from unseen.")
    ] = None,
    sweep: Annotated[bool, flag("--sweep", "Score other thresholds too.")] = False,
    save_thresholds: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="Save the pipeline with the best threshold, in a new folder or its own.",
        ),
    ] = None,
    by_label: Annotated[
        bool, flag("--by-label", "With --save-thresholds: each label's own too.")
    ] = False,
    lang: Lang = "en",
    gpu_id: GpuId = -1,
) -> None:
    """Score a pipeline or its predictions, and show where it fails."""
    if by_label and save_thresholds is None:
        raise InputError("--by-label says what --save-thresholds saves. Pass that too.")
    _check_data(data, train)
    _check_folder(model, save_thresholds)
    reports = report_stream(output, html)
    with guarded(inputs=[model, data, train], files=[output, html]):
        with redirect_stdout(reports):
            nlp = _load(model, gpu_id)
            if save_thresholds:
                _check_thresholds(nlp, by_label)
            reader = nlp or blank(lang)
            gold = list(read_any_gold(data, reader, encoding))
            seen = _mention_texts(read_any_gold(train, reader, encoding)) if train else None
            layers = _run(model, nlp, gold, data, raw, encoding)
        input = report.input_of(gold, raw) if nlp else "predictions"
        scores = report.make_report(layers, input, len(gold), seen)
        if sweep or html or save_thresholds:
            loose = (
                report.sweepable(nlp, gold, raw=raw, source=str(data)) if nlp else layers
            )
            report.add_sweeps(scores, loose)
        print(tables.render(scores), file=reports)
        if sweep and not any("sweep" in section for section in scores["scores"].values()):
            print(
                "\nNothing to sweep: it has no threshold, or no scored prediction.",
                file=reports,
            )
        _write(scores, output, reports)
        if html is not None:
            write_report(html, scores, layers, f"{model} on {data}")
            print(f"\nWrote {html}", file=reports)
        if nlp and save_thresholds:
            _save(nlp, scores, layers, save_thresholds, by_label)
            print(
                f"\nSaved the pipeline with its best thresholds to {save_thresholds}",
                file=reports,
            )


def compare(
    first: System,
    second: System,
    data: Data,
    raw: Raw = False,
    output: Json = None,
    encoding: Encoding = "utf-8",
    lang: Lang = "en",
    gpu_id: GpuId = -1,
) -> None:
    """Score two pipelines or predictions on the same data, and test the difference."""
    _check_data(data)
    reports = report_stream(output)
    with guarded(inputs=[first, second, data], files=[output]):
        with redirect_stdout(reports):
            loaded = [(name, _load(name, gpu_id)) for name in (first, second)]
            reader = loaded[0][1] or loaded[1][1]
            gold = list(read_any_gold(data, reader or blank(lang), encoding))
            layers = [_run(name, nlp, gold, data, raw, encoding) for name, nlp in loaded]
        input = report.input_of(gold, raw) if reader else "predictions"
        comparison = report.make_comparison(layers, [first, second], input)
        print(tables.render_comparison(comparison), file=reports)
        _write(comparison, output, reports)


def _check_data(*paths: Path | None) -> None:
    for path in filter(None, paths):
        list_files(path)


def _mention_texts(docs: Iterable[Doc]) -> set[str]:
    layers = (layer for doc in docs for layer in (doc.ents, *doc.spans.values()))
    return {words_of(span.text) for layer in layers for span in layer}


def _load(model: str, gpu_id: int) -> Language | None:
    return None if Path(model).is_file() else load_on(gpu_id, model)


def _run(
    name: str, nlp: Language | None, gold: list[Doc], data: Path, raw: bool, encoding: str
) -> list[systems.Layer]:
    if nlp is None:
        return systems.read_predictions(
            Path(name), gold, encoding=encoding, source=str(data)
        )
    return systems.run_pipeline(nlp, gold, raw=raw, source=str(data))


def _write(scores: dict[str, Any], output: Path | None, reports: TextIO) -> None:
    if output is not None:
        write_json(output, scores)
        print(f"\nWrote {output}", file=reports)


def _check_folder(model: str, folder: Path | None) -> None:
    is_taken = folder and (folder.is_file() or any(folder.glob("*")))
    if folder and is_taken and folder.resolve() != Path(model).resolve():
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
                own = sweep["best_by_label"]["thresholds"] if by_label else None
                pipes[key].cfg["label_thresholds"] = own or None
    with folder_written_whole(folder) as partial:
        if folder.exists():  # the pipeline's own, with any file that the user keeps there
            shutil.copytree(folder, partial, dirs_exist_ok=True)
        nlp.to_disk(partial)
