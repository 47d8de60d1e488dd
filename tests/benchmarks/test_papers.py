import json
import shutil

import pytest
from ace_files import ACE, SGM, apf
from helpers import ROOT, python, write
from weasel.cli.run import project_run


@pytest.mark.usefixtures("in_this_process")
def test_the_workflow_writes_its_rows_and_resumes(tmp_path, capfd):
    for name in ("benchmarks", "scripts", "pipelines/recipes"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("runs"))
    for name in ("project.yml", "pipelines/table.cfg"):
        shutil.copy(ROOT / name, tmp_path / name)
    (folder := tmp_path / "assets/conll2002").mkdir(parents=True)
    for name in ("train", "testa", "testb"):
        (folder / f"ned.{name}").write_text("in Prep O\nGent N B-LOC\n\n" * 20)

    def run(rows, steps=2):
        options = {"vars.rows": rows, "vars.steps": steps, "vars.vectors_nl": "blank:nl"}
        project_run(tmp_path, "papers", overrides=options)
        return capfd.readouterr().out

    assert run("dutch/memm").count("Training on dutch") == 1
    assert run("dutch/memm,dutch/bas*").count("Training on dutch") == 1
    tables = (tmp_path / "training/papers/tables.md").read_text("utf-8")
    assert [line.split()[1] for line in tables.split("\n")[4:6]] == ["`memm`", "`basic`"]
    assert run("dutch/memm", steps=3).count("Training on dutch") == 1


def test_the_tables_across_the_domains_of_ace(tmp_path):
    files = {}
    for domain in ("bn", "nw", "wl"):
        for number in range(4):
            stem = f"ace2005/data/English/{domain}/timex2norm/{domain}_{number}"
            text = SGM.replace("</TEXT>", f" Page {domain} {number}.</TEXT>")
            files |= {f"{stem}.sgm": text, f"{stem}.apf.xml": apf(*ACE)}
    options = [
        "--corpus",
        "ace2005",
        "--vectors",
        "blank:en",
        "--folds",
        "2",
        "--steps",
        "2",
    ]
    paths = ["--data", write(tmp_path, files), "--output", tmp_path / "out"]
    python("-m", "benchmarks", "domains", *options, *paths, timeout=900, cwd=ROOT)
    rows = json.loads((tmp_path / "out/results.json").read_text("utf-8"))["domains-ace2005"]
    assert list(rows[0]) == ["trained on `news`", "binary features", "`news`", "`wl`"]
    systems = ["MEMM", "BASIC", "BIDIRECT", "the default"]
    assert [row["trained on `news`"] for row in rows] == systems * 2
    matrix = json.loads((tmp_path / "out/bidirect+features/matrix.json").read_text("utf-8"))
    assert set(matrix["cells"]) == {"news", "wl"}
