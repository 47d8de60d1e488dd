"""The speed of an earlier release's en_mg_literary, with its own code and with today's."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from tables import markdown

from spacy_mdrnn.corpus.source import Source

HERE = Path(__file__).resolve().parent
ROUNDS = 5


def install(commit: str, folder: Path) -> None:
    """That commit's package and pipeline, without their dependencies."""
    source = folder / "source"
    subprocess.run(["git", "clone", "-q", str(HERE.parent), str(source)], check=True)
    subprocess.run(["git", "checkout", "-q", commit], cwd=source, check=True)
    pip = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "-q",
        "--no-deps",
        "--target",
        str(folder),
    ]
    subprocess.run(
        [*pip, str(source), str(source / "pipelines/en_mg_literary")], check=True
    )


def turn(model: Path, book: Path, packages: str) -> dict[str, float]:
    command = [sys.executable, str(HERE / "turn.py"), str(model), str(book)]
    environment = os.environ | {"PYTHONPATH": packages}
    return json.loads(subprocess.check_output(command, env=environment))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("book", type=Path, help="plain or gzipped text")
    parser.add_argument("--commit", default="1f8380c", help="of the earlier release")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        install(arguments.commit, Path(scratch))
        book = Path(scratch, "book.txt")
        book.write_text(Source(arguments.book).text(), "utf-8")
        [model] = Path(scratch).glob("en_mg_literary/en_mg_literary-*")
        rounds = [
            (turn(model, book, scratch), turn(model, book, "")) for _ in range(ROUNDS)
        ]
    rows = []
    for name in rounds[0][0]:
        then, now = (median(one[side][name] for one in rounds) for side in (0, 1))
        if name.endswith("words a second"):
            cells = [f"{round(rate, -2):,.0f}" for rate in (then, now)] + [
                f"{now / then:.1f}×"
            ]
        else:
            cells = [f"{then:.2f}", f"{now:.2f}", f"{then / now:.1f}×"]
        rows.append([name, *cells])
    print(markdown(["", arguments.commit, "now", "gain"], rows))


if __name__ == "__main__":
    main()
