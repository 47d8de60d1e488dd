"""Trains and measures our components and spaCy's, and prints the tables of docs/benchmarks.md.

Finished training runs are kept in the output folder and not repeated: delete a run's
folder to repeat it.
"""

import os

# Before numpy is imported, and inherited by the training runs.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import json
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import spacy
import speed
from corpora import ELSEWHERE, prepare
from curve import seconds_to_pass
from layouts import f1_a_sentence_a_line, same_when_wrapped
from measure import against_torch, f1, megabytes, scores
from tables import markdown
from train import train

# Ours first, then its peers.
FLAT = ["mention_detector", "ner"]
NESTED = ["span_proposer", "spancat", "span_finder"]
SYSTEMS = {
    **dict.fromkeys(["dutch", "conll2003"], FLAT),
    **dict.fromkeys(["litbank", "gum"], NESTED),
    "gum-spoken": NESTED[:2],
    "genia": NESTED[:1],
}
# The start of our run once more, scored as often as the peers are.
TIMED = {
    "training.eval_frequency": 200,
    "training.max_steps": 1200,
    "training.optimizer.learn_rate.total_steps": 4000,
}
TABLES = {
    "accuracy": [
        "dev F1",
        "test F1",
        "calibration error",
        "CPU minutes",
        "peak GB",
    ],
    "raw text": ["a sentence a line", "run together", "same when wrapped", "MB on disk"],
    "nesting": ["recall of inner mentions", "precision of all"],
    "elsewhere": ["F1"],
    "engine": ["% of spans as with torch", "F1 against torch"],
    "speed": speed.COLUMNS,
    "training": ["seconds to its best dev F1", "ours to pass that", "share"],
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--corpus", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--vectors-en", default="en_core_web_lg")
    parser.add_argument("--vectors-nl", default="nl_core_news_md")
    parser.add_argument("--jobs", type=int, default=1, help="training runs at a time")
    parser.add_argument("--output", type=Path, default=Path(__file__).parent / "runs")
    return parser.parse_args()


def rows(corpus: str, output: Path) -> Iterator[tuple[str, list[str]]]:
    """Each with the name of its table."""
    data, runs = output / "corpora" / corpus, output / corpus
    ours, *peers = SYSTEMS[corpus]
    pipelines = {name: spacy.load(runs / name / "model-best") for name in (ours, *peers)}
    test = data / "test.spacy"
    speeds = speed.cells(pipelines, test)
    for name, nlp in pipelines.items():
        system = " + ".join(f"`{pipe}`" for pipe in nlp.pipe_names if pipe != "tok2vec")
        cost = json.loads((runs / name / "cost.json").read_text())
        dev = scores(nlp, data / "dev.spacy")
        cells = [f"{figure:.1f}" for figure in (100 * dev["f"], f1(nlp, test))]
        cells.append(f"{dev['calibration']['error']:.3f}" if name == ours else "")
        cells += [f"{cost['cpu_minutes']:.1f}", f"{cost['peak_gb']:.1f}"]
        yield "accuracy", [corpus, system, *cells]
        if (inner := (on_test := scores(nlp, test))["inner"])["gold"]:
            shares = inner["r"], on_test["p"]
            yield "nesting", [corpus, system, *(f"{100 * share:.1f}" for share in shares)]
        figures = [
            f1_a_sentence_a_line(nlp, test),
            f1(nlp, test, raw=True),
            same_when_wrapped(nlp, test),
            megabytes(runs / name / "model-best"),
        ]
        yield "raw text", [corpus, system, *(f"{figure:.1f}" for figure in figures)]
        for other in ELSEWHERE.get(corpus, ()):
            yield "elsewhere", [other, system, f"{f1(nlp, data / f'{other}.spacy'):.1f}"]
        yield "speed", [corpus, system, *speeds[name]]
        if name == ours:
            same, gain = against_torch(nlp, test)
            yield "engine", [corpus, system, f"{same:.2f}", f"{gain:+.2f}"]
        else:
            our_seconds, theirs = seconds_to_pass(runs / "timed", runs / name)
            passed = (
                ["not in those steps", ""]
                if our_seconds is None
                else [f"{our_seconds:.0f}", f"{our_seconds / theirs:.2f}"]
            )
            yield "training", [corpus, system, f"{theirs:.0f}", *passed]


def main() -> None:
    arguments = parse_arguments()
    output = arguments.output
    runs = []
    for corpus in arguments.corpus:
        data, lang = output / "corpora" / corpus, "nl" if corpus == "dutch" else "en"
        prepare(corpus, arguments.data, data)
        vectors = getattr(arguments, f"vectors_{lang}")
        settings = {"nlp.lang": lang, "paths.vectors": vectors}
        wanted = {system: (system, settings) for system in SYSTEMS[corpus]}
        if len(wanted) > 1:
            wanted["timed"] = SYSTEMS[corpus][0], settings | TIMED
        runs += [
            (system, data, output / corpus / name, overrides)
            for name, (system, overrides) in wanted.items()
            if not (output / corpus / name / "cost.json").exists()
        ]
    with ThreadPoolExecutor(arguments.jobs) as pool:
        list(pool.map(lambda run: train(*run), runs))

    table = [row for corpus in arguments.corpus for row in rows(corpus, output)]
    text = "\n".join(
        markdown(
            ["corpus", "system", *columns], [row for title, row in table if title == name]
        )
        for name, columns in TABLES.items()
    )
    (output / "tables.md").write_text(text, encoding="utf-8")
    print(f"\n{text}")


if __name__ == "__main__":
    main()
