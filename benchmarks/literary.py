"""en_mg_literary beside its teacher, and on GUM for the labels that the two share."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
from collections import Counter
from pathlib import Path

import spacy
from measure import f1, words_per_second
from spacy.language import Language
from tables import markdown

from spacy_mdrnn.corpus.docbin import read_gold
from spacy_mdrnn.evaluation.pairs import shares
from spacy_mdrnn.spans.bare import bare_copy

# GUM has one label for all places, and counts vehicles among its objects.
AS_GUM = {
    "PER": "person",
    "ORG": "organization",
    **dict.fromkeys(["GPE", "LOC", "FAC"], "place"),
}


def on_gum(nlp: Language, data: Path) -> str:
    gold: Counter[str] = Counter()
    predicted, correct = gold.copy(), gold.copy()
    for doc in read_gold(data, nlp.vocab):
        ours = nlp(bare_copy(doc, nlp.vocab))
        truth = {(s.start, s.end, s.label_) for s in doc.spans["mg"]}
        found = {(s.start, s.end, AS_GUM.get(s.label_, "")) for s in ours.spans["mg"]}
        for counts, some in ((gold, truth), (predicted, found), (correct, truth & found)):
            labels = [label for *_, label in some if label in AS_GUM.values()]
            counts.update(labels + ["all"] * len(labels))
    rows = [
        [k, *(f"{100 * v:.1f}" for v in shares(gold[k], predicted[k], correct[k]).values())]
        for k in sorted(gold)
    ]
    return markdown(["GUM", "P", "R", "F1"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("teacher")
    parser.add_argument("litbank", type=Path, help="the test set of litbank-mentions")
    parser.add_argument("gum", type=Path, help="GUM's test set")
    arguments = parser.parse_args()
    pipelines = {name: spacy.load(name) for name in ("en_mg_literary", arguments.teacher)}
    speeds = words_per_second(pipelines, arguments.litbank, [32], limit=20)
    rows = [
        [name, f"{f1(nlp, arguments.litbank):.1f}", f"{speeds[name]:,.0f}"]
        for name, nlp in pipelines.items()
    ]
    print(markdown(["pipeline", "test F1", "words a second"], rows))
    print(on_gum(pipelines["en_mg_literary"], arguments.gum))


if __name__ == "__main__":
    main()
