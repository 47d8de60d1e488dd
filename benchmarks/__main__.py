"""The one runner. A benchmark yields rows of figures, and each is saved as it arrives."""

import inspect
import os

# Before numpy is imported, and inherited by the training runs.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from spacy_mdrnn.cli import make_app, run

from .calls import calls
from .chains import chains
from .defaults import defaults
from .domains import domains
from .dutch_base import dutch_base
from .few_labels import few_labels
from .from_base import from_base
from .german import german, german_base
from .hub_student import hub_student
from .literary import literary
from .markup import markup
from .new_label import new_label
from .papers import papers
from .pseudonyms import pseudonyms
from .results import RESULTS, RUNS, Figures, Results
from .scale import scale
from .speed import threads
from .web import web

BENCHMARKS: list[Callable[..., Figures]] = [
    defaults,
    from_base,
    dutch_base,
    few_labels,
    hub_student,
    new_label,
    scale,
    web,
    chains,
    pseudonyms,
    calls,
    markup,
    threads,
    literary,
    german,
    german_base,
    papers,
    domains,
]


_OPTIONS = {
    "data": "This folder holds the corpora.",
    "output": "This folder gets the models, the logs and the figures.",
    "seeds": "Train each of our models so many times.",
    "jobs": "Train so many models at a time.",
}


def saving(benchmark: Callable[..., Figures]) -> Callable[..., str]:
    @wraps(benchmark)
    def command(**arguments: Any) -> str:
        output, measured = arguments["output"], Results()
        for table, row in benchmark(**arguments):
            measured.add(table, row)
            saved = Results.read(output / RESULTS.name)
            saved.add(table, row)
            saved.write(output / RESULTS.name)
            (output / "tables.md").write_text(str(saved), encoding="utf-8")
        return str(measured)

    shared = [f"{name}: {text}" for name, text in _OPTIONS.items()]
    command.__doc__ = "\n\n".join([inspect.getdoc(benchmark) or "", *shared])
    return command


def record(*, output: Path = RUNS) -> None:
    """Commit measured figures to results.json, and make the docs' tables and picture from it.

    output: This folder was the output of the benchmarks.
    """
    from .picture import draw_picture  # It needs matplotlib.

    results = Results.read(RESULTS)
    for table, rows in Results.read(output / RESULTS.name).tables.items():
        for row in rows:
            results.add(table, row)
    results.write(RESULTS)
    for page, text in results.pages().items():
        page.write_text(text, encoding="utf-8")
    draw_picture(results)


if __name__ == "__main__":
    commands: list[Callable[..., Any]] = [*map(saving, BENCHMARKS), record]
    run(make_app("Measure the figures of the docs.", commands), "python -m benchmarks")
