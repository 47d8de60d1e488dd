"""The picture of accuracy against speed, in docs/benchmarks.md."""

from collections import defaultdict
from typing import Any

import matplotlib.pyplot as plt

from .results import ROOT, Results

F1, SPEED = "test F1", "words a second"
OURS, SPACY = "#0b62a4", "#b45309"


def points(results: Results) -> dict[str, dict[str, tuple[float, float]]]:
    """The speed and the F1, by corpus and system."""
    f1s = {(row["corpus"], row["system"]): row[F1] for row in results.tables["accuracy"]}
    found: dict[str, dict[str, tuple[float, float]]] = defaultdict(dict)
    for row in results.tables["speed"]:
        f1 = f1s[row["corpus"], row["system"]]
        mean = f1["mean"] if isinstance(f1, dict) else f1
        found[row["corpus"]][row["system"].replace("`", "")] = row[SPEED], mean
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
    axes.set(title=corpus, xscale="log", xlim=(2_000, 500_000), xlabel=SPEED, ylabel=F1)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.margins(y=0.15)
    axes.grid(alpha=0.25)


def draw_picture(results: Results) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "spacy-mdrnn"})
    by_corpus = points(results)
    figure, panels = plt.subplots(
        1, len(by_corpus), figsize=(10, 3.8), layout="constrained"
    )
    for axes, (corpus, systems) in zip(panels, by_corpus.items(), strict=True):
        draw(axes, corpus, systems)
    figure.savefig(ROOT / "docs/accuracy-and-speed.svg", metadata={"Date": None})
