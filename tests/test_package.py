import ast
import json
import re
import shutil
import subprocess
import sysconfig
import venv
from importlib.metadata import distribution
from pathlib import Path

import pytest
import spacy
from helpers import ROOT, copy_of_the_source, python
from setuptools import find_packages

# Each imports only from those before it.
ROOMS = re.findall(
    r"^\| `(\w+)/` \|", (ROOT / "docs/development.md").read_text("utf-8"), re.MULTILINE
)
SOURCES = list((ROOT / "spacy_mdrnn").rglob("*.py"))


def test_each_folder_is_a_room():
    assert set(ROOMS) == {p.parent.name for p in ROOT.glob("spacy_mdrnn/*/__init__.py")}


def test_each_folder_is_installed():
    folders = {".".join(path.parent.relative_to(ROOT).parts) for path in SOURCES}
    assert folders == set(find_packages(ROOT, include=["spacy_mdrnn*"]))


@pytest.mark.parametrize("room", ROOMS)
def test_import_directions(room):
    allowed = {"errors", "progress", "defaults", *ROOMS[: ROOMS.index(room)]}
    for path in (ROOT / "spacy_mdrnn" / room).rglob("*.py"):
        to_package = len(path.relative_to(ROOT).parts) - 1
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                top = (node.module or "").split(".")[0]
                assert node.level != to_package or top in allowed, path
                assert top != "spacy_mdrnn", path
                assert room != "nn" or top not in ("spacy", "thinc"), path
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert room != "engine" or "torch" not in ast.unparse(node), path
                assert "unittest" not in ast.unparse(node), path


def test_every_registered_name_has_an_entry_point_and_is_documented():
    spacy.blank("en")
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    texts = [
        p.read_text("utf-8") for p in (*SOURCES, *ROOT.glob("spacy_mdrnn/configs/*.cfg"))
    ]
    names = set(re.findall(r"spacy-mdrnn\.\w+\.v\d+", "".join([reference, *texts])))
    points = [
        p for p in distribution("spacy-mdrnn").entry_points if p.group != "console_scripts"
    ]
    factories = {point.name for point in points if point.group == "spacy_factories"}
    assert {point.name for point in points} - factories == names
    for point in points:
        assert callable(point.load())
        assert point.name in getattr(spacy.registry, point.group.partition("_")[2])
        assert f"`{point.name}`" in reference


def test_another_pipeline_imports_little_of_ours():
    script = "import sys, spacy; spacy.blank('en'); print(*sys.modules)"
    ours = [name for name in python("-c", script).split() if name.startswith("spacy_mdrnn")]
    assert 0 < len(ours) <= 10


@pytest.mark.slow
@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installed_outside_the_checkout(route, tmp_path):
    source = copy_of_the_source(tmp_path / "source")
    if route == "wheel":
        python("-m", "pip", "wheel", "--no-deps", "-w", tmp_path, source)
        [requirement] = tmp_path.glob("*.whl")
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org"]
        for arguments in (["init"], ["add", "."], ["commit", "-m", "Test"]):
            subprocess.run([*git, *arguments], cwd=source, check=True, capture_output=True)
        requirement = f"git+{source.as_uri()}"

    venv.create(tmp_path / "env", with_pip=True)
    paths = sysconfig.get_paths(vars={"base": tmp_path / "env"})
    executable = shutil.which("python", path=paths["scripts"])
    python("-m", "pip", "install", "--no-deps", requirement, executable=executable)
    shutil.rmtree(source)
    # The dependencies come from this environment. Its own .pth files, and with them the
    # editable install, stay out.
    Path(paths["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    def run(*arguments):
        return python(*arguments, executable=executable, cwd=tmp_path)

    assert str(tmp_path) in run("-c", "import spacy_mdrnn; print(spacy_mdrnn.__file__)")
    run("-c", "import spacy_mdrnn.engine._kernel")
    script, sample = Path(paths["scripts"], "spacy-mdrnn"), ROOT / "assets/sample"
    run(script, "init", "span_proposer")
    run(script, "convert", sample / "dev.jsonl", "dev.spacy")
    options = "--paths.train dev.spacy --paths.dev dev.spacy"
    options += " --training.max_steps 300 --training.eval_frequency 300"
    run("-m", "spacy", "train", "span_proposer.cfg", "-o", "out", *options.split())
    run(
        "-m", "spacy_mdrnn", "predict", "out/model-best", sample / "test.jsonl", "out.jsonl"
    )
    lines = (tmp_path / "out.jsonl").read_text("utf-8").splitlines()
    assert [len(json.loads(line)["spans"]) > 10 for line in lines] == [True] * 4
