"""Installing without torch, without a compiler, at the lowest versions, and old pipelines."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import version
from pathlib import Path

import pytest
from helpers import ROOT, copy_of_the_source, python, setup_option
from packaging.requirements import Requirement
from spacy.cli.package import get_third_party_dependencies, package
from spacy.util import load_config

RELEASE = ROOT / "tests/released/0.1.0"
PREDICT = """
import spacy
nlp = spacy.load("en_mg_literary")
print(nlp.get_pipe("span_proposer").active_backend, *nlp("They went to Paris.").ents)
"""


def test_the_list_for_prediction_lacks_only_torch():
    needed = setup_option("install_requires")
    lines = (ROOT / "requirements-predict.txt").read_text().splitlines()
    assert [line for line in lines if line[0] != "#"] == [
        n for n in needed if "torch" not in n
    ]


def test_a_new_pipeline_does_not_install_on_the_first_release():
    [pin] = get_third_party_dependencies(
        load_config(ROOT / "spacy_mdrnn/configs/span_proposer.cfg")
    )
    assert "0.1.0" not in Requirement(pin).specifier
    # What `spacy package` wrote into that release's pipelines.
    assert version("spacy-mdrnn") in Requirement("spacy-mdrnn>=0.1.0,<0.2.0").specifier


class Environment:
    def __init__(self, folder, *, with_our_dependencies):
        self.folder, self.source = folder, copy_of_the_source(folder / "source")
        venv.create(folder / "env", with_pip=True)
        paths = sysconfig.get_paths(vars={"base": folder / "env"})
        self.executable = shutil.which("python", path=paths["scripts"])
        if with_our_dependencies:
            # Their own .pth files, and with them the editable install, stay out.
            Path(paths["purelib"], "others.pth").write_text(sysconfig.get_path("purelib"))

    def run(self, *arguments, **options):
        return python(*arguments, executable=self.executable, cwd=self.folder, **options)

    def install_ours(self, **options):
        ours = self.source, self.source / "pipelines/en_mg_literary"
        self.run(
            "-m", "pip", "install", "--no-deps", "--ignore-installed", *ours, **options
        )

    def fail(self, *arguments):
        command = [self.executable, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode
        return done.stderr


@pytest.mark.slow
def test_without_torch(tmp_path):
    environment = Environment(tmp_path, with_our_dependencies=False)
    lists = "-r", ROOT / "requirements-predict.txt", "-c", ROOT / "constraints.txt"
    environment.run("-m", "pip", "install", *lists)
    environment.install_ours()
    assert "No module named 'torch'" in environment.fail("-c", "import torch")
    saved = "nlp.to_disk('again'); print(*spacy.load('again')('I left Rome.').ents)"
    assert environment.run("-c", PREDICT + saved).split() == ["engine", "Paris", "Rome"]
    data = RELEASE / "dev.spacy"
    assert "PER" in environment.run(
        "-m", "spacy_mdrnn", "evaluate", RELEASE / "combined", data
    )
    text = ROOT / "assets/sample/test.jsonl"
    command = "-m", "spacy_mdrnn", "predict"
    printed = environment.run(
        *command, "en_mg_literary", text, "out.jsonl", "--n-process=2"
    )
    assert "Wrote 4 records" in printed

    advice = "needs PyTorch, which is not installed. Run: pip install torch"
    training = "-m", "spacy", "train", ROOT / "spacy_mdrnn/configs/span_proposer.cfg"
    assert advice in environment.fail(*training, "--paths.train", data, "--paths.dev", data)
    assert advice in environment.fail(*command, RELEASE / "mgepn", text, "other.jsonl")


@pytest.mark.slow
@pytest.mark.skipif(
    sys.version_info >= (3, 13), reason="they have no wheels for this Python"
)
def test_the_lowest_versions_train(tmp_path):
    environment = Environment(tmp_path, with_our_dependencies=False)
    lowest = [
        line.partition(",")[0].replace(">=", "==")
        for line in setup_option("install_requires")
    ]
    environment.run("-m", "pip", "install", "--no-compile", *lowest, timeout=1800)
    environment.install_ours()
    assert environment.run("-W", "error:[W095]", "-c", PREDICT).split() == [
        "engine",
        "Paris",
    ]
    environment.run("-m", "pip", "install", "pytest", "hypothesis")
    hooks = environment.source / "tests/components/test_hooks.py"
    environment.run(
        "-I",
        "-m",
        "pytest",
        f"{hooks}::test_the_patch_is_there_only_for_a_schedule_and_is_still_needed",
    )
    environment.run(
        "-m", "spacy_mdrnn", "convert", ROOT / "assets/sample/dev.jsonl", "d.spacy"
    )
    options = ["--paths.train", "d.spacy", "--paths.dev", "d.spacy", "--output", "out"]
    options += ["--training.max_steps", "200", "--training.eval_frequency", "200"]
    # torch 2.5 fails an assertion once only the classifier learns.
    alone = ["--components.span_proposer.model.proposer_steps", "120"]
    for name, more in (("mention_detector", []), ("span_proposer", alone)):
        environment.run(
            "-m",
            "spacy",
            "train",
            ROOT / f"spacy_mdrnn/configs/{name}.cfg",
            *options,
            *more,
        )
        environment.run(
            "-m",
            "spacy_mdrnn",
            "evaluate",
            "out/model-last",
            "d.spacy",
            "--output",
            "s.json",
        )
        [scores] = json.loads((tmp_path / "s.json").read_text())["scores"].values()
        assert scores["f"] > 0.3


@pytest.mark.slow
def test_without_a_compiler(tmp_path):
    environment = Environment(tmp_path, with_our_dependencies=True)
    environment.install_ours(env=os.environ | {"CC": "no-such-compiler"})
    assert environment.run("-c", PREDICT).split() == ["torch", "Paris"]
    assert "install a C compiler" in environment.fail("-W", "error:torch", "-c", PREDICT)


@pytest.mark.slow
def test_a_pipeline_that_the_release_packaged_installs(tmp_path):
    environment = Environment(tmp_path, with_our_dependencies=True)
    environment.install_ours()
    # The release's `spacy package` wrote this pin, which packaging keeps.
    model = shutil.copytree(RELEASE / "span_proposer", tmp_path / "model")
    meta = (model / "meta.json").read_text()
    pinned = '{"requirements": ["spacy-mdrnn>=0.1.0,<0.2.0"],' + meta.removeprefix("{")
    (model / "meta.json").write_text(pinned)
    package(model, tmp_path, name="old", version="1.0.0", create_sdist=False)
    environment.run("-m", "pip", "install", tmp_path / "en_old-1.0.0")
    script = """
import spacy, importlib.metadata as metadata
print(*metadata.requires("en_old"), spacy.load("en_old").pipeline[0][1].active_backend)
"""
    assert "spacy-mdrnn<0.2.0,>=0.1.0 engine" in environment.run("-c", script)
