"""The recurrent paper's cross-domain tables, on ACE 2005 or on GUM. It resumes."""

import argparse
import json
from pathlib import Path
from typing import Any

from corpora import SPOKEN
from recurrent_rows import BASIC_DROPOUT, FEATURES, MODEL
from rows import scored_once
from tables import markdown
from train import CONFIGS

from spacy_mdrnn.api import convert
from spacy_mdrnn.api.domains import MATRIX, cross_domain
from spacy_mdrnn.evaluation.domain_matrix import cell_text, legend, matrix_table

GUM_POOLS = [
    "news=news,bio,voyage",
    "learned=academic,textbook,essay",
    "personal=fiction,letter,whow",
    f"spoken={','.join(SPOKEN)}",
]
# The others are trained only on news.
WHOLE_MATRIX = {"ace2005": ["memm", "bidirect"], "gum": ["mention_detector"]}
# Each system's steps on GUM, which take about a CPU minute.
SYSTEMS = {"memm": 1600, "basic": 1200, "bidirect": 800, "mention_detector": 2000}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", choices=WHOLE_MATRIX, required=True)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--vectors", default="en_core_web_lg")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--steps", default="auto", help="of each training run")
    parser.add_argument("--jobs", type=int, default=1, help="training runs at a time")
    parser.add_argument("--output", type=Path, required=True)
    return parser.parse_args()


def run(arguments: argparse.Namespace, system: str, features: bool) -> dict[str, Any]:
    """One system, with the MEMM of the same features as its baseline."""
    is_gum, output = arguments.corpus == "gum", arguments.output
    settings = [f"{MODEL}.features.{name}={json.dumps(features)}" for name in FEATURES]
    settings += [] if system == "memm" else [f"paths.vectors={arguments.vectors}"]
    if steps := (
        SYSTEMS[system] * is_gum if arguments.steps == "auto" else int(arguments.steps)
    ):
        settings += [f"{key}={value}" for key, value in scored_once(steps).items()]
    if is_gum and system == "bidirect":
        settings += [f"{key}={value}" for key, value in BASIC_DROPOUT.items()]
    # The default has no features, and the paper's models have all.
    is_whole = system in WHOLE_MATRIX[arguments.corpus] and features != is_gum
    folder, baseline = (
        output / f"{name}{'+features' * features}" for name in (system, "memm")
    )
    cross_domain(
        CONFIGS / f"{system}.cfg",
        output / "heads.spacy",
        folder,
        source=None if is_whole else ["news"],
        pool=GUM_POOLS if is_gum else None,
        folds=arguments.folds,
        baseline=None if system == "memm" else baseline,
        set=settings,
        jobs=arguments.jobs,
    )
    return json.loads((folder / MATRIX).read_text("utf-8"))


def main() -> None:
    arguments = parse_arguments()
    data, heads = arguments.data, arguments.output / "heads.spacy"
    if arguments.corpus == "gum":
        convert(data / "gum/dep", heads, heads=True)
    else:
        release = data / "ace2005" if (data / "ace2005").is_dir() else data
        convert(release, heads, format="ace", heads=True)
    rows, matrices = [], ""
    for features in (False, True):
        for system in SYSTEMS:
            matrix = run(arguments, system, features)
            cells = [cell_text(matrix["cells"]["news"].get(d)) for d in matrix["domains"]]
            rows.append([system, "yes" if features else "no", *cells])
            if len(matrix["cells"]) > 1:
                matrices += (
                    f"\n{system}: {legend(matrix)}\n\n{markdown(*matrix_table(matrix))}"
                )
    text = markdown(["trained on news", "features", *matrix["domains"]], rows) + matrices
    (arguments.output / "tables.md").write_text(text, encoding="utf-8")
    print(f"\n{text}")


if __name__ == "__main__":
    main()
