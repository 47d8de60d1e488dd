"""The terms that a trained model finds and its source does not, for a person to review."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from spacy.language import Language

from ..evaluation.error_rows import context
from ..files.tables import as_text
from ..files.writing import atomic_write
from ..progress import progress
from .sources import Match


class NewTerm(NamedTuple):
    term: str
    label: str
    uses: int
    score: float  # the mean over its uses
    example: str


def find_new_terms(
    nlp: Language, texts: list[str], matches: Iterable[list[Match]]
) -> list[NewTerm]:
    """Gives the new terms, the most frequent first."""
    known: set[str] = set()
    scores: dict[tuple[str, str], list[float]] = defaultdict(list)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    examples: dict[str, str] = {}
    docs = progress(nlp.pipe(texts), "Finding new terms", "passages", total=len(texts))
    for doc, text, matched in zip(docs, texts, matches, strict=True):
        known.update(_one_line(text[start:end]).lower() for start, end, _ in matched)
        for ent in doc.ents:
            key = (spelling := _one_line(ent.text)).lower()
            scores[key, ent.label_].append(ent._.mention_score)
            spellings[key][spelling] += 1
            examples.setdefault(key, _one_line(context(text, ent.start_char, ent.end_char)))
    terms = [
        NewTerm(
            spellings[key].most_common(1)[0][0],
            label,
            len(term_scores),
            fmean(term_scores),
            examples[key],
        )
        for (key, label), term_scores in scores.items()
        if key not in known
    ]
    return sorted(terms, key=lambda term: -term.uses * term.score)


def write_terms(path: Path, terms: list[NewTerm]) -> None:
    """Write the terms as a table that `bootstrap` reads as a source."""
    with (
        atomic_write(path) as file,
        file.open("w", encoding="utf-8", newline="") as stream,
    ):
        writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
        writer.writerow([*NewTerm._fields, "origin"])
        for term in terms:
            cells = [*term._replace(score=round(term.score, 3)), "model-labelled"]
            writer.writerow(map(as_text, cells))


def _one_line(text: str) -> str:
    return " ".join(text.split())
