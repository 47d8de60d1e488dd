"""The ready pipeline for modern English."""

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
    assert pairs(doc.ents) == [("Nairobi", "LOC"), ("Siemens", "ORG")]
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


def test_it_runs_in_a_pipeline_with_other_vectors_and_entities(web):
    nlp = with_vectors(0)
    patterns = [
        {"label": "PERSON", "pattern": "Obama"},
        {"label": "DATE", "pattern": "today"},
    ]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.add_pipe("span_proposer", source=web).overwrite = ["PERSON"]
    assert pairs(nlp("Barack Obama spoke today.").ents) == [
        ("Barack Obama", "PER"),
        ("today", "DATE"),
    ]


def test_train_starts_from_it_and_names_its_licence(tmp_path, capsys):
    data = examples(spacy.blank("en"))
    trained = api.train(data, tmp_path, dev=data, steps=4)
    assert "en_mg_web, whose licence is CC BY-SA 4.0" in capsys.readouterr().out
    assert trained.load().meta["base"]["license"] == "CC BY-SA 4.0"
