"""The particulars of en_mg_literary, which fit it to novels in under 10 MB."""

import gzip
import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.strings import get_string_id
from spacy.tokens import Doc
from spacy.vectors import Vectors

from .links import read_gap, read_litbank
from .recipe import PROPOSER, Recipe

ROWS, WIDTH = 90_000, 96  # compressed by the component, 5 MB
GENERAL_WORDS = 30_000  # the source's most frequent, for text that is no novel


class LiteraryRecipe(Recipe):
    def segmenter(self) -> dict[str, Any]:
        return {
            f"{PROPOSER}.segmenter.skip": ["_", "_."]
        }  # Project Gutenberg's marks of italics

    def student_vectors(self) -> Path:
        _shrink_vectors(
            str(self.row.vectors),
            self.data / self.row.text,
            folder := self.work / "vectors",
        )
        return folder

    def finish(self, nlp: Language) -> None:
        _keep_compounds_whole(nlp.tokenizer)
        _know_italic_titles(nlp.tokenizer)

    def chains(self, split: str) -> list[Doc]:
        books = list(read_litbank(self.data, split))
        return [*books * 2, *read_gap(self.data)] if split == "train" else books


def _shrink_vectors(source: str, novels: Path, output: Path) -> None:
    """Shrink a pipeline's vectors to fewer numbers, and to the words that novels need."""
    full = spacy.load(source).vocab.vectors
    counts: Counter[str] = Counter()
    for file in sorted(novels.glob("*.txt.gz")):
        text = gzip.decompress(file.read_bytes()).decode()
        counts.update(re.findall(r"[^\W_]+(?:-[^\W_]+)*|\S", text))
    by_key = Counter({get_string_id(word): count for word, count in counts.items()})
    for key, row in full.key2row.items():
        if row < GENERAL_WORDS:  # the rows are in order of frequency
            by_key[key] += GENERAL_WORDS // (row + 1)
    keys = [key for key, _ in by_key.most_common() if key in full.key2row][:ROWS]
    table = _unit(np.asarray(full.data)[[full.key2row[key] for key in keys]])
    table -= table[:GENERAL_WORDS].mean(axis=0)
    axes = np.linalg.svd(table[:GENERAL_WORDS], full_matrices=False)[2][:WIDTH]

    nlp = spacy.blank("en")
    nlp.vocab.vectors = Vectors(
        data=table @ axes.T, keys=keys, name="en_mg_literary.vectors"
    )
    nlp.to_disk(output)
    print(f"Wrote {len(keys):,} words to {output}")


def _unit(table: np.ndarray) -> np.ndarray:
    return table / np.maximum(np.linalg.norm(table, axis=1, keepdims=True), 1e-8)


def _keep_compounds_whole(tokenizer: Any) -> None:
    """Leave "father-in-law" and "parlour-door" one token each, as LitBank does."""
    infixes = tokenizer.infix_finditer.__self__.pattern
    tokenizer.infix_finditer = re.compile(rf"(?!(?<=[A-Za-z])-[a-z])(?:{infixes})").finditer


def _know_italic_titles(tokenizer: Any) -> None:
    """Add special cases, so that the full stop in "_Mrs_. Gilbert" ends no sentence."""
    for title in ("Mr", "Mrs", "Dr", "St"):
        tokenizer.add_special_case(f"{title}_.", [{"ORTH": title}, {"ORTH": "_."}])
