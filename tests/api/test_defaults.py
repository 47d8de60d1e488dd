"""What is saved tells the truth, and a function leaves its caller's things alone."""

import csv
import logging
from pathlib import Path

import pytest
import spacy
from helpers import TEXT, examples, fit, small, with_details
from spacy.util import load_config

from spacy_mdrnn import api, progress


def saved_section(folder, name):
    return load_config(Path(folder, "config.cfg"))["components"][name]


@pytest.mark.parametrize("threshold", [None, 0.0])
def test_the_saved_config_has_the_bases_stages_and_the_threshold(records, base, threshold):
    trained = api.train(
        records,
        "out",
        dev=records,
        base=base,
        component="mention_detector",
        steps=4,
        threshold=threshold,
    )
    nlp = trained.load()
    for folder in (trained.path, "out"):
        section = saved_section(folder, "mention_detector")
        assert section["model"]["encode"]["hidden_width"] == 24
        assert section["model"]["decode"]["@architectures"] == "spacy-mdrnn.SpanDecoder.v1"
        assert section["threshold"] == pytest.approx(trained.threshold)
    assert nlp.get_pipe("mention_detector").threshold == pytest.approx(trained.threshold)
    assert threshold is None or trained.threshold == 0
    assert nlp.meta["license"] == "CC0"


def test_a_setting_from_code_is_in_the_saved_config(models):
    nlp = spacy.load(models["span_proposer"])
    nlp.get_pipe("span_proposer").overlap = "flat"
    nlp.to_disk("saved")
    assert saved_section("saved", "span_proposer")["overlap"] == "flat"


def test_evaluate_leaves_the_callers_pipeline_alone(models, records):
    nlp = spacy.load(models["span_proposer"])
    (pipe := nlp.get_pipe("span_proposer")).threshold = 0.999
    before = dict(pipe.cfg)
    api.evaluate(nlp, records, save_thresholds="tuned", html="report.html")
    assert pipe.cfg == before
    assert spacy.load("tuned").get_pipe("span_proposer").threshold < 0.999


def test_heads_reach_the_outputs_the_student_and_the_names():
    nlp = spacy.blank("en")
    nlp.add_pipe("span_proposer", config=small())
    fit(nlp, with_details(examples(nlp)))
    assert api.predict(nlp, [TEXT]).records[0]["spans"][0]["head"] == {"start": 4, "end": 9}
    api.predict(nlp, [TEXT], "out.csv")
    with open("out.csv", encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["head"] == "mayor"

    student = api.distill(nlp, [TEXT], output="student", base="none", steps=40).load()
    doc = student(TEXT)
    assert doc.spans["mg"][0]._.mention_head.text == "mayor"

    [name] = spacy.load("en_mg_web")("She met Laura Whitfield.").ents
    assert name._.mention_head in name


def test_a_long_stage_logs_its_progress_unless_the_level_is_raised(
    models, monkeypatch, capsys, caplog
):
    monkeypatch.setattr(progress, "_FIRST_SECONDS", 0)
    api.select(models["span_proposer"], [TEXT])
    assert "Reading the text: 1 records" in capsys.readouterr().out
    with caplog.at_level(logging.WARNING, "spacy_mdrnn"):
        api.select(models["span_proposer"], [TEXT])
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    "error", [MemoryError(), RuntimeError("DefaultCPUAllocator: can't allocate memory")]
)
def test_running_out_of_memory_is_a_message(cli, corpus, monkeypatch, error):
    def load(name):
        raise error

    monkeypatch.setattr(spacy, "load", load)
    assert "out of memory" in cli("evaluate", "en_mg_web", corpus, fails=True)
