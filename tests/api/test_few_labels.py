"""`train` and `extend` on a few dozen sentences."""

import json
from pathlib import Path

import pytest
import spacy
from helpers import load, pairs

from spacy_mdrnn import InputError, api

FORMS = [
    "The recipe calls for {} and a little salt.",
    "Stir in the {} at the very end.",
    "{} gives the soup its colour.",
    "We grow {} on the balcony.",
]
SPICES = ["basil", "cumin", "saffron", "paprika", "thyme", "oregano", "turmeric", "parsley"]
UNRELATED = [
    "The ferry leaves Dover at nine.",
    "Oskar Lindgren repaired the roof.",
    "Her printer needs paper and ink.",
    "Unemployment fell for a third month.",
    "Two dogs chased a ball across the lawn.",
    "The judge adjourned the hearing.",
]


def record(form, term, label="SPICE"):
    start = form.index("{}")
    span = {"start": start, "end": start + len(term), "label": label}
    return {"text": form.format(term), "spans": [span]}


RECORDS = [record(form, term) for term in SPICES for form in FORMS]


def mentions(nlp):
    return [(pairs(doc.spans["mg"]), pairs(doc.ents)) for doc in nlp.pipe(UNRELATED)]


def test_a_small_model_knows_what_is_not_its_label():
    trained = api.train(RECORDS, "out", steps=100)
    nlp = trained.load()
    assert not any(doc.ents for doc in nlp.pipe(UNRELATED))
    assert pairs(nlp(FORMS[0].format("rosemary")).ents) == [("rosemary", "SPICE")]
    assert trained.threshold == 0.25
    assert "too few mentions to judge" in str(trained) and "95% interval" in str(trained)


def test_everyday_sentences_deny_nothing_that_is_like_the_gold():
    names = ["Ilse Vos", "Tom Okafor", "Mei Tanaka", "Carlos Ruiz", "Anna", "Mr Petrov"]
    forms = ["{} signed the letter.", "We thanked {} for the lift."]
    api.train([record(f, n, "WHO") for f in forms for n in names], "out", steps=1)
    kept = [doc.text for doc in load("out/corpus/background.spacy")]
    labels = {e.label_ for doc in spacy.load("en_mg_web").pipe(kept) for e in doc.ents}
    assert len(kept) > 100 and "PERSON" not in labels and "GPE" in labels


def test_extend_keeps_what_the_model_knew():
    extended = api.extend("en_mg_web", RECORDS[4:], RECORDS[:4], "out", steps=150)
    nlp = extended.load()
    before, after = mentions(spacy.load("en_mg_web")), mentions(nlp)
    assert [ents for _, ents in after] == [ents for _, ents in before]
    known, found = ({m for spans, _ in docs for m in spans} for docs in (before, after))
    assert known <= found and len(found - known) <= len(known) / 5
    doc = nlp("Ilse Vos lives in Ghent. " + RECORDS[0]["text"])
    assert pairs(doc.ents) == [("Ilse Vos", "PERSON"), ("Ghent", "GPE"), ("basil", "SPICE")]
    assert "of the old labels' mentions in doc.ents have changed" in str(extended)


def test_a_bare_list_is_refused():
    with pytest.raises(InputError, match="list of names.*bootstrap"):
        api.train([record("{}", name) for name in SPICES], "out")


def test_text_in_which_every_word_has_a_label_is_no_list(base):
    spans = [{"start": 0, "end": 2, "label": "NO"}, {"start": 3, "end": 11, "label": "ST"}]
    records = [{"text": f"{n} Elm Road", "spans": spans} for n in range(10, 40)]
    assert api.train(records, "out", base=base, steps=1).load().pipe_labels


@pytest.mark.parametrize("tool", ["prodigy", "doccano"])
def test_the_random_passages_of_select_are_the_dev_set(models, base, tool):
    texts = [f"The mayor of Ghent met her at {n}." for n in range(30)]
    chosen = api.select(
        models["span_proposer"], texts, "tasks.jsonl", format=tool, count=30
    )
    tasks = map(json.loads, Path("tasks.jsonl").read_text().splitlines())
    answer = {"answer": "accept"} if tool == "prodigy" else {}
    api.train([task | answer for task in tasks], "out", base=base, steps=1)
    drawn = {passage.text for passage in chosen.passages if passage.is_random}
    assert len(drawn) == 3 and {doc.text for doc in load("out/corpus/dev.spacy")} == drawn


def test_select_gives_prodigy_its_tokens_and_warns_of_doccanos_overlap(models):
    model, texts = models["span_proposer"], ["The mayor of Ghent met her.\nSo  it goes."]
    api.select(model, texts, "tasks.jsonl")
    task = json.loads(Path("tasks.jsonl").read_text().splitlines()[0])
    tokens = task["tokens"]
    assert "".join(token["text"] + " " * token["ws"] for token in tokens) == task["text"]
    assert task["spans"]
    for span in task["spans"]:
        edges = tokens[span["token_start"]]["start"], tokens[span["token_end"]]["end"]
        assert edges == (span["start"], span["end"])
    assert "Allow overlapping" in str(api.select(model, texts, "d.jsonl", format="doccano"))
