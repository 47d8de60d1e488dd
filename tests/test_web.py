"""The ready pipeline for modern English."""

import csv
import json
import re

import pytest
import spacy
from helpers import ROOT, examples, pairs, with_vectors

from spacy_mdrnn import api


@pytest.fixture(scope="module")
def web():
    return spacy.load("en_mg_web")


def test_the_readmes_first_lines():
    readme, names = (ROOT / "README.md").read_text("utf-8"), {}
    exec(re.search(r"```python\n(.+?)```", readme, re.DOTALL)[1], names)
    doc = names["doc"]
    assert [str(chain.mentions) for chain in names["story"]._.mention_chains[:2]] == [
        "[Apple, The company, its]",
        "[Ann Lee, she]",
    ]
    assert pairs(doc.ents) == [("Nairobi", "GPE"), ("Siemens", "ORG"), ("Monday", "DATE")]
    assert [
        (span.text, span.label_, span._.mention_kind, span._.mention_head.text)
        for span in list(doc.spans["mg"])[:4]
    ] == [
        ("The mayor of Nairobi", "PER", "nominal", "mayor"),
        ("Nairobi", "LOC", "name", "Nairobi"),
        ("her brother", "PER", "nominal", "brother"),
        ("her", "PER", "pronoun", "her"),
    ]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("The former president Barack Obama met her.", ["Barack Obama"]),
        (
            "i saw angela merkel at google in new york",
            ["angela merkel", "google", "new york"],
        ),
        (
            "From: Priya Raghunathan\nTo: Oluwaseun Adeyemi; Chen Wei\nSubject: Visit",
            ["Priya Raghunathan", "Oluwaseun Adeyemi", "Chen Wei"],
        ),
        (
            "Attendees:\nNguyen Van An\nFatima Al-Sayed\nMaría José Carreño",
            ["Nguyen Van An", "Fatima Al-Sayed", "María José Carreño"],
        ),
    ],
)
def test_its_ents_are_bare_names(web, text, names):
    assert [ent.text for ent in web(text).ents] == names


def test_it_has_spacys_labels(web):
    doc = web("Apple released the iPhone 15 on September 22 for $799.")
    assert pairs(doc.ents) == [
        ("Apple", "ORG"),
        ("iPhone 15", "PRODUCT"),
        ("September 22", "DATE"),
        ("799", "MONEY"),
    ]
    assert all(ent._.mention_score and ent._.mention_head in ent for ent in doc.ents)
    assert len(web.get_pipe("span_proposer").name_labels) == 18


@pytest.mark.parametrize(
    ("text", "name", "label"),
    [
        ("A letter came from T. R. Okafor today.", "T. R. Okafor", "PERSON"),
        ("They hired Quist & Abara LLP last year.", "Quist & Abara LLP", "ORG"),
        ("The lender is Northgate Capital, L.P.", "Northgate Capital, L.P.", "ORG"),
        ("Guest: Tanaka, Yumi", "Tanaka, Yumi", "PERSON"),
        ("It was sold to Henry Alcott, Jr. in May.", "Henry Alcott, Jr.", "PERSON"),
        ("Rosa Imani\n48 Alder Lane\nLeeds", "48 Alder Lane", "FAC"),
        ("She left the United Nations' main hall.", "United Nations", "ORG"),
    ],
)
def test_the_shapes_of_names(web, text, name, label):
    assert (name, label) in pairs(web(text).ents)


def test_a_surname_stays_a_person_unless_the_text_says_otherwise(web):
    doc = web(
        "Tina Denver joined us. Denver said that she was glad. She then flew to Denver."
    )
    assert [ent.label_ for ent in doc.ents] == ["PERSON", "PERSON", "GPE"]


def test_each_person_organisation_and_place_has_its_mention(web):
    types = web.get_pipe("span_proposer").name_types
    lines = (ROOT / "assets/sample/train.jsonl").read_text("utf-8").splitlines()
    texts = [json.loads(line)["text"] for line in lines]
    ents = [
        ent for doc in web.pipe(texts + list(map(str.lower, texts))) for ent in doc.ents
    ]
    assert len(ents := [ent for ent in ents if ent.label_ in types]) > 100
    for ent in ents:
        assert types[ent.label_] in {
            span.label_
            for span in ent.doc.spans["mg"]
            if span.start <= ent.start <= span._.mention_head.i < ent.end <= span.end
        }


def test_it_runs_in_a_pipeline_with_other_vectors_and_entities(web):
    nlp = with_vectors(0)
    patterns = [
        {"label": "PERSON", "pattern": "Obama"},
        {"label": "DATE", "pattern": "today"},
    ]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.add_pipe("span_proposer", source=web).overwrite = ["PERSON"]
    assert pairs(nlp("Barack Obama spoke today.").ents) == [
        ("Barack Obama", "PERSON"),
        ("today", "DATE"),
    ]


def test_train_starts_from_it_and_names_its_licence(tmp_path, capsys):
    data = examples(spacy.blank("en"))
    trained = api.train(data, tmp_path, dev=data, steps=4)
    assert "en_mg_web, whose licence is CC BY-SA 4.0" in capsys.readouterr().out
    assert trained.load().meta["base"]["license"] == "CC BY-SA 4.0"


@pytest.mark.parametrize("place", ["Boston", "Sydney", "Orlando"])
def test_a_byline_does_not_take_over_a_place(web, place):
    doc = web(
        f"By Nora {place}\n\nFloods hit {place} on Monday. The mayor of {place} spoke."
    )
    assert [ent.label_ for ent in doc.ents if ent.text == place] == ["GPE", "GPE"]


@pytest.mark.parametrize("space", ["\u00a0", "\u202f", " \u00a0"])
def test_unusual_spaces_change_no_name(web, space):
    doc = web(f"Dr.{space}Ilse Vos can't{space}come to Ghent.")
    assert pairs(doc.ents) == [("Ilse Vos", "PERSON"), ("Ghent", "GPE")]


@pytest.mark.parametrize("name", ["out.csv", "out.tsv"])
def test_a_table_has_the_entities_beside_the_mentions(web, tmp_path, name):
    api.predict("en_mg_web", ["A friend of Ann Lee paid $799."], tmp_path / name)
    with (tmp_path / name).open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="," if name == "out.csv" else "\t"))
    found = {(row["layer"], row["text"], row["label"]) for row in rows}
    assert found >= {
        ("entity", "Ann Lee", "PERSON"),
        ("entity", "799", "MONEY"),
        ("mention", "A friend of Ann Lee", "PER"),
    }


def test_evaluate_says_when_the_labels_have_other_names(web):
    spans = [
        {"start": 0, "end": 7, "label": "person"},
        {"start": 13, "end": 18, "label": "place"},
    ]
    gold = [{"text": "Ann Lee left Paris.", "spans": spans}] * 5
    assert "--rename" in str(api.evaluate(web, gold))
