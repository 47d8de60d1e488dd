import json
import shutil

import pytest
from helpers import ROOT
from weasel.cli import run as project


@pytest.mark.usefixtures("in_this_process")
def test_the_workflow_distills_both_components(bert, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "assets/sample", tmp_path / "assets/sample")
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    shutil.copy(ROOT / "project.yml", tmp_path)
    tok2vec = "--components.span_proposer.model.tok2vec"
    overrides = f"{tok2vec}.max_pieces 60 {tok2vec}.frozen_layers 0"
    # The sample's folder has the dev and test texts too, which must stay out.
    settings = {"transformer": bert, "plain_text": "assets/sample", "steps": 120}
    monkeypatch.setenv("SPACY_CONFIG_OVERRIDES", overrides)
    variables = {f"vars.{name}": str(value) for name, value in settings.items()}
    project.project_run(tmp_path, "distill", overrides=variables)
    printed = capsys.readouterr().out
    held_out = [ROOT / f"assets/sample/{name}.jsonl" for name in ("dev", "test")]
    count = sum(len(path.read_text("utf-8").splitlines()) for path in held_out)
    assert f"Left out {count} documents" in printed
    assert printed.count("Kept the labels") == 1
    for name, layer in (("detector", "ents"), ("proposer", "spans_mg")):
        metrics = tmp_path / f"metrics/sample-distilled-{name}.json"
        assert json.loads(metrics.read_text())["scores"][layer]["correct"] > 0
