"""The tables of de_mg_web's card, beside de_core_news_lg."""

import random
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_mdrnn import api
from spacy_mdrnn.annotations.gold import GOLD_KEY
from spacy_mdrnn.corpus.docbin import read_converted
from spacy_mdrnn.corpus.pieces import cut_gold

from .corpora import prepare
from .markup import STYLES, wrapped
from .measure import breakdown, f1
from .names import Text, in_lines, lower_cased, score_names
from .peers import use_fast_matrix_product
from .results import RUNS, Figures, Row, percent, spread

_PEER = "de_core_news_lg"
_SENTENCES_IN_A_TEXT, _FEW_SENTENCES = 20, 100


def _pieces(gold: Path, sentences: int) -> list[Doc]:
    docs = read_converted(gold, Vocab())
    return [piece for doc in docs for piece in cut_gold(doc, sentences, raw=True)]


def names_table(pipelines: list[Language], texts: list[Text]) -> Figures:
    forms = {
        name: [wrapped(text, style, random.Random(n)) for n, text in enumerate(texts)]
        for name, style in STYLES.items()
    }
    for name, form in (forms | {"lower case": list(map(lower_cased, texts))}).items():
        ours, peer = (score_names(nlp, form) for nlp in pipelines)
        row: Row = {"GermEval as": name, "all": percent(ours["all"]["f"])}
        row |= {f"`{label}`": percent(ours[label]["f"]) for label in ("PER", "ORG", "LOC")}
        yield "german-names", row | {f"`{_PEER}`, all": percent(peer["all"]["f"])}


def german(*, data: Path, model: str = "de_mg_web", output: Path = RUNS) -> Figures:
    """Score de_mg_web on GermEval 2014, beside de_core_news_lg."""
    use_fast_matrix_product()
    prepare("germeval", data, corpus := output / "corpora/germeval")
    nlp, peer = spacy.load(model), spacy.load(_PEER, enable=["ner"])
    for row in breakdown(nlp, test := corpus / "test.spacy", "GermEval"):
        yield "german-mentions", row
    row = {"GermEval": "all, from raw text", "F1": round(f1(nlp, test, raw=True), 1)}
    yield "german-mentions", row
    texts = list(map(in_lines, _pieces(test, _SENTENCES_IN_A_TEXT)))
    yield from names_table([nlp, peer], texts)


def german_base(
    *, data: Path, model: str = "de_mg_web", seeds: int = 1, output: Path = RUNS
) -> Figures:
    """Train on 100 German sentences, from de_mg_web and from word vectors alone."""
    prepare("germeval", data, corpus := output / "corpora/germeval")
    sentences = _pieces(corpus / "train.spacy", 1)
    # In lower case the labels are new to the base, whose last layers then start afresh.
    for labels, rename in (
        ("GermEval's", []),
        ("new to the base", _lower_cased(sentences)),
    ):
        test = api.convert(corpus / "test.spacy", rename=rename).docs
        starts: dict[str, dict[str, Any]] = {"`de_mg_web`": {"base": model}}
        if not rename:
            starts[f"the vectors of `{_PEER}`"] = {"vectors": _PEER}
        for name, start in starts.items():
            scores = []
            for seed in range(seeds):
                few = random.Random(seed).sample(sentences, _FEW_SENTENCES)
                folder = output / f"german-base/{next(iter(start))}-{len(rename)}-{seed}"
                gold = api.convert(few, lang="de", rename=rename).docs
                trained = api.train(gold, folder, lang="de", seed=seed, **start)
                scores.append(100 * api.evaluate(trained.path, test).f1)
            row = {"the model starts from": name, "the labels are": labels}
            yield "german-base", row | {"test F1": spread(scores)}


def _lower_cased(docs: list[Doc]) -> list[str]:
    labels = {span.label_ for doc in docs for span in doc.spans[GOLD_KEY]}
    return [f"{label}={label.lower()}" for label in sorted(labels)]
