import json

import pytest
import spacy
from helpers import (
    EXPECTED,
    FLAT,
    KEYS,
    MARKED,
    NESTED,
    ROOT,
    TEXT,
    found,
    gold_doc,
    load,
    pairs,
    write,
)
from hypothesis import given
from hypothesis import strategies as st
from spacy.language import Language
from spacy.tokens import DocBin, Span, SpanGroup
from spacy.util import load_config

from spacy_mdrnn.text.segmenter.passages import cut_text

FILLER = "Nothing of note happened in the long grey weeks that followed, day after day."
HELD_OUT = (
    "[PER She] didn't know the road that ran from the old mill "
    "down to the grey river, and on through the marshes to the sea."
)


@pytest.fixture
def distill(cli, tmp_path, corpus):
    """Runs the command with a small student, by default on the files in text/."""
    blank = spacy.blank("en")
    DocBin(docs=[gold_doc(blank, HELD_OUT)]).to_disk(tmp_path / "dev.spacy")
    for name in KEYS:
        sizes = {"embed.width": 32, "embed.char_width": 16, "encode.hidden_width": 24}
        overrides = {f"components.{name}.model.{k}": v for k, v in sizes.items()}
        overrides["training.optimizer.learn_rate.warmup_steps"] = 2
        overrides["training.optimizer.learn_rate.initial_rate"] = 0.02
        config = load_config(
            ROOT / f"spacy_mdrnn/configs/{name}.cfg", overrides, interpolate=False
        )
        config.to_disk(tmp_path / f"{name}.cfg", interpolate=False)

    def run(teacher, *options, student="span_proposer", steps=4, text="text", fails=False):
        arguments = [teacher, text, corpus, "dev.spacy", "out", "--steps", steps]
        return cli(
            "distill", *arguments, "--config", f"{student}.cfg", *options, fails=fails
        )

    return run


@pytest.fixture
def ruler(tmp_path):
    """A teacher without scores, whose labels are not the gold's."""
    nlp = spacy.blank("en")
    names = {"Zork": "PERSON", "Ghent": "GPE", "Monday": "DATE", "Acme": "ORG"}
    nlp.add_pipe("entity_ruler").add_patterns(
        [{"label": label, "pattern": name} for name, label in names.items()]
    )
    nlp.to_disk(tmp_path / "ruler")
    return "ruler"


def silver(tmp_path, student="span_proposer"):
    files = sorted((tmp_path / "out" / student / "model-labelled").iterdir())
    return [doc for file in files for doc in load(file)]


def test_a_student_learns_from_the_teacher_and_the_gold(distill, ruler, factory, tmp_path):
    # The new word comes after the hundred Examples that spaCy would build a vocabulary from.
    text = "Rain fell. " * 120 + "Zork left Ghent on Monday. Acme closed. " * 30
    write(tmp_path, {"text/a.txt": text})
    options = "--rename", "PERSON=PER", "--gold-share", 0.6
    printed = distill(ruler, *options, student=factory, steps=200)
    assert "Left out the labels that the gold lacks: DATE 30" in printed
    folder = tmp_path / "out" / factory / "model-last"
    nlp = spacy.load(folder)
    taught = found(nlp("Zork left Ghent on Monday."), KEYS[factory])
    assert taught == [("Zork", "PER"), ("Ghent", "GPE")]
    assert found(nlp(TEXT), KEYS[factory]) == EXPECTED[factory]
    assert "zork" in (folder / factory / "model.json").read_text("utf-8")
    teacher = nlp.meta["distilled"]["teacher"]
    assert {d.spans["mg"].attrs["model_labelled"] for d in silver(tmp_path, factory)} == {
        teacher
    }
    assert nlp.config["training"]["max_epochs"] == -1


def test_a_label_that_the_teacher_never_gives_is_named(distill, ruler, tmp_path):
    write(tmp_path, {"text/a.txt": "Zork left Ghent."})
    assert "The teacher found no ORG" in distill(ruler, "--rename", "PERSON=PER")


def test_a_long_run_outlasts_the_configs_patience(distill, ruler, tmp_path):
    write(tmp_path, {"text/a.txt": TEXT})
    path = tmp_path / "span_proposer.cfg"
    config = load_config(path, {"training.patience": 2}, interpolate=False)
    config.to_disk(path, interpolate=False)
    rows = [line.split() for line in distill(ruler, steps=12).splitlines()]
    assert [row[1] for row in rows if row and row[0].isdecimal()][-1] == "12"


