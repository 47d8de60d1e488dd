"""Trains and measures our components and spaCy's, and prints the tables of docs/benchmarks.md.

Finished training runs are kept in the output folder and not repeated: delete a run's
folder to repeat it.
"""

import os

# Before numpy is imported, and inherited by the training runs.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from corpora import prepare
from peers import LOWER_CASE_NER, PIPELINES
from result_tables import TABLES, Model, Results
from tables import markdown
from train import train

# Ours first, then its peers.
FLAT = ["mention_detector", "ner"]
NESTED = ["span_proposer", "spancat", "span_finder"]
SYSTEMS = {
    "dutch": FLAT,
    "conll2003": [*FLAT, LOWER_CASE_NER],
    **dict.fromkeys(["litbank", "gum", "genia"], NESTED),
    "gum-spoken": NESTED[:2],
}
# The start of our run once more, scored as often as the peers are.
TIMED = {
    "training.eval_frequency": 200,
    "training.max_steps": 1200,
    "training.optimizer.learn_rate.total_steps": 4000,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--corpus", nargs="+", choices=SYSTEMS, default=list(SYSTEMS))
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--seeds", type=int, default=3, help="runs of each of ours")
    parser.add_argument("--vectors-en", default="en_core_web_lg")
    parser.add_argument("--vectors-nl", default="nl_core_news_md")
    parser.add_argument("--jobs", type=int, default=1, help="training runs at a time")
    parser.add_argument("--output", type=Path, default=Path(__file__).parent / "runs")
    return parser.parse_args()


def folders(system: str, runs: Path, seeds: int) -> list[Path]:
    """One for each seed. A peer has one run."""
    others = [] if system in PIPELINES else range(1, seeds)
    return [runs / system, *(runs / f"{system}.seed-{seed}" for seed in others)]


def train_all(arguments: argparse.Namespace) -> None:
    wanted = []
    for corpus in arguments.corpus:
        data, runs = arguments.output / "corpora" / corpus, arguments.output / corpus
        prepare(corpus, arguments.data, data)
        lang = "nl" if corpus == "dutch" else "en"
        settings = {
            "nlp.lang": lang,
            "paths.vectors": getattr(arguments, f"vectors_{lang}"),
        }
        for system in SYSTEMS[corpus]:
            for seed, folder in enumerate(folders(system, runs, arguments.seeds)):
                wanted.append((system, data, folder, settings | {"system.seed": seed}))
        if "training" in arguments.tables:
            wanted.append((SYSTEMS[corpus][0], data, runs / "timed", settings | TIMED))
    unfinished = [run for run in wanted if not (run[2] / "cost.json").exists()]
    with ThreadPoolExecutor(arguments.jobs) as pool:
        list(pool.map(lambda run: train(*run), unfinished))


def main() -> None:
    arguments = parse_arguments()
    train_all(arguments)
    rows: dict[str, list[list[str]]] = {name: [] for name in arguments.tables}
    for corpus in arguments.corpus:
        data, runs = arguments.output / "corpora" / corpus, arguments.output / corpus
        systems = {
            name: [Model(folder, data) for folder in folders(name, runs, arguments.seeds)]
            for name in SYSTEMS[corpus]
        }
        results = Results(corpus, data, runs, systems)
        for name, table in rows.items():
            table += [[corpus, *row] for row in TABLES[name].rows(results)]
    text = "\n".join(
        markdown(["corpus", "system", *TABLES[name].columns], table)
        for name, table in rows.items()
    )
    (arguments.output / "tables.md").write_text(text, encoding="utf-8")
    print(f"\n{text}")


if __name__ == "__main__":
    main()
