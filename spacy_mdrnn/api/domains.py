"""`cross_domain`."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.util import load_config

from ..corpus.loader import load_gold
from ..errors import InputError
from ..evaluation.domain_matrix import add_baseline, legend, make_matrix, matrix_table
from ..evaluation.domains import by_domain, cells
from ..evaluation.page import write_heat_map
from ..evaluation.tables import Table
from ..files.guard import check_writable
from ..files.jobs import output_job
from ..files.writing import write_json
from ..progress import logger
from ..text.tokenizer import blank
from ..training.cross_domain import DomainRuns
from .arguments import (
    FilePath,
    Gold,
    Overrides,
    Several,
    check_least,
    command,
    name_of,
    path_of,
    several,
)
from .results import Result

MATRIX, _PAGE = "matrix.json", "matrix.html"


@dataclass(frozen=True, kw_only=True, repr=False)
class DomainScores(Result):
    path: Path  # the folder
    matrix: dict[str, Any]  # as in its matrix.json

    def parts(self) -> list[str | Table]:
        files = f"Wrote {self.path / MATRIX} and {self.path / _PAGE}"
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
    jobs: int = 1,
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
    check_least(1, jobs=jobs)
    if not config.is_file():
        raise InputError(f"{config}: no such config. `spacy-mdrnn init` writes one.")
    if folds == 1 or folds < 0:
        raise InputError(
            f"--folds {folds} would leave nothing to train on. Take 0, or 2 or more."
        )
    if earlier and not (earlier / MATRIX).is_file():
        raise InputError(f"{earlier}: holds no {MATRIX}. Run cross-domain into it first.")
    check_writable(output, is_folder=True)
    if earlier and earlier.resolve() == output.resolve():
        raise InputError(f"{output}: is the --baseline too. Name another output.")
    settings = load_config(
        config, {"system.seed": seed} | _overrides(set), interpolate=False
    )
    with output_job(output, [data, config], [_PAGE, MATRIX], [], restart=False) as job:
        nlp = blank(settings["nlp"]["lang"])
        docs = load_gold(data, nlp, encoding, [output])
        domains = by_domain(docs, several(pool), seed, name_of(data, "the data"))
        sizes = ", ".join(f"{name} {len(members):,}" for name, members in domains.items())
        logger.info(f"Documents: {sizes}")
        planned = list(
            cells(domains, list(dict.fromkeys(several(source) or domains)), folds, seed)
        )
        job.begin({})  # Each cell's work is named for its own settings.
        matrix = make_matrix(
            DomainRuns(settings, gpu_id).results(planned, job, jobs), list(domains)
        )
        if earlier:
            add_baseline(
                matrix, json.loads((earlier / MATRIX).read_text("utf-8")), earlier.name
            )
        write_json(job.result / MATRIX, matrix)
        write_heat_map(job.result / _PAGE, matrix, f"{config.name} across domains")
        job.publish()
    return DomainScores(path=output, matrix=matrix)


def _overrides(given: Overrides) -> dict[str, Any]:
    """As in `spacy train`, a value is JSON if it can be, and else a string."""
    if isinstance(given, Mapping):
        return {k: str(v) if isinstance(v, Path) else v for k, v in given.items()}
    overrides = {}
    for setting in several(given):
        key, equals, overrides[key] = setting.partition("=")
        if not equals:
            raise InputError("--set takes KEY=VALUE, such as training.max_steps=1000.")
        with suppress(ValueError):
            overrides[key] = json.loads(overrides[key])
    return overrides
