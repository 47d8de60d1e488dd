import json
import os
import re
import shlex
import shutil
import zipfile

import pytest
import spacy
import srsly
from helpers import ROOT, TEXT, found, python
from spacy.util import load_config

from scripts import unquoted
from scripts.project import convert


def test_the_language_follows_the_corpus(tmp_path):
    (folder := tmp_path / "conll2002").mkdir()
    for name in ("train", "testa", "testb"):
        (folder / f"ned.{name}").write_text("Gent N B-LOC\n")
    convert("dutch", tmp_path, tmp_path / "out", steps="10")
    config = load_config(tmp_path / "out/span_proposer.cfg", interpolate=True)
    assert config["nlp"]["lang"] == "nl"
    assert config["training"]["optimizer"]["learn_rate"]["total_steps"] == 12
    assert config["training"]["eval_frequency"] == 3


def test_a_users_own_files(tmp_path, corpus):
    shutil.copy(corpus, tmp_path / "train.spacy")
    (tmp_path / "dev.conll").write_text("Ghent B-LOC\n")
    with pytest.raises(
        ValueError, match=r"named test or test\.\*, found none.*none of: sample"
    ):
        convert("mine", tmp_path, tmp_path / "out")
    shutil.copy(ROOT / "assets/sample/test.jsonl", tmp_path)
    convert("mine", tmp_path, tmp_path / "out")
    assert sorted(p.stem for p in tmp_path.glob("out/*.spacy")) == ["dev", "test", "train"]


@pytest.mark.slow  # It builds a wheel, and installs it afresh.
def test_all_on_the_sample(tmp_path):
    project = tmp_path / "my project"
    shutil.copytree(ROOT / "assets/sample", project / "assets/sample")
    shutil.copytree(ROOT / "scripts", project / "scripts")
    shutil.copy(ROOT / "project.yml", project)
    printed = python("-m", "spacy", "project", "run", "all", project, timeout=900)
    assert "\n  The mayor of Ghent  PER" in printed
    assert "\n    Ghent  GPE" in printed
    scores = json.loads((project / "metrics/sample.json").read_text())["scores"]
    assert scores["spans_mg"]["f"] > 0.65
    assert scores["ents"]["f"] > 0.55
    with zipfile.ZipFile(next(project.glob("packages/sample/*.whl"))) as wheel:
        assert b"Requires-Dist: spacy-mdrnn" in wheel.read(
            "en_mentions-0.1.0.dist-info/METADATA"
        )
    assert "Skipping 'train-proposer'" in python(
        "-m", "spacy", "project", "run", "all", project
    )
    options = ["--vars.steps", "4", "--vars.source", "training/sample/combined"]
    printed = python("-m", "spacy", "project", "run", "extend", project, *options)
    assert "New labels: none" in printed
    extended = spacy.load(project / "training/extended/model-best")
    assert ("Ghent", "GPE") in found(extended(TEXT), "mg")


def test_its_steps_get_the_same_arguments_on_windows():
    """There, spaCy splits a step with shlex's other rules, which keep quotation marks."""
    for command in srsly.read_yaml(ROOT / "project.yml")["commands"]:
        for step in command["script"]:
            for value in ("my folder", ""):
                line = re.sub(r'(?<=")\$\{[\w.]+\}(?=")', value, step)
                arguments = shlex.split(line, posix=False)
                if arguments[2] == unquoted.__name__:
                    arguments = list(map(unquoted.unquoted, arguments))
                assert arguments == shlex.split(line)


def test_a_console_without_the_letters_of_a_label(tmp_path):
    record = {"text": "Łódź", "spans": [{"start": 0, "end": 4, "label": "MIEJSCOWOŚĆ"}]}
    (tmp_path / "my data.jsonl").write_text(json.dumps(record))
    arguments = "-m", "spacy_mdrnn", "convert", '"my data.jsonl"', "out.spacy"
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(ROOT)}
    printed = python("-m", unquoted.__name__, *arguments, cwd=tmp_path, env=environment)
    assert r"MIEJSCOWO\u015a\u0106 1" in printed
