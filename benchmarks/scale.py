"""How `predict` scales: with many texts, with one long text, and with two processes."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path
from statistics import median_low

from spacy_mdrnn.api.arguments import Several, several
from spacy_mdrnn.corpus.source import Source

from .results import RUNS, Figures

# A shared machine's speed drifts by more than the second process loses, so they take turns.
_ROUNDS = {"processes": 5}


def measure(model: str, texts: Iterable[str], processes: int = 1) -> list[float]:
    """Words, words a second as `predict` reports them, and the peak memory of one process."""
    with tempfile.TemporaryDirectory() as scratch:
        given, output = Path(scratch, "in.jsonl"), Path(scratch, "out.jsonl")
        with given.open("w", encoding="utf-8") as stream:
            stream.writelines(json.dumps({"text": text}) + "\n" for text in texts)
        command = [
            sys.executable,
            "-m",
            "spacy_mdrnn",
            "predict",
            model,
            str(given),
            str(output),
        ]
        process = subprocess.Popen(
            [*command, f"--n-process={processes}"], stdout=subprocess.PIPE
        )
        _, status, usage = os.wait4(process.pid, 0)
    assert process.stdout
    pace = re.search(r"Read (\S+) words, at (\S+)", process.stdout.read().decode())
    if status or not pace:
        raise SystemExit("predict failed.")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return [*(float(figure.replace(",", "")) for figure in pace.groups()), megabytes]


def with_new_words(count: int) -> Iterable[str]:
    return (f"Ann{number:x} met Bo{number:x}" for number in range(count))


def scale(
    *, book: Path, model: str = "en_mg_literary", only: Several = None, output: Path = RUNS
) -> Figures:
    """Measure predict on many texts, on one long text, and with two processes.

    book: This plain or gzipped text is repeated as needed.
    only: Run only this one of many, long and processes.
    """
    words = re.findall(r"\S+\s*", Source(book).text())

    def text_of(length: int) -> str:
        return "".join(islice(cycle(words), length))

    paragraphs = text_of(1_000_000).replace("\r", "").split("\n\n")
    cases: dict[str, list[tuple[str, Iterable[str], int]]] = {
        "many": [
            ("100,000 texts of three words, two of them new", with_new_words(100_000), 1)
        ],
        "long": [(f"one text of {n:,} words", [text_of(n)], 1) for n in (50_000, 500_000)],
        "processes": [(f"paragraphs, {n} at a time", paragraphs, n) for n in (1, 2)],
    }
    runs: dict[str, list[list[float]]] = {}
    for group in several(only) or cases:
        for name, texts, processes in cases[group] * _ROUNDS.get(group, 1):
            runs.setdefault(name, []).append(measure(model, texts, processes))
    for name, repeats in runs.items():
        medians = [round(median_low(column)) for column in zip(*repeats, strict=True)]
        columns = ["tokens", "tokens a second", "peak MB"]
        yield "scale", {"input": name, **dict(zip(columns, medians, strict=True))}
