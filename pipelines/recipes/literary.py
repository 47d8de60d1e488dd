"""The steps of the workflow `literary` that fit en_mg_literary to novels, in under 10 MB."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.strings import get_string_id
from spacy.util import load_config
from spacy.vectors import Vectors
from thinc.api import Config

from spacy_mdrnn.api.arguments import Switch
from spacy_mdrnn.cli import make_app, run
from spacy_mdrnn.corpus.source import Source
from spacy_mdrnn.defaults import shipped_configs
from spacy_mdrnn.files.finding import list_files
from spacy_mdrnn.files.writing import atomic_folder
from spacy_mdrnn.text.tokenizer import blank

from .final_steps import (
    VECTORS_SOURCE,
    add_linker,
    add_trained,
    train_on_gold,
    write_package,
)
from .links import read_litbank

ROWS, WIDTH = 90_000, 96  # compressed by the component, 5 MB
GENERAL_WORDS = 30_000  # the source's most frequent, for text that is no novel
META = {
    "name": "mg_literary",
    "description": "Nested names, nominals and pronouns in English fiction, on a CPU",
    "license": "CC BY 4.0",
    "sources": [
        {
            "name": "LitBank",
            "author": "David Bamman, Olivia Lewke, Anya Mansoor, Sejal Popat and Sheng Shen",
            "url": "https://github.com/dbamman/litbank",
            "license": "CC BY 4.0",
        },
        VECTORS_SOURCE,
    ],
}


def vectors(source: str, novels: Path, output: Path) -> None:
    """Shrink a pipeline's vectors to fewer numbers, and to the words that novels need."""
    full = spacy.load(source).vocab.vectors
    counts: Counter[str] = Counter()
    for file in list_files(novels):
        counts.update(re.findall(r"[^\W_]+(?:-[^\W_]+)*|\S", Source(file).text()))
    by_key = Counter({get_string_id(word): count for word, count in counts.items()})
    for key, row in full.key2row.items():
        if row < GENERAL_WORDS:  # the rows are in order of frequency
            by_key[key] += GENERAL_WORDS // (row + 1)
    keys = [key for key, _ in by_key.most_common() if key in full.key2row][:ROWS]
    table = _unit(np.asarray(full.data)[[full.key2row[key] for key in keys]])
    table -= table[:GENERAL_WORDS].mean(axis=0)
    axes = np.linalg.svd(table[:GENERAL_WORDS], full_matrices=False)[2][:WIDTH]

    nlp = blank("en")
    nlp.vocab.vectors = Vectors(
        data=table @ axes.T, keys=keys, name="en_mg_literary.vectors"
    )
    with atomic_folder(output) as partial:
        nlp.to_disk(partial)
    print(f"Wrote {len(keys):,} words to {output}")


def _unit(table: np.ndarray) -> np.ndarray:
    return table / np.maximum(np.linalg.norm(table, axis=1, keepdims=True), 1e-8)


def _student_config() -> Config:
    config = load_config(shipped_configs()["span_proposer"])
    # Project Gutenberg's marks of italics
    config["components"]["span_proposer"]["segmenter"]["skip"] = ["_", "_."]
    return config


def teacher(
    gold: Path,
    output: Path,
    *,
    transformer: str = "FacebookAI/roberta-base",
    steps: int = 360,
    bfloat16: Switch = False,
) -> None:
    """Fine-tune a transformer on the gold."""
    from .teacher import train_teacher  # only this step needs the extra `transformers`

    train_teacher(
        gold / "train.spacy",
        gold / "dev.spacy",
        output,
        student=_student_config(),
        transformer=transformer,
        steps=steps,
        bfloat16=bfloat16,
    )


def train(gold: Path, base: Path, output: Path) -> None:
    """Go on from the pretrained base, on the gold."""
    train_on_gold(_student_config(), gold / "train.spacy", gold / "dev.spacy", base, output)


def package(trained: Path, base: Path) -> None:
    """Write the trained pipeline into its package."""
    nlp = blank("en")
    _keep_compounds_whole(nlp.tokenizer)
    _know_italic_titles(nlp.tokenizer)
    add_trained(nlp, spacy.load(trained), set_ents=["name"])
    write_package(nlp, META, base, "RoBERTa, fine-tuned")


def link(data: Path, output: Path, *, steps: int = 2000) -> None:
    """Add a linker to the package, from LitBank's chains."""
    gold, dev = (list(read_litbank(data, split)) for split in ("train", "dev"))
    add_linker("en_mg_literary", gold, dev, output, steps)


def _keep_compounds_whole(tokenizer: Any) -> None:
    """As LitBank does, so that no mention ends inside "father-in-law" or "parlour-door"."""
    infixes = tokenizer.infix_finditer.__self__.pattern
    tokenizer.infix_finditer = re.compile(rf"(?!(?<=[A-Za-z])-[a-z])(?:{infixes})").finditer


def _know_italic_titles(tokenizer: Any) -> None:
    """So that the full stop in "_Mrs_. Gilbert" ends no sentence."""
    for title in ("Mr", "Mrs", "Dr", "St"):
        tokenizer.add_special_case(f"{title}_.", [{"ORTH": title}, {"ORTH": "_."}])


if __name__ == "__main__":
    steps: list[Any] = [vectors, teacher, train, package, link]
    help = "These steps build en_mg_literary. Run them with `spacy project run literary`."
    run(make_app(help, steps), "python -m pipelines.recipes.literary_steps")
