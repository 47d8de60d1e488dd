"""The ready pipeline for novels."""

import json
import re

import pytest
import spacy
from helpers import ROOT, pairs

from scripts.project import convert

PACKAGE = ROOT / "pipelines/en_mg_literary"


def test_nested_mentions_with_their_kinds():
    text = "The captain of the ship took his daughter to a small inn in Dover."
    doc = spacy.load("en_mg_literary")(text)
    found = [(s.text, s.label_, s._.mention_kind) for s in doc.spans["mg"]]
    assert found == [
        ("The captain of the ship", "PER", "nominal"),
        ("the ship", "VEH", "nominal"),
        ("his daughter", "PER", "nominal"),
        ("his", "PER", "pronoun"),
        ("a small inn in Dover", "FAC", "nominal"),
        ("Dover", "GPE", "name"),
    ]
    assert pairs(doc.ents) == [("Dover", "GPE")]


def test_no_mention_ends_inside_a_compound():
    doc = spacy.load("en_mg_literary")("He met his father-in-law at the parlour-door.")
    found = {span.text for span in doc.spans["mg"]}
    # A door is no place, but that mistake would not cut its word.
    assert found - {"the parlour-door"} == {"He", "his father-in-law", "his"}


@pytest.mark.parametrize("name", ["Mrs_. Gilbert", "Miss_ Taylor", "Mr._ Dixon"])
def test_italics_cut_no_mention(name):
    doc = spacy.load("en_mg_literary")(f"It was _{name} who came.\n\n_")
    assert pairs(doc.ents) == [(name, "PER")]


def test_predict_with_it(cli, tmp_path):
    (tmp_path / "book.txt").write_text(
        "“Is _she_ in\nLondon?” asked Mr. Knightley.", "utf-8"
    )
    cli("predict", "en_mg_literary", "book.txt", "out.jsonl")
    record = json.loads((tmp_path / "out.jsonl").read_text("utf-8"))
    names = [("London", "GPE"), ("Mr. Knightley", "PER")]
    assert [(s["text"], s["label"]) for s in record["spans"]] == [("she", "PER"), *names]
    assert [(s["text"], s["label"]) for s in record["ents"]] == names


@pytest.mark.slow
def test_the_card_has_its_score(shared, cli, tmp_path):
    convert("litbank-mentions", shared / "data", tmp_path)
    cli("evaluate", "en_mg_literary", "test.spacy", "--output", "scores.json")
    scores = json.loads((tmp_path / "scores.json").read_text())["scores"]["spans_mg"]
    [row] = re.findall(r"^\| all \|.*", (PACKAGE / "README.md").read_text("utf-8"), re.M)
    assert float(row.split("|")[-2]) == pytest.approx(100 * scores["f"], abs=0.1)
