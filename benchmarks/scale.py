"""How `predict` scales: with many texts, with one long text, and with two processes."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path
from statistics import median_low

from tables import markdown

from spacy_mdrnn.corpus.source import Source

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("book", type=Path, help="plain or gzipped text, repeated as needed")
    parser.add_argument("--only", nargs="+", choices=["many", "long", "processes"])
    arguments = parser.parse_args()
    words = re.findall(r"\S+\s*", Source(arguments.book).text())

    def book(length: int) -> str:
        return "".join(islice(cycle(words), length))

    paragraphs = book(1_000_000).replace("\r", "").split("\n\n")
    cases: dict[str, list[tuple[str, Iterable[str], int]]] = {
        "many": [
            (f"{n:,} texts with new words", with_new_words(n), 1) for n in (10**5, 10**6)
        ],
        "long": [(f"one text of {n:,} words", [book(n)], 1) for n in (50_000, 500_000)],
        "processes": [(f"paragraphs, {n} at a time", paragraphs, n) for n in (1, 2)],
    }
    runs: dict[str, list[list[float]]] = {}
    for group in arguments.only or cases:
        for name, texts, processes in cases[group] * _ROUNDS.get(group, 1):
            runs.setdefault(name, []).append(measure(arguments.model, texts, processes))
    rows = [
        [name, *(f"{median_low(column):,.0f}" for column in zip(*repeats, strict=True))]
        for name, repeats in runs.items()
    ]
    print(markdown(["input", "tokens", "tokens a second", "peak MB"], rows))


if __name__ == "__main__":
    main()
