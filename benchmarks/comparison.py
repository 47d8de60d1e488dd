"""The tables of docs/benchmarks.md, from the trained systems of one corpus."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

import spacy
from spacy.language import Language

from spacy_mdrnn import api
from spacy_mdrnn.annotations.outputs import set_threshold

from . import speed
from .corpora import ELSEWHERE, TITLES
from .layouts import f1_in_lines, same_when_wrapped
from .measure import against_torch, f1, megabytes, scores
from .peers import LOWER_CASE_NER, PIPELINES
from .results import Row, spread

Rows = Iterator[Row]


@dataclass(frozen=True)
class Model:
    folder: Path
    data: Path

    @cached_property
    def nlp(self) -> Language:
        nlp = spacy.load(self.folder / "model-best")
        if "spancat" in nlp.pipe_names:
            swept = api.evaluate(nlp, self.data / "dev.spacy", sweep=True)
            best = swept.scores["scores"]["spans_mg"]["sweep"]["best"]
            set_threshold(nlp.get_pipe("spancat"), best["threshold"])
            print(f"{self.folder}: spancat's threshold is {best['threshold']}", flush=True)
        return nlp

    @cached_property
    def on_test(self) -> dict[str, Any]:
        return scores(self.nlp, self.data / "test.spacy")

    def cost(self, name: str) -> float:
        return json.loads((self.folder / "cost.json").read_text())[name]


@dataclass(frozen=True)
class Comparison:
    corpus: str
    data: Path
    runs: Path
    systems: dict[str, list[Model]]  # each with a model for each seed. Ours comes first.

    @property
    def test(self) -> Path:
        return self.data / "test.spacy"

    @property
    def ours(self) -> str:
        return next(iter(self.systems))

    def accuracy(self) -> Rows:
        for name, models in self.systems.items():
            row = {
                "system": title(name),
                "dev F1": spread(f1(m.nlp, self.data / "dev.spacy") for m in models),
                "test F1": spread(100 * m.on_test["f"] for m in models),
                "CPU minutes": round(fmean(m.cost("cpu_minutes") for m in models), 1),
                "peak GB": round(max(m.cost("peak_gb") for m in models), 1),
            }
            if name not in PIPELINES:
                errors = (m.on_test["calibration"]["error"] for m in models)
                row["calibration error"] = round(fmean(errors), 3)
            yield row

    def raw_text(self) -> Rows:
        for name, models in self.systems.items():
            yield {
                "system": title(name),
                "a sentence a line": spread(f1_in_lines(m.nlp, self.test) for m in models),
                "run together": spread(f1(m.nlp, self.test, raw=True) for m in models),
                "% of spans the same when wrapped": round(
                    same_when_wrapped(models[0].nlp, self.test), 1
                ),
                "MB on disk": round(megabytes(models[0].folder / "model-best")),
            }

    def nesting(self) -> Rows:
        for name, models in self.systems.items():
            if figures := nesting_figures(models):
                yield {"system": title(name), **figures}

    def elsewhere(self) -> Rows:
        for other in ELSEWHERE.get(self.corpus, ()):
            for name, models in self.systems.items():
                scored = spread(f1(m.nlp, self.data / f"{other}.spacy") for m in models)
                yield {"scored on": TITLES[other], "system": title(name), "F1": scored}

    def engine(self) -> Rows:
        same, gain = against_torch(self.systems[self.ours][0].nlp, self.test)
        yield {
            "% of spans that are the same": round(same, 2),
            "F1 against torch": round(gain, 2),
        }

    def speed(self) -> Rows:
        """Time the systems, with the model of the benchmark `from-base`, if that has run."""
        pipelines = {title(name): models[0].nlp for name, models in self.systems.items()}
        pipelines.pop(title(LOWER_CASE_NER), None)
        if (from_base := self.runs / "from-base-0/model-best").exists():
            pipelines[f"`{self.ours}` from the base"] = spacy.load(from_base)
        yield from speed.rows(pipelines, self.test)


def nesting_figures(models: list[Model]) -> Row:
    """Gives the figures of the inner mentions, or None for a flat corpus."""
    if not (count := models[0].on_test["inner"]["gold"]):
        return {}
    return {
        "inner mentions in the test set": count,
        "recall of those": spread(100 * m.on_test["inner"]["r"] for m in models),
        "precision of all": spread(100 * m.on_test["p"] for m in models),
    }


def title(system: str) -> str:
    titles = {
        "span_finder": "`span_finder` + `spancat`",
        LOWER_CASE_NER: "`ner` with the lower-case augmenter",
    }
    return titles.get(system, f"`{system}`")


TABLES: dict[str, Callable[[Comparison], Rows]] = {
    "accuracy": Comparison.accuracy,
    "raw-text": Comparison.raw_text,
    "nesting": Comparison.nesting,
    "elsewhere": Comparison.elsewhere,
    "engine": Comparison.engine,
    "speed": Comparison.speed,
}
