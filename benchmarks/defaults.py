"""Our default configs beside spaCy's own components: the tables of docs/benchmarks.md."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from spacy_mdrnn.api.arguments import Several, several

from .comparison import TABLES, Comparison, Model
from .corpora import TITLES, prepare
from .peers import LOWER_CASE_NER, PIPELINES
from .results import RUNS, Figures
from .train import train

# Ours first, then its peers.
FLAT = ["mention_detector", "ner"]
NESTED = ["span_proposer", "spancat", "span_finder"]
SYSTEMS = {
    "dutch": FLAT,
    "conll2003": [*FLAT, LOWER_CASE_NER],
    **dict.fromkeys(["litbank", "gum", "genia"], NESTED),
}


def folders(system: str, runs: Path, seeds: int) -> list[Path]:
    """One for each seed. A peer has one run."""
    others = [] if system in PIPELINES else range(1, seeds)
    return [runs / system, *(runs / f"{system}.seed-{seed}" for seed in others)]


def defaults(
    *,
    data: Path,
    corpus: Several = None,
    system: Several = None,
    table: Several = None,
    seeds: int = 3,
    vectors_en: str = "en_core_web_lg",
    vectors_nl: str = "nl_core_news_md",
    jobs: int = 1,
    output: Path = RUNS,
) -> Figures:
    """Train and measure our components and spaCy's. A finished training run is kept.

    corpus: Run only this one of conll2003, dutch, litbank, gum and genia.
    system: Run only this system, such as span_proposer or spancat.
    table: Measure only this one of accuracy, raw-text, nesting, elsewhere, engine and speed.
    """
    comparisons, runs = [], []
    for name in several(corpus) or SYSTEMS:
        prepare(name, data, splits := output / "corpora" / name)
        lang, vectors = ("nl", vectors_nl) if name == "dutch" else ("en", vectors_en)
        systems = {
            each: [Model(folder, splits) for folder in folders(each, output / name, seeds)]
            for each in SYSTEMS[name]
            if not system or each in several(system)
        }
        for each, models in systems.items():
            for seed, model in enumerate(models):
                settings = {"nlp.lang": lang, "paths.vectors": vectors, "system.seed": seed}
                if not (model.folder / "cost.json").exists():
                    runs.append((each, splits, model.folder, settings))
        comparisons.append(Comparison(name, splits, output / name, systems))
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(lambda run: train(*run), runs))
    for comparison in comparisons:
        for name in several(table) or TABLES:
            for row in TABLES[name](comparison):
                yield name, {"corpus": TITLES[comparison.corpus], **row}
