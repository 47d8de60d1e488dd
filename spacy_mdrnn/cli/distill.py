"""The command `distill`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .. import api
from ..errors import InputError
from .app import Encoding, GpuId, ModelName, TextKey, Truth, flag


def distill(
    teacher: ModelName,
    text: Annotated[Path, Argument(help="Plain text: whatever predict reads.")],
    paths: Annotated[
        list[Path],
        Argument(
            metavar="[TRAIN DEV] OUTPUT",
            help="Any gold to learn from and to choose model-best by, and then the folder "
            "for the labels and the students.",
        ),
    ],
    config: Annotated[
        str, Option(help="The student's config: a shipped one's name, or a file.")
    ] = "span_proposer",
    test: Annotated[
        list[Path] | None, Option(help="More gold whose documents must stay out.")
    ] = None,
    words: Annotated[
        int | None, Option(min=1, help="Label a sample of this size. [default: all]")
    ] = None,
    seed: Annotated[int, Option(help="Of that sample.")] = 0,
    sure: Annotated[
        float, Option(min=0, max=1, help="The least score of a span to learn.")
    ] = 0.5,
    unsure: Annotated[
        float, Option(min=0, max=1, help="From this score to --sure, a span is unknown.")
    ] = 0.2,
    rename: Annotated[
        list[str] | None,
        Option(metavar="PATTERN=NAME", help="Give the teacher's labels the gold's names."),
    ] = None,
    gold_share: Annotated[
        float, Option(min=0, max=0.99, help="The least share of gold in training.")
    ] = 0.2,
    vectors: Annotated[
        str | None, Option(help="A pipeline with word vectors, for the student.")
    ] = None,
    lang: Annotated[str | None, Option(help="[default: the config's]")] = None,
    steps: Annotated[int | None, Option(min=1, help="[default: the config's]")] = None,
    encoding: Encoding = "utf-8",
    text_key: TextKey = "text",
    n_process: Annotated[int, Option(min=1, help="Processes that label.")] = 1,
    bfloat16: Annotated[
        Truth, Option(help="Run the teacher's transformer in bfloat16.")
    ] = Truth.FALSE,
    gpu_id: GpuId = -1,
    restart: Annotated[
        bool, flag("--restart", "Discard the labels of an earlier run.")
    ] = False,
    base: Annotated[
        str | None, Option(help="A pipeline for the student to start from.")
    ] = None,
) -> None:
    """Let a teacher label plain text, and train a fast student on that and on any gold."""
    options: dict[str, Any] = {**locals(), "bfloat16": bfloat16 == Truth.TRUE}
    if len(paths) not in (1, 3):
        raise InputError("After the text, name TRAIN DEV OUTPUT, or OUTPUT alone.")
    positional = options.pop("teacher"), options.pop("text"), *options.pop("paths")
    print(api.distill(*positional, **options))
