"""`cross_domain`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..evaluation.domain_matrix import legend, matrix_table
from ..evaluation.tables import Table
from ..files.paths import path_of
from ..training.cross_domain import MATRIX, PAGE, CrossDomain, cross_domain_matrix
from ..training.plan import RunOptions
from .arguments import (
    Count,
    FilePath,
    Gold,
    Overrides,
    Several,
    command,
    overrides,
    several,
)
from .results import Result


@dataclass(frozen=True, kw_only=True, repr=False)
class DomainScores(Result):
    path: Path  # the folder
    matrix: dict[str, Any]  # as in its matrix.json

    def parts(self) -> list[str | Table]:
        files = f"Wrote {self.path / MATRIX} and {self.path / PAGE}"
        return [matrix_table(self.matrix), f"{legend(self.matrix)}\n{files}"]


@command
def cross_domain(
    config: FilePath,
    data: Gold,
    output: FilePath,
    *,
    source: Several = None,
    pool: Several = None,
    folds: int = 5,
    baseline: FilePath | None = None,
    set: Overrides = None,
    jobs: Count = 1,
    seed: int = 0,
    encoding: str = "utf-8",
    gpu_id: int = -1,
) -> DomainScores:
    """Train on each domain and score on every other, as a table and a heat map.

    config: The config is any that `spacy train` takes.
    data: The gold is what `convert` reads, and its documents have a domain.
    output: This folder gets the results. A stopped run goes on from it.
    source: Train only on this domain. By default each is trained on.
    pool: Join domains into one, as in spoken=vlog,podcast.
    folds: Cross-validate inside a source domain in so many folds. At 0 that is left out.
    baseline: Test each gain over the output of another run.
    set: Override the config, as in paths.vectors=en_core_web_lg.
    jobs: Train so many models at a time.
    """
    config, output, earlier = Path(config), Path(output), path_of(baseline)
    matrix = cross_domain_matrix(
        config,
        {"system.seed": seed} | overrides(set),
        data,
        output,
        CrossDomain(
            sources=several(source),
            pools=several(pool),
            folds=folds,
            baseline=earlier,
            processes=jobs,
        ),
        RunOptions(seed=seed, encoding=encoding, gpu_id=gpu_id),
    )
    return DomainScores(path=output, matrix=matrix)
