"""Runs the experiments of docs/recurrent.md, and writes each row as it finishes.

Started again, it keeps every finished row whose config and settings are unchanged.
"""

import os

# Before numpy is imported, and inherited by the training runs.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import json
import shutil
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import groupby
from pathlib import Path
from typing import Any

import spacy
from measure import count_parameters, f1, words_per_second
from recurrent_rows import ROWS, TRAINED_VECTORS, Row
from tables import markdown
from thinc.api import Config
from train import CONFIGS, spacy_train

from spacy_mdrnn.cli.project import convert
from spacy_mdrnn.cli.vectors import vectors as make_vectors
from spacy_mdrnn.corpus.files import written_whole
from spacy_mdrnn.corpus.splits import CORPORA
from spacy_mdrnn.vectors.train import Method

VECTOR_EPOCHS = 3
COLUMNS = {
    "dev F1": "{dev:.2f}",
    "test F1": "{test:.2f}",
    "published": "{published:.2f}",
    "parameters": "{parameters:,}",
    "CPU minutes": "{cpu_minutes:.1f}",
    "words a second": "{words_per_second:,.0f}",
}


@dataclass(frozen=True)
class Lab:
    data: Path
    output: Path
    vectors: dict[str, str]  # by language
    overrides: dict[str, Any]  # for every row

    def corpus(self, name: str) -> Path:
        return self.output / "corpora" / name

    def vector_path(self, name: str) -> str:
        return self.vectors.get(name) or str(self.output / "vectors" / name)

    def prepare_corpus(self, name: str) -> None:
        corpus = name.removesuffix("-heads")
        convert(corpus, self.data, self.corpus(name), heads=str(corpus != name))

    def prepare_vectors(self, method: str) -> None:
        if not (folder := Path(self.vector_path(method))).exists():
            make_vectors(self.data / "novels", folder, Method(method), epochs=VECTOR_EPOCHS)

    def settings(self, row: Row) -> dict[str, Any]:
        """All that decides a row's result, as overrides of its config."""
        return {
            "nlp.lang": CORPORA[row.corpus.removesuffix("-heads")].lang,
            "paths.vectors": row.vectors and self.vector_path(row.vectors),
            **row.overrides,
            **self.overrides,
        }

    def recipe(self, row: Row) -> str:
        path = CONFIGS / f"{row.config}.cfg"
        return Config().from_disk(path, overrides=self.settings(row)).to_str()

    def result(self, row: Row) -> dict[str, Any] | None:
        path = self.output / row.name / "row.json"
        result = json.loads(path.read_text("utf-8")) if path.exists() else {}
        return result if result.get("recipe") == self.recipe(row) else None

    def run(self, row: Row) -> None:
        folder, corpus = self.output / row.name, self.corpus(row.corpus)
        config, recipe = CONFIGS / f"{row.config}.cfg", self.recipe(row)
        result: dict[str, Any] = spacy_train(config, corpus, folder, self.settings(row))
        nlp = spacy.load(folder / "model-best")
        speeds = words_per_second({"": nlp}, corpus / "dev.spacy", batch_sizes=[512])
        result |= {
            "format_version": 1,
            "dev": 100 * nlp.meta["performance"]["ents_f"],
            **({"test": f1(nlp, corpus / "test.spacy")} if row.test else {}),
            **({"published": row.published} if row.published else {}),
            "parameters": count_parameters(nlp),
            "words_per_second": round(speeds[""], -2),
            "recipe": recipe,
        }
        with written_whole(folder / "row.json") as partial:
            partial.write_text(json.dumps(result), encoding="utf-8")
        # Each copy holds all the word vectors. Only the models with a test score stay.
        for name in ["model-last"] if row.test else ["model-last", "model-best"]:
            shutil.rmtree(folder / name)

    def write_tables(self) -> str:
        done = [(r.name.split("/"), result) for r in ROWS if (result := self.result(r))]
        text = ""
        for table, group in groupby(done, key=lambda entry: entry[0][0]):
            rows = [
                [name, *(_cell(pattern, result) for pattern in COLUMNS.values())]
                for (_, name), result in group
            ]
            text += markdown([table, *COLUMNS], rows) + "\n"
        with written_whole(self.output / "tables.md") as partial:
            partial.write_text(text, encoding="utf-8")
        return text


def _cell(pattern: str, result: dict[str, Any]) -> str:
    try:
        return pattern.format(**result)
    except KeyError:
        return ""


def choose_rows(patterns: list[str]) -> list[Row]:
    if patterns == ["all"]:
        return [row for row in ROWS if not row.optional]
    chosen: dict[str, Row] = {}
    for pattern in patterns:
        matches = {row.name: row for row in ROWS if fnmatchcase(row.name, pattern)}
        if not matches:
            names = "\n  ".join(row.name for row in ROWS)
            raise SystemExit(f"No row matches {pattern!r}. The rows are:\n  {names}")
        chosen |= matches
    return list(chosen.values())


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--rows", default="all", help="names or patterns, between commas")
    parser.add_argument("--vectors-en", default="en_core_web_lg")
    parser.add_argument("--vectors-nl", default="nl_core_news_md")
    parser.add_argument("--steps", default="auto", help="shorten every run, for a trial")
    parser.add_argument("--jobs", type=int, default=1, help="training runs at a time")
    parser.add_argument("--output", type=Path, required=True)
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    vectors = {"en": arguments.vectors_en, "nl": arguments.vectors_nl}
    shortened = ("training.max_steps", "training.eval_frequency")
    overrides = (
        {} if arguments.steps == "auto" else dict.fromkeys(shortened, int(arguments.steps))
    )
    lab = Lab(arguments.data, arguments.output.resolve(), vectors, overrides)
    rows = [row for row in choose_rows(arguments.rows.split(",")) if not lab.result(row)]
    for corpus in {row.corpus for row in rows}:
        lab.prepare_corpus(corpus)
    with ProcessPoolExecutor(arguments.jobs) as pool:
        try:
            needed = {row.vectors for row in rows}
            list(pool.map(lab.prepare_vectors, [v for v in TRAINED_VECTORS if v in needed]))
            for finished in as_completed([pool.submit(lab.run, row) for row in rows]):
                finished.result()
                lab.write_tables()
        finally:
            pool.shutdown(cancel_futures=True)
    print(f"\n{lab.write_tables()}")


if __name__ == "__main__":
    main()
