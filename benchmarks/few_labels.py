"""The figures of docs/labelling.md: `bootstrap` and `train` on drug names, `select` and `audit`."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import random
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

from spacy.tokens import Doc
from tables import markdown

from spacy_mdrnn import api
from spacy_mdrnn.labelling.selection import Passage

Record = dict[str, Any]
_CORRUPTED = 0.03
# The shares of a quarter of the training words: at random first, and then in two rounds.
_RANDOM_START, _ROUNDS = 0.15, (0.2, 0.25)


def bootstrap_drugs(data: Path, folder: Path, seed: int) -> dict[str, float]:
    texts = [doc.text for doc in api.convert(data / "drugs/training.jsonl.gz").docs]
    trained = api.bootstrap(data / "drugs/patterns.jsonl", texts, folder, seed=seed)
    scores = api.evaluate(trained.path, data / "drugs/eval.jsonl.gz", raw=True)
    return {"drugs, from the patterns: F1": scores.f1}


def train_drugs(data: Path, folder: Path, seed: int) -> dict[str, float]:
    trained = api.train(data / "drugs/training.jsonl.gz", folder, seed=seed)
    scores = api.evaluate(trained.path, data / "drugs/eval.jsonl.gz", raw=True)
    return {"drugs, from all the gold: F1": scores.f1}


def audit_conll(data: Path, folder: Path, seed: int) -> dict[str, float]:
    docs, draw = api.convert(data / "conll2003/eng.testa").docs, random.Random(seed)
    records = [as_record(doc, str(number)) for number, doc in enumerate(docs)]
    mentions = [(n, span) for n, record in enumerate(records) for span in record["spans"]]
    labels = sorted({span["label"] for _, span in mentions})
    planted = []
    for number, span in draw.sample(mentions, round(_CORRUPTED * len(mentions))):
        planted.append((str(number), span["start"], span["end"]))
        _corrupt(docs[number], records[number], span, labels, draw)
    hits = set()
    for suspect in api.audit(records, seed=seed).suspects[: len(planted)]:
        edges = suspect[2:4] + suspect[6:8]  # of the gold, and of the suggestion
        start, *_, end = sorted(edge for edge in edges if isinstance(edge, int))
        hits |= {
            p for p in planted if p[0] == suspect.document and p[1] < end and start < p[2]
        }
    return {"audit: the planted mistakes among as many rows": len(hits) / len(planted)}


def _corrupt(
    doc: Doc, record: Record, span: Record, labels: list[str], draw: random.Random
) -> None:
    """Drop it, relabel it, or move one of its edges by a word."""
    tokens = doc.char_span(span["start"], span["end"])
    assert tokens is not None
    first, last = tokens.start, tokens.end
    shifts = [(first + 1, last), (first, last - 1)] if len(tokens) > 1 else []
    shifts += [(first - 1, last)] * (first > 0 and not doc[first - 1].ent_type)
    shifts += [(first, last + 1)] * (last < len(doc) and not doc[last].ent_type)
    way = draw.choice(["drop", "relabel", *["shift"] * bool(shifts)])
    if way == "drop":
        record["spans"].remove(span)
    elif way == "relabel":
        span["label"] = draw.choice([label for label in labels if label != span["label"]])
    else:
        moved = doc[slice(*draw.choice(shifts))]
        span.update(start=moved.start_char, end=moved.end_char)


def select_conll(data: Path, folder: Path, seed: int) -> dict[str, float]:
    """Both are scored on the test set, and choose their model on a part of the dev set."""
    sentences = api.convert(data / "conll2003/eng.train", sentences=1).docs
    dev = api.convert(data / "conll2003/eng.testa").docs[::8]
    test = api.convert(data / "conll2003/eng.testb").docs
    random.Random(seed).shuffle(sentences)
    pool = [as_record(doc, str(number)) for number, doc in enumerate(sentences)]
    quarter = sum(map(len, sentences)) / 4

    def at_random(words: float) -> list[Record]:
        count = 0
        while words > 0:
            words, count = words - len(sentences[count]), count + 1
        return pool[:count]

    def model(records: list[Record]) -> Path:
        return api.train(records, folder, dev=dev, seed=seed).path

    figures = {"a random quarter: F1": api.evaluate(model(at_random(quarter)), test).f1}
    labelled = at_random(_RANDOM_START * quarter)
    for share in _ROUNDS:
        words = int(share * quarter)
        chosen = api.select(model(labelled), pool, words=words, labelled=labelled)
        labelled += [_labelled(passage, pool) for passage in chosen.passages]
    return figures | {
        "60% of those words, by select: F1": api.evaluate(model(labelled), test).f1
    }


def _labelled(passage: Passage, pool: list[Record]) -> Record:
    number, offset = map(int, passage.id.split("@"))
    spans = [
        span | {"start": span["start"] - offset, "end": span["end"] - offset}
        for span in pool[number]["spans"]
        if offset <= span["start"] and span["end"] <= offset + len(passage.text)
    ]
    return {"id": passage.id, "text": passage.text, "spans": spans}


def as_record(doc: Doc, id: str) -> Record:
    spans = [
        {"start": e.start_char, "end": e.end_char, "label": e.label_} for e in doc.ents
    ]
    return {"id": id, "text": doc.text, "spans": spans}


MEASURES: dict[str, Callable[[Path, Path, int], dict[str, float]]] = {
    "bootstrap": bootstrap_drugs,
    "train": train_drugs,
    "audit": audit_conll,
    "select": select_conll,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--measure", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    arguments = parser.parse_args()
    figures: dict[str, list[float]] = {}
    for name in arguments.measure:
        for seed in arguments.seeds:
            with tempfile.TemporaryDirectory() as scratch:
                for title, share in MEASURES[name](
                    arguments.data, Path(scratch), seed
                ).items():
                    figures.setdefault(title, []).append(100 * share)
            rows = [
                [
                    title,
                    f"{fmean(by_seed):.1f}",
                    ", ".join(f"{each:.1f}" for each in by_seed),
                ]
                for title, by_seed in figures.items()
            ]
            print(markdown(["", "mean", "by seed"], rows), flush=True)


if __name__ == "__main__":
    main()
