"""Corpora that cover only some labels, and giving a trained pipeline a new one."""

from pathlib import Path

import pytest
import spacy
from helpers import (
    EXPECTED,
    KEYS,
    TEXT,
    examples,
    fit,
    found,
    from_config,
    from_whole_config,
    gold_doc,
    small,
    small_mgepn,
)
from spacy.tokens import DocBin

# Each text is annotated twice, each time for one label.
HALVES = {"[PER Ilse] left Ghent": ["PER"], "Ilse left [GPE Ghent]": ["GPE"]}
TIMES = [
    "[TIME Yesterday] Belgium beat the clock makers.",
    "Rain fell [TIME all night].",
    TEXT,
]


def pipeline(name):
    if name in KEYS:
        nlp = spacy.blank("en")
        nlp.add_pipe(name, config=small())
        return nlp
    return (
        from_whole_config(name, **small_mgepn()) if name == "mgepn" else from_config(name)
    )


@pytest.mark.parametrize("name", [*KEYS, "basic", "memm", "mgepn"])
def test_an_uncovered_label_is_no_negative(name):
    nlp = pipeline(name)
    # The text is more often without each label than with it.
    covers = [*HALVES.values(), [], [], []]
    data = examples(nlp, [*HALVES, *["Ilse left Ghent"] * 3])
    for example, labels in zip(data, covers, strict=True):
        example.reference.spans["mg"].attrs["covers"] = labels
    doc = fit(nlp, data, 120)("Ilse left Ghent")
    [key] = doc.spans
    assert {("Ilse", "PER"), ("Ghent", "GPE")} <= set(found(doc, key))
    scores = nlp.evaluate(data)
    assert scores.get("ents_f", scores.get("spans_mg_f")) == 1


def test_coverage_must_hold_the_gold(nlp):
    [example] = examples(nlp, ["[PER Ilse] left"])
    example.reference.spans["mg"].attrs["covers"] = ["GPE"]
    with pytest.raises(ValueError, match="must be a list that has the label of each span"):
        nlp.update([example])


def test_extend_adds_a_label_and_keeps_the_old(cli, models, factory, monkeypatch):
    # These tiny models are taught as on a large corpus. test_few_labels.py has a small one.
    monkeypatch.setattr("spacy_mdrnn.training.extension.SMALL_CORPUS_WORDS", 0)
    monkeypatch.setattr("spacy_mdrnn.training.extension._WORDS_FOR_THE_ENCODER", 1)
    docs = [gold_doc(spacy.blank("en"), text) for text in TIMES]
    DocBin(docs=docs).to_disk("time.spacy")
    options = ["time.spacy", "time.spacy", "out", "--covers", "TIME", "--steps", "200"]
    printed = cli("extend", models[factory], *options)
    assert "Learning TIME." in printed
    assert "New labels: TIME" in printed
    nlp = spacy.load("out/model-last")
    assert found(nlp(TEXT), KEYS[factory]) == EXPECTED[factory]
    assert found(nlp("Rain fell all night."), KEYS[factory]) == [("all night", "TIME")]


@pytest.mark.parametrize(
    "output", ["old", "old/model-best", "old/model-best/new", "link", "."]
)
def test_extend_refuses_a_folder_that_holds_the_source(cli, models, corpus, output):
    Path("old").mkdir()
    Path("link").symlink_to("old")
    spacy.load(models["span_proposer"]).to_disk("old/model-best")
    assert "holds the source" in cli(
        "extend", "old/model-best", corpus, corpus, output, fails=True
    )
    assert spacy.load("old/model-best").pipe_names == ["span_proposer"]
