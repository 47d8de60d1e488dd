"""The command `extend`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import api
from ..api.extending import EXTEND_STEPS
from .app import GpuId, ModelName


def extend(
    model: ModelName,
    train: Annotated[Path, Argument(help="Gold: .spacy files, or what convert reads.")],
    dev: Annotated[Path, Argument(help="The same, to choose model-best by.")],
    output: Annotated[Path, Argument(help="The folder for model-best and model-last.")],
    covers: Annotated[
        list[str] | None,
        Option(
            metavar="LABELS", help="All that was annotated, where the data does not say."
        ),
    ] = None,
    steps: Annotated[int, Option(min=1, help="Training steps.")] = EXTEND_STEPS,
    gpu_id: GpuId = -1,
) -> None:
    """Go on training a pipeline, on new data or new labels, and keep what it knows."""
    print(api.extend(**locals()))
