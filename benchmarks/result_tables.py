"""The tables of docs/benchmarks.md, from the trained systems of one corpus."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import spacy
import speed
from corpora import ELSEWHERE
from curve import seconds_to_pass
from layouts import f1_a_sentence_a_line, same_when_wrapped
from measure import against_torch, f1, megabytes, scores
from peers import LOWER_CASE_NER
from spacy.language import Language
from tables import spread

from spacy_mdrnn import api
from spacy_mdrnn.spans.outputs import set_threshold

Rows = Iterator[list[str]]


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
class Results:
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
            errors = [
                m.on_test["calibration"]["error"] for m in models if name == self.ours
            ]
            yield [
                name,
                spread(f1(model.nlp, self.data / "dev.spacy") for model in models),
                spread(100 * model.on_test["f"] for model in models),
                f"{fmean(errors):.3f}" if errors else "",
                f"{fmean(model.cost('cpu_minutes') for model in models):.1f}",
                f"{max(model.cost('peak_gb') for model in models):.1f}",
            ]

    def raw_text(self) -> Rows:
        for name, models in self.systems.items():
            yield [
                name,
                spread(f1_a_sentence_a_line(model.nlp, self.test) for model in models),
                spread(f1(model.nlp, self.test, raw=True) for model in models),
                f"{same_when_wrapped(models[0].nlp, self.test):.1f}",
                f"{megabytes(models[0].folder / 'model-best'):.0f}",
            ]

    def nesting(self) -> Rows:
        for name, models in self.systems.items():
            if count := models[0].on_test["inner"]["gold"]:
                yield [
                    name,
                    f"{count:,}",
                    spread(100 * model.on_test["inner"]["r"] for model in models),
                    spread(100 * model.on_test["p"] for model in models),
                ]

    def elsewhere(self) -> Rows:
        for other in ELSEWHERE.get(self.corpus, ()):
            for name, models in self.systems.items():
                path = self.data / f"{other}.spacy"
                yield [name, other, spread(f1(model.nlp, path) for model in models)]

    def engine(self) -> Rows:
        same, gain = against_torch(self.systems[self.ours][0].nlp, self.test)
        yield [self.ours, f"{same:.2f}", f"{gain:+.2f}"]

    def speed(self) -> Rows:
        """With the model that from_base.py has trained, if it has."""
        pipelines = {name: models[0].nlp for name, models in self.systems.items()}
        pipelines.pop(LOWER_CASE_NER, None)
        if (from_base := self.runs / "from-base-0/model-best").exists():
            pipelines["from the base"] = spacy.load(from_base)
        for name, cells in speed.cells(pipelines, self.test).items():
            yield [name, *cells]

    def training(self) -> Rows:
        for name, models in list(self.systems.items())[1:]:
            ours, theirs = seconds_to_pass(self.runs / "timed", models[0].folder)
            passed = (
                ["not in those steps", ""]
                if ours is None
                else [f"{ours:.0f}", f"{ours / theirs:.2f}"]
            )
            yield [name, f"{theirs:.0f}", *passed]


class Table(NamedTuple):
    rows: Callable[[Results], Rows]
    columns: list[str]  # after the corpus and the system


TABLES = {
    "accuracy": Table(
        Results.accuracy,
        ["dev F1", "test F1", "calibration error", "CPU minutes", "peak GB"],
    ),
    "raw-text": Table(
        Results.raw_text,
        ["a sentence a line", "run together", "same when wrapped", "MB on disk"],
    ),
    "nesting": Table(
        Results.nesting, ["inner mentions", "recall of those", "precision of all"]
    ),
    "elsewhere": Table(Results.elsewhere, ["scored on", "F1"]),
    "engine": Table(Results.engine, ["% of spans as with torch", "F1 against torch"]),
    "speed": Table(Results.speed, speed.COLUMNS),
    "training": Table(
        Results.training, ["seconds to its best dev F1", "ours to pass that", "share"]
    ),
}
