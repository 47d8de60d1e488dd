"""The command `pretrain`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from .. import api
from .app import Encoding, GpuId, TextKey, Truth


def pretrain(
    text: Annotated[Path, Argument(help="Plain text: whatever predict reads.")],
    output: Annotated[Path, Argument(help="The folder for the base and its lessons.")],
    teacher: Annotated[
        str,
        Option(help="A Hugging Face encoder, or a pipeline from one of the _trf configs."),
    ],
    lang: Annotated[str, Option(help="The language of the text.")] = "en",
    vectors: Annotated[
        str | None, Option(help="A pipeline with word vectors, which the base will carry.")
    ] = None,
    words: Annotated[
        int | None, Option(min=1, help="Learn from a sample of this size. [default: all]")
    ] = None,
    epochs: Annotated[int, Option(min=1, help="How often the student sees it.")] = 6,
    hidden_width: Annotated[
        int, Option(min=1, help="The units of each LSTM in the base.")
    ] = 160,
    depth: Annotated[int, Option(min=1, help="The number of its LSTM layers.")] = 2,
    held_out: Annotated[
        list[Path] | None, Option(help="Dev or test gold, whose documents must stay out.")
    ] = None,
    license: Annotated[str, Option(help="The base's licence, for its meta.json.")] = "",
    seed: Annotated[int, Option(help="Of the sample and the student.")] = 0,
    encoding: Encoding = "utf-8",
    text_key: TextKey = "text",
    n_process: Annotated[int, Option(min=1, help="Processes that run the teacher.")] = 1,
    bfloat16: Annotated[
        Truth, Option(help="Compute in bfloat16, where the processor has it.")
    ] = Truth.FALSE,
    gpu_id: GpuId = -1,
) -> None:
    """Make a base for --paths.base: a fast network that imitates a transformer."""
    options: dict[str, Any] = {**locals(), "bfloat16": bfloat16 == Truth.TRUE}
    print(api.pretrain(**options))
