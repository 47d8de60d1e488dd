"""Teaches a trained model LitBank's FAC from data that has nothing else: see docs/extend.md."""

import os

# Before numpy is imported, and inherited by the training runs.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
from pathlib import Path
from typing import Any

import spacy
from measure import scores
from tables import markdown
from train import train

from spacy_mdrnn.api import convert, extend

NEW = "FAC"
VIEWS: dict[str, dict[str, Any]] = {
    "all": {},
    "without": {"drop": [NEW]},
    "only": {"keep": [NEW], "covers": [NEW]},
}


def f1(section: dict[str, Any], new: bool) -> str:
    rows = [row for label, row in section["labels"].items() if (label == NEW) == new]
    total = sum(row["gold"] + row["predicted"] for row in rows)
    return f"{200 * sum(row['correct'] for row in rows) / total:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--component", default="span_proposer")
    parser.add_argument("--vectors", default="en_core_web_lg")
    parser.add_argument("--output", type=Path, default=Path(__file__).parent / "runs")
    arguments = parser.parse_args()
    litbank, output = arguments.data / "litbank", arguments.output / "new-label"
    for view, options in VIEWS.items():
        for split in ("train", "dev", "test"):
            target, ids = output / view / f"{split}.spacy", str(litbank / f"{split}.ids")
            convert(litbank / "entities/tsv", target, ids=ids, **options)
    runs = output / arguments.component
    for view in ("without", "all"):
        if not (runs / view / "cost.json").exists():
            vectors = {"paths.vectors": arguments.vectors}
            train(arguments.component, output / view, runs / view, vectors)
    data = [output / "only" / f"{split}.spacy" for split in ("train", "dev")]
    extend(str(runs / "without/model-best"), data[0], data[1], runs / "extended")

    rows = []
    for name in ("without", "extended", "all"):
        nlp = spacy.load(runs / name / "model-best")
        sections = [scores(nlp, output / "all" / f"{s}.spacy") for s in ("dev", "test")]
        rows.append([name, *(f1(s, new) for s in sections for new in (False, True))])
    columns = [f"{split}, {labels}" for split in ("dev", "test") for labels in ("old", NEW)]
    print(markdown(["model", *columns], rows))


if __name__ == "__main__":
    main()
