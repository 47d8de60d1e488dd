"""Kinds, from a corpus through training to `predict` and `evaluate`."""

import json

import pytest
import spacy
from helpers import KEYS, MARKED, TEXT, examples, fit, gold_doc, small
from spacy.tokens import Doc, DocBin

from spacy_mdrnn.training.reader import build_corpus

KINDS = {"The mayor of Ghent": "nominal", "Ghent": "name", "her": "pronoun"}


def write_corpus(path, kinds=KINDS):
    doc = gold_doc(spacy.blank("en"), " ".join(MARKED))
    doc.spans["mg"].attrs["kinds"] = [kinds.get(span.text) for span in doc.spans["mg"]]
    DocBin(docs=[doc]).to_disk(path)
    return path


def kind_scores(cli, model, data):
    printed = cli("evaluate", model, data, "--output", "scores.json")
    with open("scores.json") as file:
        [section] = json.load(file)["scores"].values()
    return section["kinds"], printed


def test_the_defaults_learn_predict_and_score_kinds(factory, cli, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe(factory, config=small())
    corpus = write_corpus(tmp_path / "kinds.spacy")
    fit(nlp, list(build_corpus(corpus, sentences=1)(nlp))).to_disk("model")
    doc = Doc(nlp.vocab).from_bytes(spacy.load("model")(TEXT).to_bytes())
    spans = [*doc.spans[KEYS[factory]], *doc.ents]
    assert spans and all(span._.mention_kind == KINDS[span.text] for span in spans)

    (tmp_path / "in.txt").write_text(TEXT)
    cli("predict", "model", "in.txt", "out.jsonl")
    spans = json.loads((tmp_path / "out.jsonl").read_text())["spans"]
    assert spans and all(span["kind"] == KINDS[span["text"]] for span in spans)

    assert kind_scores(cli, "model", corpus)[0]["nominal"]["f"] == 1
    swapped = write_corpus(tmp_path / "swapped.spacy", {**KINDS, "her": "nominal"})
    scores, _ = kind_scores(cli, "model", swapped)
    assert scores["nominal"]["correct"] == 1 < scores["nominal"]["gold"]
    assert scores["pronoun"]["predicted"] > scores["pronoun"]["correct"] == 0


def test_entities_of_one_kind(tmp_path):
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("span_proposer", config=small(set_ents=["name"]))
    fit(nlp, list(build_corpus(write_corpus(tmp_path / "kinds.spacy"), sentences=1)(nlp)))
    doc = nlp(TEXT)
    assert [ent.text for ent in doc.ents] == ["Ghent"]
    assert len(doc.spans["mg"]) == 3
    with pytest.raises(ValueError, match="a list of kinds"):
        pipe.set_ents = ["PER"]


def test_a_model_without_kinds_gets_recall_by_kind(models, factory, cli, corpus, tmp_path):
    doc = spacy.load(models[factory])(TEXT)
    assert doc.spans[KEYS[factory]][0]._.mention_kind is None
    scores, printed = kind_scores(cli, models[factory], write_corpus(tmp_path / "k.spacy"))
    assert scores["nominal"] == {"r": 1.0, "gold": 1, "correct": 1}
    assert "nominal - 100.00 - 1 -" in " ".join(printed.split())
    assert kind_scores(cli, models[factory], corpus)[0] == {}


@pytest.mark.parametrize("kinds", [["name"], ["NAM", "NOM", "PRO"]])
def test_bad_kinds_in_gold_are_refused(nlp, kinds):
    data = examples(nlp, MARKED[:1])
    data[0].reference.spans["mg"].attrs["kinds"] = kinds
    with pytest.raises(
        ValueError, match="name, nominal, pronoun or None for each of its 3"
    ):
        nlp.update(data)
