"""One span_proposer that learns whole mentions from one corpus, and names from another."""

import json

import pytest
import spacy
from helpers import (
    NESTED,
    TEXT,
    examples,
    fit,
    found,
    pairs,
    small,
    trained,
    with_names,
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    nlp = spacy.blank("en")
    nlp.add_pipe("span_proposer", config=small())
    fit(nlp, with_names(nlp)).to_disk(folder := tmp_path_factory.mktemp("names"))
    return folder


@pytest.mark.parametrize("backend", ["engine", "torch"])
def test_each_layer_has_its_own_extents_and_labels(folder, backend):
    nlp = spacy.load(folder, config={"components.span_proposer.backend": backend})
    pipe, doc = nlp.get_pipe("span_proposer"), nlp(TEXT)
    assert (pipe.labels, pipe.name_labels) == (("GPE", "PER", "ORG"), ("LOC", "ORG", "PER"))
    # The corpus of names has this text too, and must not have made "her" a negative.
    assert found(doc, "mg") == NESTED
    assert pairs(doc.ents) == found(doc, "names") == [("Ghent", "LOC")]
    [name] = doc.ents
    assert name._.mention_kind == "name" and name._.mention_score > 0.8


def test_each_layer_is_scored_on_its_own_corpus(folder):
    nlp = spacy.load(folder)
    scores = nlp.evaluate(with_names(nlp))
    assert scores["spans_mg_f"] == scores["ents_f"] == 1


def test_names_can_be_turned_off(folder):
    nlp = spacy.load(folder)
    nlp.get_pipe("span_proposer").names_key = None
    doc = nlp(TEXT)
    assert list(doc.spans) == ["mg"] and not doc.ents


def test_set_ents_overrules_the_names(folder):
    nlp = spacy.load(folder, config={"components.span_proposer.set_ents": True})
    doc = nlp(TEXT)
    assert pairs(doc.ents) == [("The mayor of Ghent", "PER"), ("her", "PER")]
    assert found(doc, "names") == [("Ghent", "LOC")]


def test_a_trained_component_can_learn_names_later():
    nlp = trained("span_proposer")
    assert list(nlp(TEXT).spans) == ["mg"]
    doc = fit(nlp, with_names(nlp), 60, initialize=False)(TEXT)
    assert (found(doc, "mg"), pairs(doc.ents)) == (NESTED, [("Ghent", "LOC")])


def test_names_alone_are_refused():
    nlp = spacy.blank("en")
    nlp.add_pipe("span_proposer", config=small())
    with pytest.raises(ValueError, match="all the training data is marked as bare names"):
        nlp.initialize(lambda: with_names(nlp)[len(examples(nlp)) :])


def test_two_layers_cannot_share_a_key(folder):
    nlp = spacy.load(folder, config={"components.span_proposer.names_key": "mg"})
    with pytest.raises(ValueError, match="names_key and spans_key are both 'mg'"):
        nlp(TEXT)


def test_convert_marks_them_and_evaluate_scores_only_them(folder, convert, cli, tmp_path):
    record = {"text": TEXT, "spans": [{"start": 13, "end": 18, "label": "LOC"}]}
    [doc], _ = convert([record], "--bare-names")
    assert doc.spans["mg"].attrs["bare_names"] is True
    cli("evaluate", folder, "out.spacy", "--output", "scores.json")
    scores = json.loads((tmp_path / "scores.json").read_text())["scores"]
    assert {name: layer["f"] for name, layer in scores.items()} == {"ents": 1}


def test_rename_holds_for_both_layers_and_is_saved(folder, tmp_path):
    rename = {"GPE": "LOC", "LOC": "PLACE"}
    spacy.load(folder, config={"components.span_proposer.rename": rename}).to_disk(tmp_path)
    nlp = spacy.load(tmp_path)
    doc = nlp(TEXT)
    assert found(doc, "mg") == [(text, rename.get(label, label)) for text, label in NESTED]
    assert pairs(doc.ents) == [("Ghent", "PLACE")] and doc.ents[0]._.mention_score > 0.8
    scores = nlp.evaluate(with_names(nlp))
    assert scores["spans_mg_f"] == scores["ents_f"] == 1


def test_a_lower_names_threshold_only_adds_names():
    nlp = spacy.load("en_mg_web")
    pipe = nlp.get_pipe("span_proposer")
    text = (
        "Ilse Vos told me that sunny will ask hope about mint. Cheers, b. Thanks, Sparkle."
    )
    names = {}
    for pipe.backend in ("engine", "torch"):
        for pipe.names_threshold in (0.9, 0.5, 0.001):
            names[pipe.backend, pipe.names_threshold] = {ent.text for ent in nlp(text).ents}
    assert (
        {"Ilse Vos"} <= names["engine", 0.9] < names["engine", 0.5] < names["engine", 0.001]
    )
    assert names["torch", 0.001] == names["engine", 0.001]


def test_a_ready_pipeline_is_renamed_on_loading():
    rename = {"PERSON": "PER", "GPE": "LOC", "FAC": "LOC"}
    nlp = spacy.load("en_mg_web", config={"components.span_proposer.rename": rename})
    assert pairs(nlp("Barack Obama left Berlin.").ents) == [
        ("Barack Obama", "PER"),
        ("Berlin", "LOC"),
    ]


def test_name_types_give_each_name_a_mention_of_its_type(folder):
    nlp = spacy.load(folder)
    pipe = nlp.get_pipe("span_proposer")
    pipe.name_types = {"LOC": "ORG"}
    assert found(nlp(TEXT), "mg") == [NESTED[0], ("Ghent", "ORG"), NESTED[2]]
    pipe.threshold = 1
    assert found(nlp(TEXT), "mg") == [("Ghent", "ORG")]
    pipe.name_types = {"LOC": "PLACE"}
    with pytest.raises(ValueError, match="name_types has the label 'PLACE'"):
        nlp(TEXT)
