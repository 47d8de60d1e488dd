"""Trains and measures our components and spaCy's, and prints the table of docs/benchmarks.md.

Finished training runs are kept in the output folder and not repeated: delete a run's
folder to repeat it.
"""

import os

# Before numpy is imported, and inherited by the training runs.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import spacy
from measure import f1, words_per_second
from tables import markdown
from train import train

from spacy_mdrnn.cli.project import convert
from spacy_mdrnn.corpus.splits import CORPORA

# Ours first, then the peer that its speed is set against.
FLAT = ["mention_detector", "ner"]
NESTED = ["span_proposer", "spancat", "span_finder"]
SYSTEMS = {"dutch": FLAT, "conll2003": FLAT, "litbank": NESTED, "gum": NESTED}
COLUMNS = [
    *("corpus", "system", "dev F1", "test F1", "test F1, raw text"),
    *("words a second", "against the peer", "CPU minutes", "peak GB"),
]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--corpus", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--vectors-en", default="en_core_web_lg")
    parser.add_argument("--vectors-nl", default="nl_core_news_md")
    parser.add_argument("--jobs", type=int, default=1, help="training runs at a time")
    parser.add_argument("--output", type=Path, default=Path(__file__).parent / "runs")
    return parser.parse_args()


def rows(corpus: str, output: Path) -> list[list[str]]:
    data, systems = output / "corpora" / corpus, SYSTEMS[corpus]
    pipelines = {
        name: spacy.load(output / corpus / name / "model-best") for name in systems
    }
    speeds = words_per_second(pipelines, data / "test.spacy")
    table = []
    for name, nlp in pipelines.items():
        cost = json.loads((output / corpus / name / "cost.json").read_text())
        table.append(
            [
                corpus,
                " + ".join(f"`{pipe}`" for pipe in nlp.pipe_names if pipe != "tok2vec"),
                f"{f1(nlp, data / 'dev.spacy'):.1f}",
                f"{f1(nlp, data / 'test.spacy'):.1f}",
                f"{f1(nlp, data / 'test.spacy', raw=True):.1f}",
                f"{round(speeds[name], -2):,.0f}",
                f"{speeds[name] / speeds[systems[1]]:.2f}×",
                f"{cost['cpu_minutes']:.1f}",
                f"{cost['peak_gb']:.1f}",
            ]
        )
    return table


def main() -> None:
    arguments = parse_arguments()
    output = arguments.output
    runs = []
    for corpus in arguments.corpus:
        data, lang = output / "corpora" / corpus, CORPORA[corpus].lang
        convert(corpus, arguments.data, data)
        vectors = getattr(arguments, f"vectors_{lang}")
        runs += [
            (
                system,
                data,
                output / corpus / system,
                {"nlp.lang": lang, "paths.vectors": vectors},
            )
            for system in SYSTEMS[corpus]
            if not (output / corpus / system / "cost.json").exists()
        ]
    with ThreadPoolExecutor(arguments.jobs) as pool:
        list(pool.map(lambda run: train(*run), runs))

    table = [row for corpus in arguments.corpus for row in rows(corpus, output)]
    text = markdown(COLUMNS, table)
    (output / "table.md").write_text(text, encoding="utf-8")
    print(f"\n{text}")


if __name__ == "__main__":
    main()
