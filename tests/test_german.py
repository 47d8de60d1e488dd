"""The ready pipeline for German, which is also its base."""

import pytest
import spacy
from helpers import pairs

from spacy_mdrnn import api

NAMES = [("Jana Wegener", "PER"), ("Siemens", "ORG"), ("Hamburg", "LOC")]


@pytest.fixture(scope="module")
def nlp():
    return spacy.load("de_mg_web")


def test_entities_have_spacys_labels(nlp):
    doc = nlp("Jana Wegener vertritt Siemens in Hamburg gegen eine französische Firma.")
    assert pairs(doc.ents) == [*NAMES, ("französische", "MISC")]
    assert pairs(doc.spans["mg"]) == [*NAMES, ("französische", "LOCderiv")]
    assert all(0 < ent._.mention_score <= 1 for ent in doc.ents)


def test_names_nest_and_are_parts_of_words(nlp):
    doc = nlp("Der Siemens-Chef hat an der Universität Hamburg studiert.")
    assert pairs(doc.spans["mg"]) == [
        ("Siemens-Chef", "ORGpart"),
        ("Universität Hamburg", "ORG"),
        ("Hamburg", "LOC"),
    ]
    assert pairs(doc.ents) == [("Siemens-Chef", "MISC"), ("Universität Hamburg", "ORG")]


@pytest.mark.parametrize("recase", [str.lower, str.upper])
def test_case_is_not_needed(nlp, recase):
    doc = nlp(recase("Gestern hat Jana Wegener bei Siemens in Hamburg angefangen."))
    assert pairs(doc.ents) == [(recase(name), label) for name, label in NAMES]


@pytest.mark.parametrize(
    "text",
    [
        '<p><b>Jana Wegener</b> arbeitet bei <a href="/wiki/Bosch">Siemens</a> in Hamburg.</p>',
        "- **Jana Wegener** arbeitet bei [Siemens](https://example.com/Bosch) in _Hamburg_.",
        '{"text":"Jana Wegener arbeitet bei Siemens in Hamburg"}',
        "„Jana Wegener“ arbeitet seit dem 3. Mai u. a. bei »Siemens« in Hamburg.",
    ],
)
def test_names_are_found_in_markup_and_quotes(nlp, text):
    assert pairs(nlp(text).ents) == NAMES


def test_the_full_stop_of_an_ordinal_cuts_no_name(nlp):
    doc = nlp("Er spielte damals für den 1. FC Köln. Danach zog er nach Bremen.")
    assert pairs(doc.ents) == [("1. FC Köln", "ORG"), ("Bremen", "LOC")]


def test_a_few_sentences_do_not_make_every_noun_a_person(tmp_path):
    people = ["Anna Berger", "Jonas", "Frau Keller", "Mehmet Aydin", "Lena Vogt", "Paul"]
    frames = [
        "Ich habe {} gestern angerufen.",
        "Bitte frag {} nach dem Termin.",
        "Wir treffen {} um neun Uhr.",
        "Heute kommt {} später.",
        "Hast du {} schon gesehen?",
    ]
    gold = [
        {
            "text": frame.format(name),
            "spans": [
                {"start": (at := frame.index("{")), "end": at + len(name), "label": "NAME"}
            ],
        }
        for frame in frames
        for name in people
    ]
    nlp = api.train(gold, tmp_path, lang="de", steps=60).load()
    assert (nlp.lang, nlp.meta["license"]) == ("de", "CC BY-SA 4.0")
    assert "de_mg_web" in str(nlp.meta["base"])
    assert not nlp("Ich habe den Drucker gestern repariert.").ents
    assert pairs(nlp("Ich habe Clara Neumann besucht.").ents) == [("Clara Neumann", "NAME")]
