"""The tables of en_mg_web's card, beside en_core_web_lg."""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import argparse
import time
from pathlib import Path
from statistics import median
from typing import Any

import spacy
from measure import empty_caches, scores
from names import Text, a_sentence_a_line, lower_cased, score_names
from peers import use_fast_matrix_product
from spacy.language import Language
from spacy.vocab import Vocab
from tables import markdown

from spacy_mdrnn import api
from spacy_mdrnn.corpus.docbin import read_gold

_ROUNDS = 5


def name_sets(gold: Path, data: Path) -> dict[str, list[Text]]:
    ewt, tweets = (
        list(map(a_sentence_a_line, read_gold(gold / f"{name}.spacy", Vocab())))
        for name in ("ewt", "tweets")
    )
    wikigold = list(map(a_sentence_a_line, api.convert(data / "wikigold").docs))
    return {
        "EWT": ewt,
        "EWT, in lower case": list(map(lower_cased, ewt)),
        "tweets": tweets,
        "WikiGold": wikigold,
    }


def names_table(pipelines: dict[str, Language], sets: dict[str, list[Text]]) -> str:
    rows = []
    for title, texts in sets.items():
        ours, peer = (score_names(nlp, texts) for nlp in pipelines.values())
        figures = [ours[label]["f"] for label in ("all", "PER", "ORG", "LOC")]
        rows.append([title, *(f"{100 * f:.1f}" for f in (*figures, peer["all"]["f"]))])
    return markdown(
        ["names", "F1", "`PER`", "`ORG`", "`LOC`", f"`{[*pipelines][1]}`"], rows
    )


def mentions_table(nlp: Language, gum: Path) -> str:
    section = scores(nlp, gum)
    rows = {"all": section}
    for table in ("labels", "kinds", "nesting", "domains"):
        rows |= section[table]
    return markdown(
        ["GUM", "mentions", "P", "R", "F1"],
        [
            [name, f"{row['gold']:,}", *(f"{100 * row[key]:.1f}" for key in "prf")]
            for name, row in rows.items()
        ],
    )


def speed_table(pipelines: dict[str, Language], texts: list[str]) -> str:
    """From text, in turns, with our word cache and both tokenizers' caches empty."""
    rates: dict[str, list[float]] = {name: [] for name in pipelines}
    for _ in range(_ROUNDS):
        for name, nlp in pipelines.items():
            empty_caches(nlp)
            tokenizer: Any = nlp.tokenizer
            tokenizer.rules = tokenizer.rules
            start = time.process_time()
            words = sum(map(len, nlp.pipe(texts, batch_size=32)))
            rates[name].append(words / (time.process_time() - start))
    rows = [
        [f"`{name}`", f"{round(median(by_round), -2):,.0f}"]
        for name, by_round in rates.items()
    ]
    return markdown(["pipeline", "words a second"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold", type=Path, help="corpus/web/test, from the workflow `web`")
    parser.add_argument("--data", type=Path, required=True, help="the folder of corpora")
    parser.add_argument("--model", default="en_mg_web")
    arguments = parser.parse_args()
    use_fast_matrix_product()
    pipelines = {
        arguments.model: spacy.load(arguments.model),
        "en_core_web_lg": spacy.load("en_core_web_lg", enable=["ner"]),
    }
    sets = name_sets(arguments.gold, arguments.data)
    print(names_table(pipelines, sets))
    print(mentions_table(pipelines[arguments.model], arguments.gold / "gum.spacy"))
    print(speed_table(pipelines, [text for text, _ in sets["EWT"] + sets["WikiGold"]]))


if __name__ == "__main__":
    main()
