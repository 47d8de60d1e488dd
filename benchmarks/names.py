"""Scoring the names that any pipeline finds in raw text, on the labels that all share."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_mdrnn import api
from spacy_mdrnn.evaluation.pairs import row
from spacy_mdrnn.text.segmenter.passages import a_sentence_a_line

LABELS = {
    "PER": "PER",
    "PERSON": "PER",
    "ORG": "ORG",
    **dict.fromkeys(["LOC", "GPE", "FAC"], "LOC"),
}
# Corpora disagree on whether these belong to a name.
_NAME = re.compile(r"(?:the\s+)?(.+?)(?:\s?['’]s)?", re.IGNORECASE | re.DOTALL)


Names = set[tuple[int, int, str]]  # by character


class Text(NamedTuple):
    text: str
    names: Names


def in_lines(gold: Doc) -> Text:
    return Text(a_sentence_a_line(gold), names_of(gold.ents))


def lower_cased(text: Text) -> Text:
    letters = (c.lower() if len(c.lower()) == 1 else c for c in text.text)
    return text._replace(text="".join(letters))


def score_names(
    nlp: Language, texts: list[Text], labels: Mapping[str, str] = LABELS
) -> dict[str, dict[str, float]]:
    """Precision, recall, F1 and the counts, for "all" and for each label."""
    docs = nlp.pipe(text for text, _ in texts)
    return compare([names_of(doc.ents, labels) for doc in docs], texts)


def compare(found: list[Names], texts: list[Text]) -> dict[str, dict[str, float]]:
    gold: Counter[str] = Counter()
    predicted, correct = gold.copy(), gold.copy()
    for given, (_, truth) in zip(found, texts, strict=True):
        for counts, names in ((gold, truth), (predicted, given), (correct, truth & given)):
            counts.update([label for *_, label in names] + ["all"] * len(names))
    return {label: row(gold[label], predicted[label], correct[label]) for label in gold}


def names_of(ents: Iterable[Span], labels: Mapping[str, str] = LABELS) -> Names:
    return {
        bare_name(ent.text, ent.start_char, labels[ent.label_])
        for ent in ents
        if ent.label_ in labels
    }


def bare_name(text: str, start: int, label: str) -> tuple[int, int, str]:
    match = _NAME.fullmatch(text)
    assert match
    return start + match.start(1), start + match.end(1), label


def read_ewt(data: Path, split: str, sentences: int = 0) -> list[Doc]:
    """Gives a split of the English Web Treebank, cut into pieces unless `sentences` is 0."""
    path = data / "ewt" / f"en_ewt-ud-{split}.iob2.gz"
    return api.convert(path, keep="PER,ORG,LOC", sentences=sentences, bare_names=True).docs
