"""Writes the fixtures of a release. Run it with that release installed:

python tests/released/make.py tests/released/0.1.0
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import DocBin

SAMPLE = Path(__file__).resolve().parents[2] / "assets/sample"
EMBED = {"embed.width": 32, "embed.hidden_width": 32, "embed.word_width": 16}
TABLE = {"embed.max_words": 300, "decode.hidden_width": 16}
# Narrow networks keep the fixtures small. Each key is a setting of the component's model.
SIZES = {
    "mention_detector": {**EMBED, "encode.hidden_width": 24},
    "span_proposer": {
        **EMBED,
        "encode.hidden_width": 24,
        "propose.width": 24,
        "classify.hidden_width": 32,
    },
    "basic": TABLE,
    "bidirect": {**TABLE, "encode.hidden_width": 16},
    "memm": {"embed.rows": 2048, "embed.width": 12},
    "mgepn": {
        **dict.fromkeys(["embed.char_width", "embed.hidden_width"], 16),
        **dict.fromkeys(["encode.word_width", "encode.sentence_width"], 16),
        **dict.fromkeys(["classify.entity_width", "classify.context_width"], 16),
        **dict.fromkeys(["embed.dropout", "encode.dropout", "classify.dropout"], 0.0),
    },
}


def run(*arguments):
    subprocess.run([sys.executable, "-m", *map(str, arguments)], check=True)


def write_vectors():
    nlp = spacy.blank("en")
    docs = DocBin().from_disk("train.spacy").get_docs(nlp.vocab)
    words = list(dict.fromkeys(token.text for doc in docs for token in doc))[:300]
    rows = np.random.default_rng(0).normal(size=(len(words), 12)).astype("f")
    nlp = spacy.blank("en")
    nlp.vocab.vectors = spacy.vectors.Vectors(data=rows, keys=words, name="random")
    nlp.to_disk("vectors")


def train(name):
    factory = "span_proposer" if name in ("span_proposer", "mgepn") else "mention_detector"
    options = {f"components.{factory}.model.{k}": v for k, v in SIZES[name].items()}
    options |= {"training.max_steps": 600, "training.eval_frequency": 600}
    options |= {"paths.train": "train.spacy", "paths.dev": "dev.spacy"}
    options["paths.vectors"] = "vectors"
    if name == "mgepn":
        options["paths.transformer"] = "null"
        options["training.optimizer.learn_rate.initial_rate"] = 0.01
    run("spacy_mdrnn", "init", name)
    flags = [part for key, value in options.items() for part in (f"--{key}", value)]
    run("spacy", "train", f"{name}.cfg", "-o", "out", *flags)
    shutil.move("out/model-last", name)


def predicted(name, texts):
    return [
        {
            key: [
                [s.start_char, s.end_char, s.label_, s._.mention_kind, s._.mention_score]
                for s in spans
            ]
            for key, spans in {**doc.spans, "ents": doc.ents}.items()
        }
        for doc in spacy.load(name).pipe(texts)
    ]


def main(output):
    for split in ("train", "dev"):
        run("spacy_mdrnn", "convert", SAMPLE / f"{split}.jsonl", f"{split}.spacy")
    write_vectors()
    for name in SIZES:
        train(name)
    run("spacy_mdrnn", "init", "combined")
    sources = [f"--paths.{name}={name}" for name in ("mention_detector", "span_proposer")]
    run(
        "spacy", "assemble", "combined.cfg", "combined", "--paths.vectors=vectors", *sources
    )
    run("spacy_mdrnn", "evaluate", "combined", "dev.spacy", "--output", "metrics.json")

    lines = (SAMPLE / "test.jsonl").read_text("utf-8").splitlines()
    texts = [json.loads(line)["text"] for line in lines]
    texts.append("Yours truly,\nJohn Harker\nDover\n\nCapt. Brandreth met her.[2]")
    names = [*SIZES, "combined"]
    spans = {"texts": texts, "spans": {name: predicted(name, texts) for name in names}}
    Path("spans.json").write_text(json.dumps(spans), "utf-8")
    DocBin(docs=spacy.load("combined").pipe(texts)).to_disk("predicted.spacy")
    output.mkdir(parents=True)
    for name in [*names, "dev.spacy", "predicted.spacy", "metrics.json", "spans.json"]:
        shutil.move(name, output / name)


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(folder)
