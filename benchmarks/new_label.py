"""Teaches a trained model LitBank's FAC from data that has nothing else: see docs/training.md."""

from pathlib import Path
from typing import Any

import spacy

from spacy_mdrnn.api import convert, extend

from .measure import scores
from .results import RUNS, Figures
from .train import train

NEW = "FAC"
MODELS = {
    "without": f"trained without {NEW}",
    "extended": "then extended",
    "all": "trained on all labels",
}
VIEWS: dict[str, dict[str, Any]] = {
    "all": {},
    "without": {"drop": [NEW]},
    "only": {"keep": [NEW], "covers": [NEW]},
}


def f1(section: dict[str, Any], new: bool) -> float:
    rows = [row for label, row in section["labels"].items() if (label == NEW) == new]
    total = sum(row["gold"] + row["predicted"] for row in rows)
    return round(200 * sum(row["correct"] for row in rows) / total, 1)


def new_label(
    *, data: Path, vectors: str = "en_core_web_lg", output: Path = RUNS
) -> Figures:
    """Teach a trained model LitBank's FAC, from data that has no other label."""
    litbank, output = data / "litbank", output / "new-label"
    for view, options in VIEWS.items():
        for split in ("train", "dev", "test"):
            target, ids = output / view / f"{split}.spacy", str(litbank / f"{split}.ids")
            convert(litbank / "entities/tsv", target, ids=ids, **options)
    runs = output / "span_proposer"
    for view in ("without", "all"):
        if not (runs / view / "cost.json").exists():
            train("span_proposer", output / view, runs / view, {"paths.vectors": vectors})
    training, dev = output / "only/train.spacy", output / "only/dev.spacy"
    extend(runs / "without/model-best", training, dev, runs / "extended")
    for name, title in MODELS.items():
        nlp, row = spacy.load(runs / name / "model-best"), {}
        for split in ("dev", "test"):
            section = scores(nlp, output / "all" / f"{split}.spacy")
            row[f"old labels, {split}"] = f1(section, new=False)
            if name != "without":
                row[f"{NEW}, {split}"] = f1(section, new=True)
        yield "new-label", {"F1": title, **row}
