"""Runs the experiments of both papers, and writes each row as it finishes.

Started again, it keeps every finished row whose config and settings are unchanged.
"""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from statistics import mean
from typing import Any

from scripts.variables import Variable

from . import mgepn_rows, recurrent_rows
from .experiment import Experiment, scored_once
from .lab import Lab
from .recurrent_rows import TRAINED_VECTORS
from .results import RUNS, Figures, spread

ROWS = [*recurrent_rows.ROWS, *mgepn_rows.ROWS]
# Each column's key in a run's result, and its decimal places.
COLUMNS = {
    "dev F1": ("dev", 2),
    "test F1": ("test", 2),
    "published": ("published", 2),
    "F1 on all mentions": ("all_mentions", 2),
    "inner recall": ("inner", 2),
    "proposal P": ("proposal_p", 2),
    "proposal R": ("proposal_r", 2),
    "proposal F1": ("proposal_f", 2),
    "recall ceiling": ("ceiling", 2),
    "parameters": ("parameters", 0),
    "MB": ("megabytes", 0),
    "CPU minutes": ("cpu_minutes", 1),
    "words a second": ("words_per_second", 0),
}


def figures(lab: Lab, experiment: Experiment) -> tuple[str, dict[str, Any]]:
    """The means over the seeds, and for an F1 their standard deviation."""
    table, name = experiment.name.split("/")
    runs = lab.results(experiment)
    row: dict[str, Any] = {"row": f"`{name}`"}
    for title, (key, digits) in COLUMNS.items():
        if values := [run[key] for run in runs if key in run]:
            is_f1 = key in ("dev", "test")
            row[title] = (
                spread(values, digits) if is_f1 else round(mean(values), digits or None)
            )
    return table, row


def choose_rows(patterns: list[str]) -> list[Experiment]:
    if patterns == ["all"]:
        return [row for row in ROWS if not row.optional]
    chosen: dict[str, Experiment] = {}
    for pattern in patterns:
        matches = {row.name: row for row in ROWS if fnmatchcase(row.name, pattern)}
        if not matches:
            names = "\n  ".join(row.name for row in ROWS)
            raise SystemExit(f"No row matches {pattern!r}. The rows are:\n  {names}")
        chosen |= matches
    return list(chosen.values())


def papers(
    *,
    data: Path,
    rows: str = "all",
    vectors_en: str = "en_core_web_lg",
    vectors_nl: str = "nl_core_news_md",
    steps: str = "auto",
    seeds: int = 1,
    transformer: str = "FacebookAI/roberta-base",
    bfloat16: Variable = Variable.FALSE,
    jobs: int = 1,
    output: Path = RUNS,
) -> Figures:
    """Run the experiments of both papers.

    rows: Run the experiments that have these names or patterns, between commas.
    steps: Shorten every run to so many steps, for a trial.
    """
    lab = Lab(
        data=data,
        output=output.resolve(),
        vectors={"en": vectors_en, "nl": vectors_nl},
        overrides={} if steps == "auto" else scored_once(int(steps)),
        transformer={"paths.transformer": transformer, "system.bfloat16": bool(bfloat16)},
    )
    chosen = choose_rows(rows.split(","))
    runs = [replace(row, seed=seed) for seed in range(seeds) for row in chosen]
    unfinished = [row for row in runs if not lab.result(row)]
    for corpus in {row.corpus for row in unfinished}:
        lab.prepare_corpus(corpus)
    with ProcessPoolExecutor(jobs) as pool:
        try:
            needed = {row.vectors for row in unfinished}
            list(pool.map(lab.prepare_vectors, [v for v in TRAINED_VECTORS if v in needed]))
            started = [
                pool.submit(lab.run, row) if row in unfinished else None for row in runs
            ]
            for row, future in zip(runs, started, strict=True):
                if future:
                    future.result()
                yield figures(lab, row)
        finally:
            pool.shutdown(cancel_futures=True)
