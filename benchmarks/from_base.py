"""What `train` scores from a base: the table of docs/base.md."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import json
import time
from pathlib import Path
from statistics import fmean
from typing import Any

from corpora import prepare, prepare_crossner
from tables import markdown, spread

from spacy_mdrnn import api
from spacy_mdrnn.corpus.writing import SPLITS

CROSSNER = ["ai", "music", "politics"]
CORPORA = [*CROSSNER, "conll2003", "litbank"]


def measure(data: Path, folder: Path, **options: Any) -> list[float]:
    """Dev F1, test F1 and CPU minutes. A finished run is not repeated."""
    if not (kept := folder / "figures.json").exists():
        start = time.process_time()
        trained = api.train(data / "train.spacy", folder, dev=data / "dev.spacy", **options)
        minutes = (time.process_time() - start) / 60
        f1s = [100 * api.evaluate(trained.path, data / f"{s}.spacy").f1 for s in SPLITS[1:]]
        kept.write_text(json.dumps([*f1s, minutes]))
    return json.loads(kept.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--corpus", nargs="+", choices=CORPORA, default=CORPORA)
    parser.add_argument("--base", default="en_mg_web")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--output", type=Path, default=Path(__file__).parent / "runs")
    arguments = parser.parse_args()
    rows = []
    for corpus in arguments.corpus:
        data, runs = arguments.output / "corpora" / corpus, arguments.output / corpus
        if corpus in CROSSNER:
            prepare_crossner(arguments.data / "crossner" / corpus, data)
        else:
            prepare(corpus, arguments.data, data)
        by_seed = [
            measure(data, runs / f"from-base-{seed}", base=arguments.base, seed=seed)
            for seed in range(arguments.seeds)
        ]
        dev, test, minutes = zip(*by_seed, strict=True)
        rows.append([corpus, spread(dev), spread(test), f"{fmean(minutes):.1f}"])
        print(markdown(["corpus", "dev F1", "test F1", "CPU minutes"], rows), flush=True)


if __name__ == "__main__":
    main()
