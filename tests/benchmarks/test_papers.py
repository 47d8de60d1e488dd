import shutil

import pytest
from helpers import ROOT, python


@pytest.mark.slow
def test_the_workflow_writes_its_rows_and_resumes(tmp_path):
    for name in ("benchmarks", "configs"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("runs"))
    shutil.copy(ROOT / "project.yml", tmp_path)
    (folder := tmp_path / "assets/conll2002").mkdir(parents=True)
    for name in ("train", "testa", "testb"):
        (folder / f"ned.{name}").write_text("in Prep O\nGent N B-LOC\n\n" * 20)

    def run(rows, steps=2):
        options = f"--vars.rows {rows} --vars.steps {steps} --vars.vectors_nl blank:nl"
        return python("-m", "spacy", "project", "run", "papers", tmp_path, *options.split())

    assert run("dutch/memm").count("Training on dutch") == 1
    assert run("dutch/memm,dutch/bas*").count("Training on dutch") == 1
    tables = (tmp_path / "training/papers/tables.md").read_text("utf-8")
    assert [line.split()[1] for line in tables.split("\n")[2:4]] == ["memm", "basic"]
    assert run("dutch/memm", steps=3).count("Training on dutch") == 1
