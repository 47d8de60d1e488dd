"""Every command refuses an input as its output, and keeps the old result until it has a new."""

import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import spacy
from helpers import TEXT, write

from spacy_mdrnn.cli import main
from spacy_mdrnn.training.run import Run


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def files(cli, models, corpus):
    shutil.copytree(models["span_proposer"], "model")
    record = json.dumps({"text": TEXT, "spans": [{"start": 0, "end": 3, "label": "X"}]})
    write(Path(), {"books/a.txt": TEXT, "books/b.jsonl": record, "gold.jsonl": record})
    write(
        Path(),
        {"shards/a.spacy": corpus.read_bytes(), "shards/b.spacy": corpus.read_bytes()},
    )
    Path("link.jsonl").symlink_to("gold.jsonl")
    os.link("gold.jsonl", "twin.jsonl")


@pytest.mark.parametrize(
    "command",
    [
        "predict model books books/a.txt",
        "predict model books books/b.jsonl",
        "predict model gold.jsonl link.jsonl",
        "predict model gold.jsonl twin.jsonl",
        "predict model gold.jsonl model/meta.json",
        "predict model gold.jsonl gold.jsonl/out.jsonl",
        "predict model absent.txt out.jsonl",
        "evaluate model gold.jsonl --output gold.jsonl",
        "evaluate model shards --html shards/a.spacy",
        "evaluate model tiny.spacy --train gold.jsonl --output link.jsonl",
        "evaluate model tiny.spacy --output same --html same",
        "evaluate model tiny.spacy --output books",
        "evaluate model tiny.spacy --save-thresholds books",
        "compare model gold.jsonl tiny.spacy --output gold.jsonl",
        "convert shards shards/a.spacy",
        "nest tiny.spacy shards/a.spacy --train shards/a.spacy",
        "extend model tiny.spacy tiny.spacy gold.jsonl",
        "extend model absent.spacy tiny.spacy out",
    ],
)
def test_a_bad_path_is_refused_before_the_model_loads(cli, files, command, monkeypatch):
    monkeypatch.setattr(spacy, "load", lambda *_: pytest.fail("the model was loaded"))
    before = everything()
    assert cli(*command.split(), fails=True).startswith("Error: ")
    assert everything() == before


def test_an_earlier_result_among_the_inputs_may_be_replaced(cli, files):
    for _ in range(2):
        cli("evaluate", "model", "shards", "--output", "shards/scores.json")
        cli("convert", "books", "books/out.spacy", "--exclude", "*.txt")
    Path("shards/scores.json").write_text("my own notes")
    assert "lies in shards" in cli(
        "evaluate", "model", "shards", "--output", "shards/scores.json", fails=True
    )


def test_a_link_and_a_mode_stay(cli, files):
    write(Path(), {"elsewhere/real.jsonl": "old"})
    Path("elsewhere/real.jsonl").chmod(0o640)
    Path("out.jsonl").symlink_to("elsewhere/real.jsonl")
    cli("predict", "model", "books/a.txt", "out.jsonl")
    assert Path("out.jsonl").is_symlink()
    assert json.loads(Path("elsewhere/real.jsonl").read_text())["text"] == TEXT
    assert Path("out.jsonl").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    "command", ["predict model books/a.txt", "evaluate model shards --output"]
)
def test_a_pipe_is_written_to(cli, files, command):
    os.mkfifo("pipe")
    received = []
    reader = threading.Thread(
        target=lambda: received.append(Path("pipe").read_text()), daemon=True
    )
    reader.start()
    cli(*command.split(), "pipe")
    reader.join(30)
    assert Path("pipe").is_fifo() and json.loads(received[0])


def test_standard_output_gets_only_the_result(cli, files):
    assert "scores" in json.loads(
        cli("evaluate", "model", "gold.jsonl", "--output", "/dev/stdout")
    )


def test_what_a_killed_run_left_is_cleared_up(cli, files):
    ended = subprocess.Popen([sys.executable, "-c", ""])
    ended.wait()
    write(
        Path(), {f".out.jsonl.{pid}.partial": "half" for pid in (ended.pid, os.getppid())}
    )
    cli("predict", "model", "books/a.txt", "out.jsonl")
    assert [path.name for path in Path().glob(".*")] == [
        f".out.jsonl.{os.getppid()}.partial"
    ]


def test_a_second_extend_keeps_the_first_model_until_it_has_a_new_one(
    cli, files, monkeypatch
):
    command = "extend", "model", "tiny.spacy", "tiny.spacy", "out", "--steps", 4
    cli(*command)
    Path("out/notes.txt").write_text("mine")
    before, train = everything(), Run._learn

    def interrupted(*arguments, **options):
        train(*arguments, **options)
        raise OSError("No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Run, "_learn", interrupted)
        cli(*command, "--restart", fails=True)
    left = everything()
    assert {path: left[path] for path in left if ".checkpoint" not in path.parts} == before
    cli(*command)
    assert sorted(os.listdir("out")) == [
        ".finished.json",
        "model-best",
        "model-last",
        "notes.txt",
    ]


def test_our_own_fault_keeps_its_traceback(files, monkeypatch):
    monkeypatch.setattr("spacy_mdrnn.evaluation.tables.report_parts", lambda _: int("bug"))
    monkeypatch.setattr(sys, "argv", ["spacy-mdrnn", "evaluate", "model", "tiny.spacy"])
    with pytest.raises(ValueError, match="invalid literal"):
        main()
