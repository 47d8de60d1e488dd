import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pytest
import spacy
from helpers import TEXT

from spacy_mdrnn.predict import workers


@pytest.fixture
def asked(monkeypatch):
    """The GPUs that were asked for. The models stay on the CPU."""
    numbers = []
    monkeypatch.setattr(spacy, "require_gpu", numbers.append)
    return numbers


@pytest.mark.parametrize(
    "command",
    ["predict M tiny.spacy out.jsonl", "evaluate M tiny.spacy", "compare M M tiny.spacy"],
)
def test_the_gpu_is_chosen_for_each_model(cli, models, corpus, asked, command):
    arguments = [
        models["span_proposer"] if word == "M" else word for word in command.split()
    ]
    cli(*arguments)
    assert asked == []
    cli(*arguments, "--gpu-id", 1)
    assert asked == [1] * command.count("M")


def test_workers_are_spawned_beside_a_gpu(cli, models, asked, monkeypatch):
    methods = []

    def pool(processes, context, **options):
        methods.append(context.get_start_method())
        return ProcessPoolExecutor(
            processes, multiprocessing.get_context("fork"), **options
        )

    monkeypatch.setattr(workers, "ProcessPoolExecutor", pool)
    Path("in.txt").write_text(TEXT)
    command = "predict", models["span_proposer"], "in.txt", "out.jsonl", "--gpu-id", 0
    cli(*command, "--n-process", 2)
    assert methods == ["spawn"]
    assert "cannot go with --ray" in cli(*command, "--ray", "local", fails=True)