@Language.factory("scripted", assigns=["doc.spans"], default_config={"spans_key": "sc"})
def make_scripted(nlp, name, spans_key):
    def annotate(doc):
        spans = [Span(doc, 0, 4, "PER"), Span(doc, 3, 4, "GPE"), Span(doc, 5, 6, "PER")]
        doc.spans[spans_key] = SpanGroup(
            doc, spans=spans, attrs={"scores": [0.3, 0.6, 0.9]}
        )
        return doc

    return annotate


def test_unsure_spans_are_unknown(distill, tmp_path):
    write(tmp_path, {"text/a.txt": TEXT})
    teacher = spacy.blank("en")
    teacher.add_pipe("scripted")
    teacher.to_disk(tmp_path / "teacher")
    assert "2 sure; 1 unsure" in distill("teacher")
    [doc] = silver(tmp_path)
    assert found(doc, "mg") == [("Ghent", "GPE"), ("her", "PER")]
    assert [span.text for span in doc.spans["mg_unknown"]] == ["The mayor of Ghent"]
    assert [token.ent_iob_ for token in doc] == ["", "", "", "", "O", "B", "O"]

    assert "Kept the labels" in distill("teacher", "--sure", 0.25)
    [doc] = silver(tmp_path)
    assert found(doc, "mg") == NESTED
    assert pairs(doc.ents) == FLAT


def test_the_teachers_own_threshold_hides_nothing(distill, models, tmp_path):
    write(tmp_path, {"text/a.txt": TEXT})
    teacher = spacy.load(models["span_proposer"])
    teacher.get_pipe("span_proposer").label_thresholds = {"PER": 1.0, "GPE": 1.0}
    teacher.to_disk(tmp_path / "teacher")
    distill("teacher")
    [doc] = silver(tmp_path)
    assert found(doc, "mg") == NESTED


def test_held_out_documents_stay_out_whole(distill, ruler, tmp_path):
    respelled = HELD_OUT[5:].replace("]", "").replace("'", "’").replace(" old ", "\nOLD ")
    DocBin(docs=[gold_doc(spacy.blank("en"), MARKED[1])]).to_disk(tmp_path / "test.spacy")
    books = {
        "text/dev.txt": f"Ghent. {FILLER}\n\n" * 50 + respelled,
        "text/test.txt": "Ilse Vos chairs the Ghent Harbour Board.",
        "text/other.txt": f"Ghent. {FILLER}",
    }
    write(tmp_path, books)
    assert "Left out 2 documents" in distill(ruler, "--test", "test.spacy")
    assert [doc.spans["mg"].attrs["id"] for doc in silver(tmp_path)] == ["other.txt@0"]


def test_the_sample_is_seeded_and_its_labels_are_kept(distill, ruler, tmp_path):
    lines = [json.dumps({"text": f"Ghent {number} " * 5}) for number in range(200)]
    write(tmp_path, {"text/a.jsonl": "\n".join([*lines, "{broken"])})
    printed = distill(ruler, "--words", 300)
    assert "Took 300 of 2,000 words" in printed
    assert "Rejected 1 records" in printed
    assert "line 201" in (tmp_path / "out/rejects.jsonl").read_text("utf-8")
    first = [doc.text for doc in silver(tmp_path)]

    assert "Kept the labels" in distill(ruler, "--words", 300, student="mention_detector")
    assert [doc.text for doc in silver(tmp_path, "mention_detector")] == first
    assert "another sample" in distill(ruler, "--words", 300, "--seed", 1, fails=True)
    distill(ruler, "--words", 300, "--seed", 1, "--restart")
    assert [doc.text for doc in silver(tmp_path)] != first


@pytest.mark.parametrize(
    "text, options, message",
    [
        ("Zork", [], "It found: PERSON 1. --rename"),
        (" \n", [], "no text to label"),
        ("Ghent", ["--sure", 0.1], "--unsure (0.2) must not be over"),
        ("Ghent", ["--config", "nothing"], "is no file, and none of"),
        ("Ghent", ["--config", "combined"], "trains nothing"),
        ("Ghent", ["--vectors", "no_such_vectors"], "no_such_vectors"),
    ],
)
def test_bad_input(distill, ruler, tmp_path, text, options, message):
    write(tmp_path, {"text/a.txt": text})
    assert message in distill(ruler, *options, fails=True)
    assert not list(tmp_path.glob("out/*/model-last"))


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["word ", "x", "\n\n", "The end. ", "。"]), st.integers(1, 4000)
        ),
        max_size=6,
    )
)
def test_passages_lose_no_text(runs):
    text = "".join(piece * count for piece, count in runs)
    passages = [(start, text[start:end]) for start, end in cut_text(text)]
    assert all(len(own) <= 6000 for _, own in passages)
    assert "".join(own for _, own in passages) == text
