"""What `train` scores from a base, and from word vectors alone: the table of docs/base.md."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import time
from pathlib import Path

from corpora import prepare
from tables import markdown

from spacy_mdrnn import api
from spacy_mdrnn.corpus.writing import SPLITS

CROSSNER = ["ai", "music", "politics"]
CORPORA = [*CROSSNER, "conll2003", "litbank"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--corpus", nargs="+", choices=CORPORA, default=CORPORA)
    parser.add_argument("--base", default="en_mg_web")
    parser.add_argument("--vectors", help="train from these, in place of the base")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", type=Path, default=Path(__file__).parent / "runs")
    arguments = parser.parse_args()
    rows = []
    for corpus in arguments.corpus:
        data = arguments.output / "corpora" / corpus
        if corpus in CROSSNER:
            for split in SPLITS:
                source = arguments.data / "crossner" / corpus / f"{split}.txt"
                api.convert(source, data / f"{split}.spacy", sentences=1)
        else:
            prepare(corpus, arguments.data, data)
        start = time.process_time()
        trained = api.train(
            data / "train.spacy",
            arguments.output / corpus / f"from-base-{arguments.seed}",
            dev=data / "dev.spacy",
            base="none" if arguments.vectors else arguments.base,
            vectors=arguments.vectors,
            seed=arguments.seed,
        )
        minutes = (time.process_time() - start) / 60
        dev, test = (api.evaluate(trained.path, data / f"{s}.spacy").f1 for s in SPLITS[1:])
        rows.append([corpus, f"{100 * dev:.1f}", f"{100 * test:.1f}", f"{minutes:.1f}"])
        print(markdown(["corpus", "dev F1", "test F1", "CPU minutes"], rows), flush=True)


if __name__ == "__main__":
    main()
