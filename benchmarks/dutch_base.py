"""What `pretrain` gains on Dutch with few labels: the table of docs/training.md."""

from pathlib import Path
from typing import Any

from spacy.vocab import Vocab

from spacy_mdrnn import api
from spacy_mdrnn.corpus.docbin import read_converted

from .corpora import prepare
from .results import RUNS, Figures, percent

_PLAIN_WORDS, _STEPS = 120_000, 800
_VECTORS = "nl_core_news_md"


def dutch_base(*, data: Path, bfloat16: bool = False, output: Path = RUNS) -> Figures:
    """Make a base for Dutch, and train on a tenth of the labels with it and without."""
    corpus, runs = output / "corpora/dutch", output / "dutch"
    prepare("dutch", data, corpus)
    docs = list(read_converted(corpus / "train.spacy", Vocab()))
    dev, test = corpus / "dev.spacy", corpus / "test.spacy"
    base = api.pretrain(
        [doc.text for doc in docs],
        runs / "pretrained",
        teacher="FacebookAI/xlm-roberta-base",
        lang="nl",
        vectors=_VECTORS,
        words=_PLAIN_WORDS,
        epochs=8,
        held_out=[dev, test],
        bfloat16=bfloat16,
    ).path
    starts: dict[str, dict[str, Any]] = {
        f"the vectors of `{_VECTORS}`": {"vectors": _VECTORS},
        "the base, which has those vectors too": {"base": base},
    }
    for name, start in starts.items():
        trained = api.train(
            docs[::10],
            runs / f"tenth-{next(iter(start))}",
            dev=dev,
            lang="nl",
            steps=_STEPS,
            **start,
        )
        row: dict[str, Any] = {"the model starts from": name}
        for split, gold in (("dev", dev), ("test", test)):
            row[f"{split} F1"] = percent(api.evaluate(trained.path, gold).f1)
        yield "dutch-base", row
