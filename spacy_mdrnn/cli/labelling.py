"""The commands `bootstrap`, `select` and `audit`."""

from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import api
from ..labelling.tasks import Tool
from .app import Encoding, GpuId, ModelName, TextKey, report_stream
from .train import Base, Component, Data, Lang, Seed, Steps, Vectors

Text = Annotated[Path, Argument(help="Plain text: whatever predict reads.")]


def bootstrap(
    source: Annotated[
        str,
        Argument(help="entity_ruler patterns, a list of terms with labels, or a pipeline."),
    ],
    text: Text,
    output: Annotated[Path, Argument(help="The folder for model-best and the new terms.")],
    label: Annotated[str | None, Option(help="For the terms that have none.")] = None,
    base: Base = "auto",
    vectors: Vectors = None,
    words: Annotated[
        int, Option(min=1, help="Of a longer text, take a sample of this size.")
    ] = 500_000,
    steps: Steps = None,
    lang: Lang = "en",
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    text_key: TextKey = "text",
    gpu_id: GpuId = -1,
) -> None:
    """Train with no gold, and find the terms that the source lacks."""
    print(api.bootstrap(**locals()))


def select(
    model: ModelName,
    text: Text,
    output: Annotated[Path, Argument(help="The file of tasks to write.")],
    count: Annotated[
        int | None, Option(min=1, help="The most passages. [default: 100, without --words]")
    ] = None,
    words: Annotated[int | None, Option(min=1, help="Stop after so many tokens.")] = None,
    labelled: Annotated[
        list[Path] | None, Option(help="Data that is labelled already, and stays out.")
    ] = None,
    format: Annotated[
        Tool | None, Option(help="[default: prodigy for .jsonl, else label-studio]")
    ] = None,
    encoding: Encoding = "utf-8",
    text_key: TextKey = "text",
    gpu_id: GpuId = -1,
) -> None:
    """Pick the passages that are most worth labelling next, with suggestions."""
    print(api.select(**locals()), file=report_stream(output))


def audit(
    data: Data,
    output: Annotated[Path | None, Option(help="Also write all rows, as JSONL.")] = None,
    folds: Annotated[int, Option(min=2, help="The number of models to train.")] = 3,
    component: Component = "auto",
    base: Base = "auto",
    vectors: Vectors = None,
    steps: Steps = None,
    lang: Lang = "en",
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    gpu_id: GpuId = -1,
) -> None:
    """Rank the likely mistakes in the gold."""
    with redirect_stdout(report_stream(output)):
        print(api.audit(**locals()))
