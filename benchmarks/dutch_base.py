"""What `pretrain` gains on Dutch with few labels: the table of docs/base.md."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
from pathlib import Path
from typing import Any

from corpora import prepare
from spacy.vocab import Vocab
from tables import markdown

from spacy_mdrnn import api
from spacy_mdrnn.corpus.docbin import read_gold

_PLAIN_WORDS, _STEPS = 120_000, 800
_VECTORS = "nl_core_news_md"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--bfloat16", action="store_true")
    parser.add_argument("--output", type=Path, default=Path(__file__).parent / "runs")
    arguments = parser.parse_args()
    data, runs = arguments.output / "corpora/dutch", arguments.output / "dutch"
    prepare("dutch", arguments.data, data)
    docs = list(read_gold(data / "train.spacy", Vocab()))
    dev, test = data / "dev.spacy", data / "test.spacy"
    base = api.pretrain(
        [doc.text for doc in docs],
        runs / "pretrained",
        teacher="FacebookAI/xlm-roberta-base",
        lang="nl",
        vectors=_VECTORS,
        words=_PLAIN_WORDS,
        epochs=8,
        held_out=[dev, test],
        bfloat16=arguments.bfloat16,
    ).path
    starts: dict[str, dict[str, Any]] = {
        "vectors": {"vectors": _VECTORS},
        "base": {"base": base},
    }
    rows = []
    for name, start in starts.items():
        trained = api.train(
            docs[::10], runs / f"tenth-{name}", dev=dev, lang="nl", steps=_STEPS, **start
        )
        scores = (api.evaluate(trained.path, gold).f1 for gold in (dev, test))
        rows.append([name, *(f"{100 * f1:.1f}" for f1 in scores)])
    print(markdown(["from", "dev F1", "test F1"], rows))


if __name__ == "__main__":
    main()
