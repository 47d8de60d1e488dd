"""`pretrain`, with a tiny random transformer as the teacher."""

import re

import pytest
import spacy
from helpers import (
    MARKED,
    NESTED,
    TEXT,
    examples,
    fit,
    found,
    from_whole_config,
    gold_doc,
    pairs,
    weights,
    with_names,
    with_vectors,
    write,
)

from spacy_mdrnn.training.pretraining.student import Student

SMALL = ["--hidden-width", 16, "--depth", 1]


@pytest.fixture
def pretrain(cli, bert, tmp_path):
    blank = spacy.blank("en")
    texts = [gold_doc(blank, marked).text for marked in MARKED]
    write(tmp_path, {f"text/{n}.txt": text for n, text in enumerate(texts * 4)})

    def run(output, *options, teacher=bert, fails=False):
        arguments = "text", output, "--teacher", teacher, *SMALL, *options
        return cli("pretrain", *arguments, fails=fails)

    return run


def base_weights(folder):
    return weights(spacy.load(folder / "base").pipeline[0][1])


def test_the_student_learns_the_states_and_serves_as_a_base(pretrain, factory, tmp_path):
    with_vectors(0).to_disk(tmp_path / "vectors")
    printed = pretrain("out", "--epochs", 40, "--vectors", "vectors", "--license", "CC0")
    errors = list(map(float, re.findall(r"error is ([\d.]+)", printed)))
    assert len(errors) == 40 and errors[-1] < errors[0] / 2
    assert not spacy.load(tmp_path / "out/base")(TEXT).ents

    nlp = spacy.blank("en")
    pipe = nlp.add_pipe(factory)
    pipe.initialize(lambda: examples(nlp), nlp=nlp, base=str(tmp_path / "out/base"))
    scores = fit(nlp, examples(nlp), initialize=False).evaluate(examples(nlp))
    assert scores["spans_mg_f" if factory == "span_proposer" else "ents_f"] == 1
    assert nlp.meta["base"]["license"] == "CC0"


def test_a_fine_tuned_teacher_passes_on_its_spans(pretrain, bert, tmp_path):
    tok2vec = "components__span_proposer__model__tok2vec"
    teacher = from_whole_config(
        "span_proposer_trf",
        paths__transformer=str(bert),
        **{f"{tok2vec}__frozen_layers": 0, f"{tok2vec}__max_pieces": 60},
    )
    fit(teacher, with_names(teacher), 80).to_disk(tmp_path / "teacher")
    pretrain("out", "--epochs", 150, "--hidden-width", 48, teacher="teacher")
    doc = spacy.load(tmp_path / "out/base")(TEXT)
    assert (found(doc, "mg"), pairs(doc.ents)) == (NESTED, [("Ghent", "LOC")])


def test_stopped_and_started_again_it_gives_the_same_base(pretrain, monkeypatch, tmp_path):
    pretrain("whole", "--epochs", 4)
    save = Student._save

    def save_and_stop(student, checkpoint, rounds):
        save(student, checkpoint, rounds)
        if rounds == 2:
            raise OSError("stopped")

    with monkeypatch.context() as patched:
        patched.setattr(Student, "_save", save_and_stop)
        pretrain("parts", "--epochs", 4, fails=True)
    assert not (tmp_path / "parts/base").exists()
    printed = pretrain("parts", "--epochs", 4).rpartition("Took")[2]
    assert "Kept 1 shards" in printed
    assert re.findall(r"Round (\d)", printed) == ["3", "4"]
    assert base_weights(tmp_path / "parts") == base_weights(tmp_path / "whole")
    # Other settings keep the teacher's work, and start the student anew.
    assert "Round 1 of 3" in pretrain("parts", "--epochs", 3)


def test_processes_change_nothing(pretrain, tmp_path):
    pretrain("one", "--epochs", 2)
    pretrain("two", "--epochs", 2, "--n-process", 2)
    assert base_weights(tmp_path / "one") == base_weights(tmp_path / "two")


def test_held_out_documents_stay_out(pretrain, corpus, tmp_path):
    write(tmp_path, {"text/new.txt": "Snow fell on Bruges."})
    printed = pretrain("out", "--epochs", 1, "--held-out", corpus)
    assert "Left out 20 documents" in printed and "Took 4 of 4 words" in printed


def test_bad_input(pretrain, models):
    refusal = pretrain("out", teacher=models["span_proposer"], fails=True)
    assert "without a fine-tuned transformer" in refusal
    assert "no installed pipeline" in pretrain("out", "--vectors", "absent", fails=True)
