"""The command `train`, and the options that other commands share with it."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import api
from .app import Encoding, GpuId

Data = Annotated[Path, Argument(help="Labelled data: .spacy files, or what convert reads.")]
Component = Annotated[
    str, Option(help="mention_detector, span_proposer, or auto: by whether mentions nest.")
]
Base = Annotated[
    str,
    Option(
        help="A pipeline to start from, none, or auto: en_mg_web for English, if installed."
    ),
]
Vectors = Annotated[
    str | None, Option(help="A pipeline with word vectors, in place of a base.")
]
Steps = Annotated[int | None, Option(min=1, help="[default: fitted to the corpus]")]
Lang = Annotated[str, Option(help="The language of the text.")]
Seed = Annotated[int, Option(help="Of the random numbers.")]


def train(
    data: Data,
    output: Annotated[Path, Argument(help="The folder for model-best and its report.")],
    dev: Annotated[
        Path | None, Option(help="Data to choose the model by. [default: split off]")
    ] = None,
    dev_share: Annotated[float, Option(help="The share of DATA that is split off.")] = 0.1,
    component: Component = "auto",
    base: Base = "auto",
    vectors: Vectors = None,
    steps: Steps = None,
    swapped_copies: Annotated[
        int | None,
        Option(help="Copies of flat data, with mentions swapped. [default: by its size]"),
    ] = None,
    threshold: Annotated[
        float | None, Option(help="The least score to keep. [default: tuned on dev]")
    ] = None,
    lang: Lang = "en",
    seed: Seed = 0,
    encoding: Encoding = "utf-8",
    gpu_id: GpuId = -1,
) -> None:
    """Train a pipeline on labelled data, in one step. Started again, it goes on."""
    print(api.train(**locals()))
