"""Writes the fixtures of a release. Run it with that release installed:

python tests/released/make.py tests/released/VERSION
"""

import json
import os
import shutil
import string
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import spacy
import srsly
import torch
import transformers
from spacy.tokens import DocBin

from spacy_mdrnn import api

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
    "span_proposer_trf": {
        "tok2vec.max_pieces": 62,
        "tok2vec.frozen_layers": 0,
        "tok2vec.learn_rate_factor": 1.0,
        "encode.hidden_width": 24,
        "propose.width": 24,
        "classify.hidden_width": 32,
    },
    "basic": TABLE,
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


def write_transformer():
    """A random BERT of one layer, which spells every word."""
    letters = string.ascii_letters + string.punctuation
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters]
    pieces += [f"##{letter}" for letter in letters]
    vocab = {piece: index for index, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocab, do_lower_case=False).save_pretrained("bert")
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=64,
    )
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained("bert")


def convert(split):
    """The sample has no heads, so each mention's last word stands in for one."""
    records = list(srsly.read_jsonl(SAMPLE / f"{split}.jsonl"))
    for record in records:
        for span in record["spans"]:
            space = record["text"].rfind(" ", span["start"], span["end"])
            span["head"] = {"start": max(span["start"], space + 1), "end": span["end"]}
    srsly.write_jsonl(f"{split}.jsonl", records)
    run("spacy_mdrnn", "convert", f"{split}.jsonl", f"{split}.spacy")


def spacy_train(config, name, options):
    options |= {"training.max_steps": 600, "training.eval_frequency": 600}
    options |= {"paths.train": "train.spacy", "paths.dev": "dev.spacy"}
    flags = [part for key, value in options.items() for part in (f"--{key}", value)]
    run("spacy", "train", f"{config}.cfg", "-o", "out", *flags)
    shutil.move("out/model-last", name)


def train(name):
    is_nested = name.startswith(("span_proposer", "mgepn"))
    factory = "span_proposer" if is_nested else "mention_detector"
    options = {f"components.{factory}.model.{k}": v for k, v in SIZES[name].items()}
    if name == "span_proposer_trf":
        options["paths.transformer"] = "bert"
        options["training.optimizer.learn_rate.initial_rate"] = 0.005
    else:
        options["paths.vectors"] = "vectors"
    if name == "mgepn":
        options["paths.transformer"] = "null"
        options["training.optimizer.learn_rate.initial_rate"] = 0.01
    run("spacy_mdrnn", "init", name)
    spacy_train(name, name, options)


def train_from_a_base():
    """Once through `spacy train`, and once through `train`, which tunes the threshold."""
    spacy_train("mention_detector", "from_base", {"paths.base": "span_proposer"})
    options = ["--dev=dev.spacy", "--base=span_proposer", "--steps=200"]
    run("spacy_mdrnn", "train", "train.spacy", "out", *options)
    keep_as("tuned")


def train_a_linker():
    """The sample has no chains, so the mentions with the same last word stand in for them."""
    for split in ("train", "dev"):
        records = list(srsly.read_jsonl(f"{split}.jsonl"))
        for record in records:
            for span in record["spans"]:
                span["chain"] = record["text"][span["head"]["start"] : span["end"]].lower()
        srsly.write_jsonl(f"linked-{split}.jsonl", records)
    options = ["--dev=linked-dev.jsonl", "--base=span_proposer", "--steps=100"]
    run(
        "spacy_mdrnn",
        "train",
        "linked-train.jsonl",
        "out",
        "--component=mention_linker",
        *options,
    )
    keep_as("linked")


def keep_as(name):
    shutil.move("out/model-best", name)
    config = Path(name, "config.cfg")
    config.write_text(config.read_text("utf-8").replace(f"{Path.cwd()}/", ""), "utf-8")
    shutil.rmtree("out")


def chains(texts):
    return [
        [
            [[s.start_char, s.end_char] for s in chain.mentions]
            for chain in doc._.mention_chains
        ]
        for doc in through_torch("linked").pipe(texts)
    ]


def through_torch(name):
    """The engine's rounding depends on the processor."""
    nlp = spacy.load(name)
    for _, pipe in nlp.pipeline:
        pipe.backend = "torch"
    return nlp


def predicted(name, texts):
    return [
        {
            key: [
                [s.start_char, s.end_char, s.label_, s._.mention_kind, s._.mention_score]
                for s in spans
            ]
            for key, spans in {**doc.spans, "ents": doc.ents}.items()
        }
        for doc in through_torch(name).pipe(texts)
    ]


def main(output):
    for split in ("train", "dev"):
        convert(split)
    write_vectors()
    write_transformer()
    for name in SIZES:
        train(name)
    train_from_a_base()
    train_a_linker()
    run("spacy_mdrnn", "init", "combined")
    sources = [f"--paths.{name}={name}" for name in ("mention_detector", "span_proposer")]
    run("spacy", "assemble", "combined.cfg", "combined", *sources)
    api.evaluate(through_torch("combined"), "dev.spacy", output="metrics.json")

    lines = (SAMPLE / "test.jsonl").read_text("utf-8").splitlines()
    texts = [json.loads(line)["text"] for line in lines]
    texts.append("Yours truly,\nJohn Harker\nDover\n\nCapt. Brandreth met her.[2]")
    names = [*SIZES, "from_base", "tuned", "combined", "linked"]
    spans = {"texts": texts, "spans": {name: predicted(name, texts) for name in names}}
    spans["chains"] = chains(texts)
    Path("spans.json").write_text(json.dumps(spans), "utf-8")
    DocBin(docs=through_torch("combined").pipe(texts)).to_disk("predicted.spacy")
    output.mkdir(parents=True)
    for name in [*names, "dev.spacy", "predicted.spacy", "metrics.json", "spans.json"]:
        shutil.move(name, output / name)


if __name__ == "__main__":
    folder = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main(folder)
