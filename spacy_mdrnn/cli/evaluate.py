"""The commands `evaluate` and `compare`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import api
from .app import Encoding, GpuId, flag, report_stream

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
    errors: Annotated[Path | None, Option(help="Also write each error, as JSONL.")] = None,
) -> None:
    """Score a pipeline or its predictions, and show where it fails."""
    print(api.evaluate(**locals()), file=report_stream(output, html, errors))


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
    print(api.compare(**locals()), file=report_stream(output))
