"""Runs the experiments of both papers, and writes each row as it finishes.

Started again, it keeps every finished row whose config and settings are unchanged.
"""

import os

# Before numpy is imported, and inherited by the training runs.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import replace
from fnmatch import fnmatchcase
from itertools import groupby
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import mgepn_rows
import recurrent_rows
from lab import Lab
from recurrent_rows import TRAINED_VECTORS
from rows import Row, scored_once
from tables import markdown

from spacy_mdrnn.files.writing import written_whole

ROWS = [*recurrent_rows.ROWS, *mgepn_rows.ROWS]
COLUMNS = {
    "dev F1": ("dev", ".2f"),
    "test F1": ("test", ".2f"),
    "published": ("published", ".2f"),
    "F1 on all mentions": ("all_mentions", ".2f"),
    "inner recall": ("inner", ".2f"),
    "proposal P": ("proposal_p", ".2f"),
    "proposal R": ("proposal_r", ".2f"),
    "recall ceiling": ("ceiling", ".2f"),
    "parameters": ("parameters", ",.0f"),
    "MB": ("megabytes", ",.0f"),
    "CPU minutes": ("cpu_minutes", ".1f"),
    "words a second": ("words_per_second", ",.0f"),
}


def write_tables(lab: Lab) -> str:
    done = [(row.name.split("/"), runs) for row in ROWS if (runs := lab.results(row))]
    text = ""
    for table, entries in groupby(done, key=lambda entry: entry[0][0]):
        group = {name: runs for (_, name), runs in entries}
        measured = {key for runs in group.values() for key in runs[0]}
        columns = {
            title: column for title, column in COLUMNS.items() if column[0] in measured
        }
        rows = [
            [name, str(len(runs)), *(_cell(runs, *column) for column in columns.values())]
            for name, runs in group.items()
        ]
        text += markdown([table, "seeds", *columns], rows) + "\n"
    with written_whole(lab.output / "tables.md") as partial:
        partial.write_text(text, encoding="utf-8")
    return text


def _cell(runs: list[dict[str, Any]], key: str, style: str) -> str:
    """The mean over the seeds, and for an F1 their standard deviation."""
    if not (values := [run[key] for run in runs if key in run]):
        return ""
    varies = len(values) > 1 and key in ("dev", "test")
    return format(mean(values), style) + (f" ± {stdev(values):.2f}" if varies else "")


def choose_rows(patterns: list[str]) -> list[Row]:
    if patterns == ["all"]:
        return [row for row in ROWS if not row.optional]
    chosen: dict[str, Row] = {}
    for pattern in patterns:
        matches = {row.name: row for row in ROWS if fnmatchcase(row.name, pattern)}
        if not matches:
            names = "\n  ".join(row.name for row in ROWS)
            raise SystemExit(f"No row matches {pattern!r}. The rows are:\n  {names}")
        chosen |= matches
    return list(chosen.values())


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--rows", default="all", help="names or patterns, between commas")
    parser.add_argument("--vectors-en", default="en_core_web_lg")
    parser.add_argument("--vectors-nl", default="nl_core_news_md")
    parser.add_argument("--steps", default="auto", help="shorten every run, for a trial")
    parser.add_argument("--seeds", type=int, default=1, help="runs of each row")
    parser.add_argument("--transformer", default="FacebookAI/roberta-base")
    parser.add_argument(
        "--bfloat16", type=str.lower, choices=["true", "false"], default="false"
    )
    parser.add_argument("--jobs", type=int, default=1, help="training runs at a time")
    parser.add_argument("--output", type=Path, required=True)
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    vectors = {"en": arguments.vectors_en, "nl": arguments.vectors_nl}
    overrides = {} if arguments.steps == "auto" else scored_once(int(arguments.steps))
    transformer = {
        "paths.transformer": arguments.transformer,
        "system.bfloat16": arguments.bfloat16 == "true",
    }
    lab = Lab(arguments.data, arguments.output.resolve(), vectors, overrides, transformer)
    chosen = choose_rows(arguments.rows.split(","))
    runs = [replace(row, seed=seed) for seed in range(arguments.seeds) for row in chosen]
    rows = [row for row in runs if not lab.result(row)]
    for corpus in {row.corpus for row in rows}:
        lab.prepare_corpus(corpus)
    with ProcessPoolExecutor(arguments.jobs) as pool:
        try:
            needed = {row.vectors for row in rows}
            list(pool.map(lab.prepare_vectors, [v for v in TRAINED_VECTORS if v in needed]))
            for finished in as_completed([pool.submit(lab.run, row) for row in rows]):
                finished.result()
                write_tables(lab)
        finally:
            pool.shutdown(cancel_futures=True)
    print(f"\n{write_tables(lab)}")


if __name__ == "__main__":
    main()
