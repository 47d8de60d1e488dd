"""The docs' own commands, run as they are written."""

import gzip
import json
import os
import re
import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest
from helpers import NESTED, ROOT, TEXT, examples, fit, found


def label_studio_export():
    lines = (ROOT / "assets/sample/train.jsonl").read_text("utf-8").splitlines()
    for record in map(json.loads, lines):
        values = [{**span, "labels": [span["label"]]} for span in record["spans"]]
        results = [{"type": "labels", "value": value} for value in values]
        yield {"data": {"text": record["text"]}, "annotations": [{"result": results}]}


@pytest.mark.slow
def test_the_walk_from_label_studio_to_a_package(tmp_path):
    (tmp_path / "export.json").write_text(json.dumps(list(label_studio_export())))
    shutil.copy(ROOT / "assets/sample/test.jsonl", tmp_path / "texts.jsonl")
    page = (ROOT / "docs/label-studio.md").read_text("utf-8")
    script = "\n".join(re.findall(r"^    (.+)", page, re.MULTILINE))
    # The package is installed in an environment of its own, which sees this one.
    venv.create(tmp_path / "env", with_pip=True)
    paths = sysconfig.get_paths(vars={"base": tmp_path / "env"})
    outer = f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})"
    Path(paths["purelib"], "outer.pth").write_text(outer)
    environment = os.environ | {
        "PATH": paths["scripts"] + os.pathsep + os.environ["PATH"],
        "SPACY_CONFIG_OVERRIDES": "--training.max_steps 300 --training.eval_frequency 300",
    }
    script = f'spacy-mdrnn() {{ python -m spacy_mdrnn "$@"; }}\n{script}'
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "Use span_proposer" in done.stdout
    tasks = json.loads((tmp_path / "tasks.json").read_text("utf-8"))
    assert [len(task["predictions"][0]["result"]) > 10 for task in tasks] == [True] * 4


def test_adding_a_stage():
    page, names = (ROOT / "docs/stages.md").read_text("utf-8"), {}
    exec("\n".join(re.findall(r"```python\n(.+?)```", page, re.DOTALL)), names)
    nlp = fit(names["nlp"], examples(names["nlp"]), 60, rate=0.003)
    assert found(nlp(TEXT), "mg") == NESTED
    assert nlp.get_pipe("span_proposer").active_backend == "torch"


def test_links_between_pages():
    for page in [
        ROOT / "README.md",
        *ROOT.glob("docs/*.md"),
        *ROOT.glob("pipelines/*/*.md"),
    ]:
        for path, anchor in re.findall(
            r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")
        ):
            target = page.parent / path if path else page
            assert target.exists(), (page, path)
            if anchor:
                headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE)
                slugs = [
                    re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
                ]
                assert anchor in slugs, (page, path, anchor)


@pytest.mark.slow
def test_the_tutorial(shared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(shared / "data/drugs/patterns.jsonl", tmp_path)
    for name in ("training.jsonl", "eval.jsonl"):
        Path(name).write_bytes(
            gzip.decompress((shared / f"data/drugs/{name}.gz").read_bytes())
        )
    page, names = (ROOT / "docs/tutorial.md").read_text("utf-8"), {}
    exec("\n".join(re.findall(r"```python\n(.+?)```", page, re.DOTALL)), names)
    first = names["api"].evaluate(names["first"].path, "eval.jsonl").f1
    # The patterns alone score 0.425.
    assert 0.5 < first < names["result"].f1
