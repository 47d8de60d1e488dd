"""Scoring the names that any pipeline finds in raw text, on the labels that all share."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from pipelines.recipes.readings import a_sentence_a_line
from spacy_mdrnn.evaluation.pairs import shares

LABELS = {
    "PER": "PER",
    "PERSON": "PER",
    "ORG": "ORG",
    **dict.fromkeys(["LOC", "GPE", "FAC"], "LOC"),
}
# Corpora disagree on whether these belong to a name.
_NAME = re.compile(r"(?:the\s+)?(.+?)(?:\s?['’]s)?", re.IGNORECASE | re.DOTALL)


class Text(NamedTuple):
    text: str
    names: set[tuple[int, int, str]]  # by character


def in_lines(gold: Doc) -> Text:
    return Text(a_sentence_a_line(gold), _names(gold.ents))


def lower_cased(text: Text) -> Text:
    letters = (c.lower() if len(c.lower()) == 1 else c for c in text.text)
    return text._replace(text="".join(letters))


def score_names(nlp: Language, texts: list[Text]) -> dict[str, dict[str, float]]:
    """Precision, recall and F1, for "all" and for each label."""
    gold: Counter[str] = Counter()
    predicted, correct = gold.copy(), gold.copy()
    for doc, (_, truth) in zip(nlp.pipe(text for text, _ in texts), texts, strict=True):
        found = _names(doc.ents)
        for counts, names in ((gold, truth), (predicted, found), (correct, truth & found)):
            counts.update([label for *_, label in names] + ["all"] * len(names))
    return {label: shares(gold[label], predicted[label], correct[label]) for label in gold}


def _names(ents: Iterable[Span]) -> set[tuple[int, int, str]]:
    names = set()
    for ent in ents:
        if ent.label_ in LABELS and (match := _NAME.fullmatch(ent.text)):
            start, end = (ent.start_char + offset for offset in match.span(1))
            names.add((start, end, LABELS[ent.label_]))
    return names
