import gc
import json
import runpy
import shlex
import sys
from functools import cache

import catalogue
import pytest
import spacy
import torch
from helpers import FACTORIES, MARKED, ROOT, gold_doc, load, trained
from hypothesis import settings
from spacy.tokens import DocBin
from weasel.cli import run as project

from spacy_mdrnn.cli import main

settings.register_profile(
    "quick", max_examples=60, derandomize=True, deadline=None, database=None
)
settings.load_profile("quick")
# The models are tiny. Tests of several threads start processes of their own.
torch.set_num_threads(1)
# spaCy searches the entry points of all installed packages whenever it reads a span group or
# makes a pipeline. They do not change during a run.
catalogue.Registry._get_entry_points = cache(catalogue.Registry._get_entry_points)


def pytest_collection_finish():
    """Spare each garbage collection the objects of the imported libraries."""
    gc.freeze()


@pytest.fixture(scope="session")
def shared():
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real corpora are not beside the checkout")
    return folder


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    """For each factory, the folder of a pipeline that knows the tiny corpus by heart."""
    folder = tmp_path_factory.mktemp("models")
    for factory in FACTORIES:
        trained(factory).to_disk(folder / factory)
    return {factory: folder / factory for factory in FACTORIES}


@pytest.fixture(params=FACTORIES)
def factory(request):
    return request.param


@pytest.fixture
def nlp(models, factory):
    return spacy.load(models[factory])


@pytest.fixture(scope="session")
def corpus_bytes():
    blank = spacy.blank("en")
    return DocBin(docs=[gold_doc(blank, text) for text in MARKED]).to_bytes()


@pytest.fixture
def corpus(corpus_bytes, tmp_path):
    """The tiny corpus as a .spacy file."""
    (tmp_path / "tiny.spacy").write_bytes(corpus_bytes)
    return tmp_path / "tiny.spacy"


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs `spacy-mdrnn` in the test's folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, fails=False):
        monkeypatch.setattr(sys, "argv", ["spacy-mdrnn", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        assert bool(stop.value.code) == fails, stop.value.code
        return stop.value.code if fails else capsys.readouterr().out

    return run


@pytest.fixture
def convert(cli, tmp_path):
    """Converts a file's content, a list of JSONL records or a path. Gives Docs and output."""

    def run(content, *options, fails=False):
        if isinstance(content, list):
            content = "".join(json.dumps(record) + "\n" for record in content)
        if isinstance(content, str):
            (tmp_path / "in.txt").write_bytes(content.encode())
            content = "in.txt"
        output = tmp_path / "out.spacy"
        output.unlink(missing_ok=True)
        printed = cli("convert", content, output, *options, fails=fails)
        if fails:
            assert not list(tmp_path.glob("*out.spacy*"))
            return printed
        return load(output), printed

    return run


@pytest.fixture
def in_this_process(monkeypatch):
    """Run each command of a project without a new Python, which takes seconds to start."""

    def run_commands(commands, **_):
        for command in commands:
            _, flag, module, *arguments = shlex.split(command)
            assert flag == "-m", command
            monkeypatch.setattr(sys, "argv", [module, *arguments])
            with pytest.raises(SystemExit) as stop:
                runpy.run_module(module, run_name="__main__")
            assert not stop.value.code, command

    monkeypatch.setattr(project, "run_commands", run_commands)
