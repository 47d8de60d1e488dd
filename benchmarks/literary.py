"""en_mg_literary on LitBank, and on GUM for the labels that the two share."""

from collections import Counter
from pathlib import Path

import spacy
from spacy.language import Language

from spacy_mdrnn.annotations.tokens import bare_copy
from spacy_mdrnn.corpus.docbin import read_converted
from spacy_mdrnn.evaluation.pairs import shares

from .corpora import prepare
from .measure import breakdown, precision_recall_f1
from .results import RUNS, Figures

# GUM has one label for all places, and counts vehicles among its objects.
AS_GUM = {
    "PER": "person",
    "ORG": "organization",
    **dict.fromkeys(["GPE", "LOC", "FAC"], "place"),
}


def on_gum(nlp: Language, data: Path) -> Figures:
    gold: Counter[str] = Counter()
    predicted, correct = gold.copy(), gold.copy()
    for doc in read_converted(data, nlp.vocab):
        ours = nlp(bare_copy(doc, nlp.vocab))
        truth = {(s.start, s.end, s.label_) for s in doc.spans["mg"]}
        found = {(s.start, s.end, AS_GUM.get(s.label_, "")) for s in ours.spans["mg"]}
        for counts, some in ((gold, truth), (predicted, found), (correct, truth & found)):
            labels = [label for *_, label in some if label in AS_GUM.values()]
            counts.update(labels + ["all"] * len(labels))
    for label in sorted(gold):
        scores = shares(gold[label], predicted[label], correct[label])
        title = "the three labels" if label == "all" else f"`{label}`"
        yield "literary-on-gum", {"GUM": title, **precision_recall_f1(scores)}


def literary(*, data: Path, output: Path = RUNS) -> Figures:
    """Score en_mg_literary on LitBank's mentions, and on GUM for the labels that both have."""
    nlp, corpora = spacy.load("en_mg_literary"), output / "corpora"
    for name in ("litbank-mentions", "gum"):
        prepare(name, data, corpora / name)
    for row in breakdown(nlp, corpora / "litbank-mentions/test.spacy", "LitBank"):
        yield "literary", row
    yield from on_gum(nlp, corpora / "gum/test.spacy")
