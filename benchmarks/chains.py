"""The tables of docs/linker.md: how well the ready linkers do, and at what cost."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import fmean, median
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span

from pipelines.recipes.links import gap_rows, read_litbank
from pipelines.recipes.web_gold import read_gum
from spacy_mdrnn.annotations.gold import GOLD_KEY, read_layer
from spacy_mdrnn.annotations.tokens import bare_copy
from spacy_mdrnn.corpus.source import Source
from spacy_mdrnn.evaluation.chain_scores import METRICS, chain_pair, chain_scores
from spacy_mdrnn.files.finding import list_files
from spacy_mdrnn.lang.en import PRONOUN_GROUPS

from .measure import empty_caches
from .results import RUNS, Figures, percent

Linking = Callable[[Doc], list[list[Span]]]
_LINKER, _ROUNDS = "mention_linker", 5
# The rule knows no name's gender, so "she" counts as "he".
_PRONOUNS = {
    word: group.split()[0].replace("she", "he")
    for group in PRONOUN_GROUPS
    for word in group.split()
}


def by_the_linker(doc: Doc) -> list[list[Span]]:
    return [chain.mentions for chain in doc._.mention_chains]


def by_rule(doc: Doc) -> list[list[Span]]:
    """The last mention with the same head word, and for a pronoun the nearest that fits."""
    chains: list[list[Span]] = []
    last: dict[tuple[str, str], list[Span]] = {}
    for span in doc.spans[GOLD_KEY]:
        word = (span._.mention_head or span[-1]).lower_
        if word in _PRONOUNS:
            keys = [("pronoun", _PRONOUNS[word])]
        else:
            is_plural = word.endswith("s") and span._.mention_kind != "name"
            fitting = "they" if is_plural else "he" if span.label_ == "PER" else "it"
            keys = [("head", word), ("pronoun", fitting)]
        if (chain := last.get(keys[0])) is None:
            chains.append(chain := [])
        chain.append(span)
        last |= dict.fromkeys(keys, chain)
    return chains


def conll_scores(gold: list[Doc], found: list[Doc], linking: Linking) -> dict[str, Any]:
    pairs = [
        (pair[0], [{(s.start_char, s.end_char) for s in chain} for chain in linking(doc)])
        for truth, doc in zip(gold, found, strict=True)
        if (pair := chain_pair(truth, []))
    ]
    return {METRICS[name]: percent(row["f"]) for name, row in chain_scores(pairs).items()}


def gap_f1(rows: list[dict[str, str]], docs: Iterable[Doc], linking: Linking) -> float:
    """A name is chosen if it holds the head of a mention in the pronoun's chain."""
    counts: Counter[tuple[bool, bool]] = Counter()
    for row, doc in zip(rows, docs, strict=True):
        at = int(row["Pronoun-offset"])
        own = (
            c for c in linking(doc) if any(s.start_char == at and len(s) == 1 for s in c)
        )
        heads = [span._.mention_head.idx for span in next(own, [])]
        for column in "AB":
            start = int(row[f"{column}-offset"])
            is_chosen = any(start <= head < start + len(row[column]) for head in heads)
            counts[is_chosen, row[f"{column}-coref"] == "TRUE"] += 1
    right = 2 * counts[True, True]
    return right / (right + counts[True, False] + counts[False, True])


def pronoun_f1(gold: list[Doc], found: Iterable[Doc]) -> float:
    """Gives the F1 of the pronouns, by extent and label."""
    right = total = 0
    for pair in zip(gold, found, strict=True):
        layers = [layer for doc in pair if (layer := read_layer(doc, GOLD_KEY))]
        truth, predicted = (
            {
                (span.start, span.end, span.label_)
                for span, kind in zip(layer.spans, layer.kinds, strict=True)
                if kind == "pronoun"
            }
            for layer in layers
        )
        right, total = (
            right + 2 * len(truth & predicted),
            total + len(truth) + len(predicted),
        )
    return right / total


def predicted(nlp: Language, gold: list[Doc], **options: Any) -> list[Doc]:
    return list(nlp.pipe((bare_copy(doc, nlp.vocab) for doc in gold), **options))


def _seconds(nlp: Language, texts: list[str]) -> float:
    empty_caches(nlp)
    start = time.process_time()
    for _ in nlp.pipe(texts, batch_size=32):
        pass
    return time.process_time() - start


def _costs(model: str, texts: list[str], novels: Path) -> Figures:
    both = spacy.load(model), spacy.load(model, exclude=[_LINKER])
    rounds = [[_seconds(nlp, texts) for nlp in both] for _ in range(_ROUNDS)]
    slower = median(linked / alone for linked, alone in rounds)
    yield (
        "linker-cost",
        {"cost": "the time with it, against without", "times": round(slower, 2)},
    )
    words = max((Source(file).text() for file in list_files(novels)), key=len).split(" ")
    parts = [" ".join(words[at : at + 20_000]) for at in range(0, 200_000, 20_000)]
    longer = median(
        _seconds(both[0], [" ".join(parts)]) / fmean(_seconds(both[0], [p]) for p in parts)
        for _ in range(_ROUNDS)
    )
    title = "the time of 200,000 words in one document, against 20,000"
    yield "linker-cost", {"cost": title, "times": round(longer, 1)}


def chains(*, data: Path, model: str = "en_mg_web", output: Path = RUNS) -> Figures:
    """Score the linkers of the ready pipelines beside a rule."""
    web, literary = spacy.load(model), spacy.load("en_mg_literary")
    gum = read_gum(data, "test")
    litbank, rows = list(read_litbank(data, "test")), list(gap_rows(data, "validation"))
    passages = list(web.pipe(row["Text"] for row in rows))
    for title, nlp, docs in (("GUM", web, gum), ("LitBank", literary, litbank)):
        found = predicted(nlp, docs)
        for name, linking in (("`mention_linker`", by_the_linker), ("a rule", by_rule)):
            yield (
                "linker",
                {"corpus": title, "system": name} | conll_scores(docs, found, linking),
            )
    for name, linking in (("`mention_linker`", by_the_linker), ("a rule", by_rule)):
        yield "linker-gap", {"system": name, "F1": percent(gap_f1(rows, passages, linking))}
    for name, options in (("with", {}), ("without", {"disable": [_LINKER]})):
        f1 = percent(pronoun_f1(gum, predicted(web, gum, **options)))
        yield "linker-pronouns", {"`en_mg_web`": f"{name} the linker", "F1": f1}
    yield from _costs(model, [doc.text for doc in gum], data / "novels")
