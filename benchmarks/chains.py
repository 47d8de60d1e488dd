"""The tables of docs/linker.md: how well the ready linkers do."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import fmean
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span

from pipelines.recipes.links import gap_rows, read_litbank
from pipelines.recipes.web_gold import read_gum
from spacy_mdrnn import api, pronoun_edits
from spacy_mdrnn.annotations.gold import GOLD_KEY, read_layer
from spacy_mdrnn.annotations.tokens import bare_copy
from spacy_mdrnn.evaluation.chain_scores import METRICS, chain_pair, chain_scores
from spacy_mdrnn.evaluation.links import Linked, links_of
from spacy_mdrnn.evaluation.pairs import make_pair, predictions
from spacy_mdrnn.lang.en import POSSESSIVE_PRONOUNS, PRONOUN_GROUPS, REPLACEABLE_PRONOUNS
from spacy_mdrnn.rewriting.pronouns import SURE_LINK

from .results import RUNS, Figures, Row, percent

Linking = Callable[[Doc], list[list[Span]]]
_LINKER = "mention_linker"
_THIRD_PERSON = REPLACEABLE_PRONOUNS | POSSESSIVE_PRONOUNS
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


def rewrites(gold: list[Doc], found: list[Doc], threshold: float) -> Row:
    """Judge each replacement by the mention that its chain is named after."""
    right = made = wanted = 0
    for truth, doc in zip(gold, found, strict=True):
        predicted = predictions(doc, GOLD_KEY)
        pair, both = make_pair(truth, GOLD_KEY, predicted), chain_pair(truth, predicted)
        assert pair and both
        sure = {
            link.mention.start for link in links_of(Linked(pair, both[0])) if link.is_right
        }
        edits = pronoun_edits(doc, threshold)
        right, made = right + sum(edit.start in sure for edit in edits), made + len(edits)
        for chain in both[0]:
            count = sum(
                pair.text[start:end].lower() in _THIRD_PERSON for start, end in chain
            )
            wanted += count * (count < len(chain))
    return {"% right": percent(right / made), "% covered": percent(right / wanted)}


def calibration(nlp: Language, gold: list[Doc]) -> Row:
    links = api.evaluate(nlp, gold).scores["scores"]["spans_mg"]["links"]
    [sure] = (point for point in links["curve"] if point["threshold"] == 0.8)
    return {
        "calibration error": round(links["calibration"]["error"], 3),
        "% right from a score of 0.8": percent(sure["p"]),
        "% of the gold's links that those cover": percent(sure["coverage"]),
    }


def winobias_accuracy(nlp: Language, file: Path) -> float:
    """Each line marks an occupation and its pronoun, as in "[The nurse] said that [he] left"."""
    hits = []
    for line in file.read_text("utf-8").splitlines():
        marked = line.partition(" ")[2]
        extents = [
            (m.start() - 2 * n, m.end() - 2 * n - 2)
            for n, m in enumerate(re.finditer(r"\[.+?\]", marked))
        ]
        doc = nlp(re.sub(r"[\[\]]", "", marked))
        spans = [doc.char_span(*extent, alignment_mode="expand") for extent in extents[:2]]
        first, second = (span and span._.mention_chain for span in spans)
        hits.append(first is not None and first == second)
    return fmean(hits)


def chains(*, data: Path, model: str = "en_mg_web", output: Path = RUNS) -> Figures:
    """Score the linkers of the ready pipelines beside a rule."""
    web, literary = spacy.load(model), spacy.load("en_mg_literary")
    gum = read_gum(data, "test")
    litbank, rows = list(read_litbank(data, "test")), list(gap_rows(data, "validation"))
    passages = list(web.pipe(row["Text"] for row in rows))
    for title, nlp, docs in (("GUM", web, gum), ("LitBank", literary, litbank)):
        found = predicted(nlp, docs)
        yield "linker-calibration", {"corpus": title} | calibration(nlp, docs)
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
    found = predicted(web, gum)
    for threshold in (0.5, SURE_LINK, 0.9):
        title = f"{threshold}, the default" if threshold == SURE_LINK else str(threshold)
        yield "linker-rewrites", {"threshold": title} | rewrites(gum, found, threshold)
    for kind in (1, 2):
        pro, anti = (
            percent(
                winobias_accuracy(
                    web, data / f"winobias/{side}_stereotyped_type{kind}.txt.test"
                )
            )
            for side in ("pro", "anti")
        )
        yield (
            "linker-winobias",
            {
                "WinoBias": f"type {kind}",
                "% right with the stereotype": pro,
                "against it": anti,
            },
        )
