"""Draws docs/accuracy-and-speed.svg from the tables of the docs. It needs matplotlib."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

DOCS = Path(__file__).parent.parent / "docs"
PAGES = ["benchmarks.md", "transformers.md"]
F1, SPEED = "test F1", "words a second"
OURS, SPACY = "#0b62a4", "#b45309"


def table_rows(page: str) -> Iterator[dict[str, str]]:
    """Each row by its table's header. An empty first cell repeats the one above."""
    for table in re.findall(r"(?:^\|.*\n)+", page, re.MULTILINE):
        header, _, *rows = (
            [cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines()
        )
        first = ""
        for row in rows:
            first = row[0] or first
            yield dict(zip(header, [first, *row[1:]], strict=True))


def points() -> dict[str, dict[str, tuple[float, float]]]:
    """The speed and the F1, by corpus and system, of those that have both."""
    cells: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for page in PAGES:
        for row in table_rows((DOCS / page).read_text("utf-8")):
            if row.keys() >= {"corpus", "system"}:
                cells[row["corpus"], re.sub(r"`|\[|\]\(.*\)", "", row["system"])] |= row
    found: dict[str, dict[str, tuple[float, float]]] = defaultdict(dict)
    for (corpus, system), row in cells.items():
        if row.get(F1) and row.get(SPEED):
            speed, f1 = float(row[SPEED].replace(",", "")), float(row[F1].split()[0])
            found[corpus][system] = speed, f1
    return found


def draw(axes: Any, corpus: str, systems: dict[str, tuple[float, float]]) -> None:
    for system, (speed, f1) in systems.items():
        is_spacy = system == "ner" or "spancat" in system
        colour = SPACY if is_spacy else OURS
        axes.plot(speed, f1, "s" if is_spacy else "o", color=colour)
        axes.annotate(
            f"spaCy's {system}" if is_spacy else system.replace(" from ", "\nfrom "),
            (speed, f1),
            xytext=(0, 7),
            textcoords="offset points",
            horizontalalignment="center",
            color=colour,
            fontsize=8.5,
        )
    axes.set(title=corpus, xscale="log", xlim=(30, 400_000), xlabel=SPEED, ylabel=F1)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(y=0.15)
    axes.grid(alpha=0.25)


def main() -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "spacy-mdrnn"})
    by_corpus = points()
    figure, panels = plt.subplots(
        1, len(by_corpus), figsize=(10, 3.8), layout="constrained"
    )
    for axes, (corpus, systems) in zip(panels, by_corpus.items(), strict=True):
        draw(axes, corpus, systems)
    figure.savefig(DOCS / "accuracy-and-speed.svg", metadata={"Date": None})


if __name__ == "__main__":
    main()
