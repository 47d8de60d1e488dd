"""`cross_domain`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.vocab import Vocab

from ..corpus.docbin import read_gold
from ..errors import InputError
from ..evaluation.domain_matrix import add_baseline, legend, make_matrix, matrix_table
from ..evaluation.domain_runs import DomainRuns
from ..evaluation.domains import by_domain, cells
from ..evaluation.page import write_heat_map
from ..evaluation.tables import Table
from ..files.guard import check_writable
from ..files.writing import write_json
from . import inputs
from .inputs import FilePath, Gold, Several, several
from .results import Result

MATRIX = "matrix.json"


@dataclass(frozen=True, kw_only=True, repr=False)
class DomainScores(Result):
    path: Path  # the folder
    matrix: dict[str, Any]  # as in its matrix.json

    def parts(self) -> list[str | Table]:
        files = f"Wrote {self.path / MATRIX} and {self.path / 'matrix.html'}"
        return [matrix_table(self.matrix), f"{legend(self.matrix)}\n{files}"]


def cross_domain(
    config: FilePath,
    data: Gold,
    output: FilePath,
    *,
    source: Several = None,
    pool: Several = None,
    folds: int = 5,
    baseline: FilePath | None = None,
    set: Several | Mapping[str, Any] = None,
    jobs: int = 1,
    seed: int = 0,
    gpu_id: int = -1,
) -> DomainScores:
    """Train on each domain, and score on every other.

    config: Any config that `spacy train` takes.
    data: Gold whose documents have a domain.
    output: The folder for the results, from which a stopped run goes on.
    source: The only domains to train on. None trains on each.
    pool: Rules such as "spoken=vlog,podcast", which join domains.
    folds: Of the cross-validation inside a source domain. 0 leaves it out.
    baseline: The output of another run, over which each gain is tested.
    set: Overrides of the config, such as "paths.vectors=en_core_web_lg".
    jobs: The training runs at a time.
    seed: Of the random numbers.
    gpu_id: The GPU to use, or -1 for the CPU.
    """
    config, output, earlier = Path(config), Path(output), inputs.path_of(baseline)
    if isinstance(set, Mapping):
        set = [f"{k}={v if isinstance(v, str) else json.dumps(v)}" for k, v in set.items()]
    inputs.check_least(1, jobs=jobs)
    if not config.is_file():
        raise InputError(f"{config}: no such config. `spacy-mdrnn init` writes one.")
    if folds == 1 or folds < 0:
        raise InputError(
            f"--folds {folds} would leave nothing to train on. Take 0, or 2 or more."
        )
    if earlier and not (earlier / MATRIX).is_file():
        raise InputError(f"{earlier}: holds no {MATRIX}. Run cross-domain into it first.")
    if not all("=" in setting for setting in several(set)):
        raise InputError("--set takes KEY=VALUE, such as training.max_steps=1000.")
    check_writable(output, is_folder=True)
    if earlier and earlier.resolve() == output.resolve():
        raise InputError(f"{output}: is the --baseline too. Name another output.")
    with inputs.converted_gold(data, "en") as path:
        docs = list(read_gold(path, Vocab()))
    domains = by_domain(docs, several(pool), seed, inputs.name_of(data, "the data"))
    sizes = ", ".join(f"{name} {len(members):,}" for name, members in domains.items())
    inputs.say([f"Documents: {sizes}"])
    overrides = [part for setting in several(set) for part in f"--{setting}".split("=", 1)]
    planned = list(cells(domains, list(dict.fromkeys(several(source) or domains)), folds))
    results = DomainRuns(config, overrides, seed, output, gpu_id).results(planned, jobs)
    matrix = make_matrix(results, list(domains))
    if earlier:
        add_baseline(
            matrix, json.loads((earlier / MATRIX).read_text("utf-8")), earlier.name
        )
    write_json(output / MATRIX, matrix)
    write_heat_map(output / "matrix.html", matrix, f"{config.name} across domains")
    return DomainScores(path=output, matrix=matrix)
