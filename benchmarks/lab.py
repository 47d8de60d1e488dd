"""Prepares, trains and measures one row of the papers' experiments."""

import json
import re
import shutil
from dataclasses import dataclass, replace
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import spacy
from thinc.api import Config

from scripts.corpora import CORPORA
from scripts.project import convert
from scripts.variables import Variable
from spacy_mdrnn.api import nest
from spacy_mdrnn.api import vectors as make_vectors
from spacy_mdrnn.corpus.splitting import SPLITS
from spacy_mdrnn.files.writing import write_json
from spacy_mdrnn.training.vectors.train import Method

from .experiment import Experiment
from .measure import count_parameters, megabytes, scores, words_per_second
from .train import CONFIGS, spacy_train

VECTOR_EPOCHS = 3
TIMED_DOCS = 40  # with a transformer; any other model is timed on all of dev


@dataclass(frozen=True)
class Lab:
    data: Path
    output: Path
    vectors: dict[str, str]  # by language
    overrides: dict[str, Any]  # for every row
    transformer: dict[str, Any]  # overrides for the rows that have one

    def corpus(self, name: str) -> Path:
        return self.output / "corpora" / name

    def folder(self, row: Experiment) -> Path:
        return self.output / (f"{row.name}.seed-{row.seed}" if row.seed else row.name)

    def vector_path(self, name: str) -> str:
        return self.vectors.get(name) or str(self.output / "vectors" / name)

    def prepare_corpus(self, name: str) -> None:
        corpus, _, variant = name.partition("-")
        folder = self.corpus(name)
        convert(corpus, self.data, folder, heads=Variable.of(variant == "heads"))
        if variant == "nested":
            for split in SPLITS:
                path, nested = folder / f"{split}.spacy", folder / "nested.spacy"
                nest(path, nested, train=folder / "train.spacy", other_labels=True)
                nested.replace(path)

    def prepare_vectors(self, method: str) -> None:
        if not (folder := Path(self.vector_path(method))).exists():
            make_vectors(
                self.data / "novels", folder, method=Method(method), epochs=VECTOR_EPOCHS
            )

    def settings(self, row: Experiment) -> dict[str, Any]:
        """Gives all that decides a row's result, as overrides of its config."""
        return {
            "nlp.lang": CORPORA[row.corpus.partition("-")[0]].lang,
            "system.seed": row.seed,
            "paths.vectors": row.vectors and self.vector_path(row.vectors),
            **(self.transformer if _has_transformer(row) else {}),
            **row.overrides,
            **self.overrides,
        }

    def recipe(self, row: Experiment) -> str:
        path = CONFIGS / f"{row.config}.cfg"
        return Config().from_disk(path, overrides=self.settings(row)).to_str()

    def result(self, row: Experiment) -> dict[str, Any] | None:
        path = self.folder(row) / "row.json"
        result = json.loads(path.read_text("utf-8")) if path.exists() else {}
        return result if result.get("recipe") == self.recipe(row) else None

    def results(self, row: Experiment) -> list[dict[str, Any]]:
        """Gives the results of seed 0, 1 and so on, as far as they have been run."""
        found = (self.result(replace(row, seed=seed)) for seed in count())
        return [result for result in takewhile(bool, found) if result]

    def run(self, row: Experiment) -> None:
        folder, corpus = self.folder(row), self.corpus(row.corpus)
        config, recipe = CONFIGS / f"{row.config}.cfg", self.recipe(row)
        options = self.settings(row)
        if row.config == "mgepn":
            options["training.before_update.folder"] = str(self.output / "cache")
        result: dict[str, Any] = spacy_train(config, corpus, folder, options)
        result |= {"format_version": 1, "recipe": recipe, **_measure(row, folder, corpus)}
        write_json(folder / "row.json", result)
        # Each copy holds all the word vectors. Only the models with a test score stay.
        for name in ["model-last"] if row.test else ["model-last", "model-best"]:
            shutil.rmtree(folder / name)


def _has_transformer(row: Experiment) -> bool:
    config = Config().from_disk(CONFIGS / f"{row.config}.cfg", interpolate=False)
    return "transformer" in config["paths"]


def _measure(row: Experiment, folder: Path, corpus: Path) -> dict[str, Any]:
    nlp = spacy.load(folder / "model-best")
    performance = nlp.meta["performance"]
    limit = TIMED_DOCS if _has_transformer(row) else 0
    speeds = words_per_second({"": nlp}, corpus / "dev.spacy", [512], limit)
    return {
        "dev": 100 * performance["ents_f" if "ents_f" in performance else "spans_mg_f"],
        **(_test_scores(scores(nlp, corpus / "test.spacy")) if row.test else {}),
        **({"published": row.published} if row.published else {}),
        "parameters": count_parameters(nlp),
        "megabytes": megabytes(folder / "model-best"),
        "words_per_second": float(f"{speeds['']:.3g}"),
        "curve": _curve(folder / "train.log"),
    }


def _test_scores(section: dict[str, Any]) -> dict[str, float]:
    shares = {"test": section["f"]}
    if section["inner"]["gold"]:
        shares["inner"] = section["inner"]["r"]
        shares["all_mentions"] = section.get("all_mentions", section)["f"]
    if proposals := section.get("proposals"):
        shares |= {f"proposal_{name}": proposals[name] for name in "prf"}
        shares["ceiling"] = proposals["ceiling"]["r"]
    return {name: 100 * share for name, share in shares.items()}


def _curve(log: Path) -> dict[str, float]:
    """Dev F1 by step, from the rows of spaCy's table: epoch, step, loss, F1."""
    rows = re.findall(r"^ *\d+ +(\d+) +[\d.]+ +([\d.]+) ", log.read_text("utf-8"), re.M)
    return {step: float(f1) for step, f1 in rows}
