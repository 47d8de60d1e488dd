"""The command `cross-domain`."""

import json
from pathlib import Path
from typing import Annotated

from spacy.vocab import Vocab
from typer import Argument, Option

from ..corpus.docbin import read_gold
from ..errors import InputError
from ..evaluation.domain_matrix import add_baseline, legend, make_matrix, matrix_table
from ..evaluation.domain_runs import DomainRuns
from ..evaluation.domains import by_domain, cells
from ..evaluation.page import write_heat_map
from ..files.writing import write_json
from .app import GpuId

MATRIX = "matrix.json"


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
    if not config.is_file():
        raise InputError(f"{config}: no such config. `spacy-mdrnn init` writes one.")
    if folds == 1:
        raise InputError("--folds 1 would leave nothing to train on. Take 0, or 2 or more.")
    if baseline and not (baseline / MATRIX).is_file():
        raise InputError(f"{baseline}: holds no {MATRIX}. Run cross-domain into it first.")
    if not all("=" in setting for setting in set or ()):
        raise InputError("--set takes KEY=VALUE, such as training.max_steps=1000.")
    if output.exists() and not output.is_dir():
        raise InputError(f"{output}: is a file. Name a folder to write.")
    if baseline and baseline.resolve() == output.resolve():
        raise InputError(f"{output}: is the --baseline too. Name another output.")
    domains = by_domain(list(read_gold(data, Vocab())), pool or [], seed, str(data))
    print(
        "Documents: " + ", ".join(f"{name} {len(docs):,}" for name, docs in domains.items())
    )
    overrides = [part for setting in set or () for part in f"--{setting}".split("=", 1)]
    planned = list(cells(domains, list(dict.fromkeys(source or domains)), folds))
    results = DomainRuns(config, overrides, seed, output, gpu_id).results(planned, jobs)
    matrix = make_matrix(results, list(domains))
    if baseline:
        add_baseline(
            matrix, json.loads((baseline / MATRIX).read_text("utf-8")), baseline.name
        )
    write_json(output / MATRIX, matrix)
    write_heat_map(output / "matrix.html", matrix, f"{config.name} across domains")
    print("", matrix_table(matrix), legend(matrix), sep="\n")
    print(f"Wrote {output / MATRIX} and {output / 'matrix.html'}")
