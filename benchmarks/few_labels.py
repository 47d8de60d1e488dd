"""The figures of docs/labelling.md, for `bootstrap`, `train`, `select` and `audit`."""

import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import Any

import spacy
from spacy.cli.train import train as spacy_train
from spacy.tokens import Doc

from pipelines.recipes.web_gold import read_gum
from spacy_mdrnn import api
from spacy_mdrnn.api.arguments import Several, several
from spacy_mdrnn.labelling.selection import Passage

from .corpora import prepare_crossner
from .measure import f1
from .names import read_ewt
from .results import RUNS, Figures, spread
from .train import CONFIGS

Record = dict[str, Any]
_CORRUPTED = 0.03
_SHORT_SENTENCE = 25  # tokens
# The shares of a quarter of the training words: at random first, and then in two rounds.
_RANDOM_START, _ROUNDS = 0.15, (0.2, 0.25)


def bootstrap_drugs(data: Path, folder: Path, seed: int) -> dict[str, float]:
    texts = [doc.text for doc in api.convert(data / "drugs/training.jsonl.gz").docs]
    trained = api.bootstrap(data / "drugs/patterns.jsonl", texts, folder, seed=seed)
    scores = api.evaluate(trained.path, data / "drugs/eval.jsonl.gz", raw=True)
    return {"drugs: F1 of `bootstrap`, from the patterns and plain text": 100 * scores.f1}


def train_drugs(data: Path, folder: Path, seed: int) -> dict[str, float]:
    trained = api.train(data / "drugs/training.jsonl.gz", folder, seed=seed)
    scores = api.evaluate(trained.path, data / "drugs/eval.jsonl.gz", raw=True)
    return {"drugs: F1 of `train`, on all the gold": 100 * scores.f1}


def _drug_sentences(data: Path, count: int, seed: int) -> list[Doc]:
    """Short ones, each with a mention, as a user would first label them."""
    docs = api.convert(data / "drugs/training.jsonl.gz", sentences=1).docs
    short = [doc for doc in docs if doc.ents and len(doc) <= _SHORT_SENTENCE]
    return random.Random(seed).sample(short, count)


def train_on_few(data: Path, folder: Path, seed: int) -> dict[str, float]:
    nlp = api.train(_drug_sentences(data, 40, seed), folder, seed=seed).load()
    unrelated = nlp.pipe(doc.text for doc in read_ewt(data, "dev", sentences=1))
    share = fmean(bool(doc.ents) for doc in unrelated)
    scores = api.evaluate(nlp, data / "drugs/eval.jsonl.gz", raw=True)
    return {
        "drugs: F1 of `train`, on 40 sentences": 100 * scores.f1,
        "% of unrelated sentences in which that model finds a drug": 100 * share,
    }


def extend_on_few(data: Path, folder: Path, seed: int) -> dict[str, float]:
    gum = api.convert(read_gum(data, "dev"), folder / "gum.spacy").path
    assert gum is not None
    docs = _drug_sentences(data, 65, seed)
    extended = api.extend("en_mg_web", docs[10:], docs[:10], folder / "model", seed=seed)
    before, after = (
        f1(nlp, gum, raw=True) for nlp in (spacy.load("en_mg_web"), extended.load())
    )
    return {
        "GUM's dev set: F1 lost by `extend` on 55 sentences about drugs": before - after
    }


def train_music(data: Path, folder: Path, seed: int) -> dict[str, float]:
    """`train` with no options, and `spacy train` with the default config and the same base."""
    prepare_crossner(data / "crossner/music", folder)
    train, dev, test = (folder / f"{split}.spacy" for split in ("train", "dev", "test"))
    paths = {"paths.train": str(train), "paths.dev": str(dev), "paths.base": "en_mg_web"}
    ways: dict[str, Callable[[Path], object]] = {
        "train": lambda output: api.train(train, output, dev=dev, seed=seed),
        "spacy train": lambda output: spacy_train(
            CONFIGS / "mention_detector.cfg",
            output,
            overrides={**paths, "system.seed": seed},
        ),
    }
    figures = {}
    for name, run in ways.items():
        start = time.process_time()
        run(folder / name)
        figures[f"music: CPU seconds of `{name}`"] = time.process_time() - start
        scores = api.evaluate(folder / name / "model-best", test)
        figures[f"music: F1 of `{name}`"] = 100 * scores.f1
    return figures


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
    return {
        "`audit`: % of the planted mistakes that are among as many top rows": 100
        * len(hits)
        / len(planted)
    }


def _corrupt(
    doc: Doc, record: Record, span: Record, labels: list[str], draw: random.Random
) -> None:
    """Drop it, relabel it, or move one of its edges by a word."""
    tokens = doc.char_span(span["start"], span["end"])
    assert tokens is not None
    first, last = tokens.start, tokens.end
    shifts = [(first + 1, last), (first, last - 1)] if len(tokens) > 1 else []
    if first > 0 and not doc[first - 1].ent_type:
        shifts.append((first - 1, last))
    if last < len(doc) and not doc[last].ent_type:
        shifts.append((first, last + 1))
    way = draw.choice(["drop", "relabel", "shift"] if shifts else ["drop", "relabel"])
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

    def test_f1(records: list[Record]) -> float:
        return 100 * api.evaluate(model(records), test).f1

    figures = {
        "CoNLL-2003: F1 from a random quarter of the words": test_f1(at_random(quarter))
    }
    labelled = at_random(_RANDOM_START * quarter)
    for share in _ROUNDS:
        words = int(share * quarter)
        chosen = api.select(model(labelled), pool, words=words, labelled=labelled)
        labelled += [_labelled(passage, pool) for passage in chosen.passages]
    return figures | {
        "CoNLL-2003: F1 from 60% as many words, which `select` chose": test_f1(labelled)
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
    "few": train_on_few,
    "extend": extend_on_few,
    "music": train_music,
    "audit": audit_conll,
    "select": select_conll,
}


def few_labels(
    *, data: Path, measure: Several = None, seeds: int = 3, output: Path = RUNS
) -> Figures:
    """Measure what bootstrap, train, select and audit make of few labels.

    measure: Run only this one of bootstrap, train, few, extend, music, audit and select.
    """
    for name in several(measure) or MEASURES:
        figures = defaultdict(list)
        for seed in range(seeds):
            with tempfile.TemporaryDirectory() as scratch:
                for title, figure in MEASURES[name](data, Path(scratch), seed).items():
                    figures[title].append(figure)
        for title, by_seed in figures.items():
            yield "few-labels", {"measure": title, "result": spread(by_seed)}
