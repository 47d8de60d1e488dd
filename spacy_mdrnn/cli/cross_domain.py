"""The command `cross-domain`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import api
from .app import GpuId


def cross_domain(
    config: Annotated[Path, Argument(help="Any config that spacy train takes.")],
    data: Annotated[
        Path,
        Argument(help="A .spacy file or a folder of them, whose documents have domains."),
    ],
    output: Annotated[
        Path, Argument(help="The folder for the results, and to resume from.")
    ],
    source: Annotated[
        list[str] | None, Option(help="Train on this domain only. [default: on each]")
    ] = None,
    pool: Annotated[
        list[str] | None, Option(metavar="NAME=A,B", help="Join domains into one.")
    ] = None,
    folds: Annotated[
        int, Option(min=0, help="Of cross-validation in the source. 0 leaves it out.")
    ] = 5,
    baseline: Annotated[
        Path | None, Option(help="The output of another run, to test the gains over.")
    ] = None,
    set: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="Override the config, as in paths.vectors=NAME."),
    ] = None,
    jobs: Annotated[int, Option(min=1, help="Training runs at a time.")] = 1,
    seed: Annotated[int, Option(help="For the folds and for training.")] = 0,
    gpu_id: GpuId = -1,
) -> None:
    """Train on each domain and score on every other, as a table and a heat map."""
    print(api.cross_domain(**locals()))
