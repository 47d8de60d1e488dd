"""The tables of en_mg_web's card, beside en_core_web_lg."""

from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.vocab import Vocab

from pipelines.recipes.entities import LABELS
from pipelines.recipes.readings import READER
from pipelines.recipes.web_text import held_out_news
from spacy_mdrnn import api
from spacy_mdrnn.corpus.docbin import read_converted

from .measure import breakdown, scores
from .names import Text, in_lines, lower_cased, names_of, score_names
from .peers import use_fast_matrix_product
from .redaction import FOR_REDACTION, redaction_table
from .results import RUNS, Figures, Row, percent
from .speed import speed_table

_OWN_LABELS = {label: label for label in LABELS}


def name_sets(gold: Path, data: Path) -> dict[str, list[Text]]:
    ewt, tweets = (
        list(map(in_lines, read_converted(gold / f"{name}.spacy", Vocab())))
        for name in ("ewt", "tweets")
    )
    wikigold = list(map(in_lines, api.convert(data / "wikigold").docs))
    return {
        "EWT": ewt,
        "EWT, in lower case": list(map(lower_cased, ewt)),
        "tweets, where a handle counts as a name": tweets,
        "WikiGold": wikigold,
    }


def names_table(pipelines: dict[str, Language], sets: dict[str, list[Text]]) -> Figures:
    for title, texts in sets.items():
        ours, peer = (score_names(nlp, texts) for nlp in pipelines.values())
        row: Row = {"names": title, "all": percent(ours["all"]["f"])}
        row |= {f"`{label}`": percent(ours[label]["f"]) for label in ("PER", "ORG", "LOC")}
        yield "web-names", row | {"`en_core_web_lg`, all": percent(peer["all"]["f"])}


def teachers_news(data: Path, split: str, folder: Path) -> list[Text]:
    """Held-out articles, as en_core_web_trf labels them in full precision. They are kept."""
    if not (kept := folder / f"model-labelled-news-{split}.json").exists():
        docs = spacy.load(READER, enable=["transformer", "ner"]).pipe(
            held_out_news(data, split), batch_size=1
        )
        folder.mkdir(parents=True, exist_ok=True)
        srsly.write_json(
            kept, [(d.text, sorted(names_of(d.ents, _OWN_LABELS))) for d in docs]
        )
    return [Text(text, set(map(tuple, names))) for text, names in srsly.read_json(kept)]


def labels_table(pipelines: dict[str, Language], news: list[Text]) -> Figures:
    ours, peer = (score_names(nlp, news, _OWN_LABELS) for nlp in pipelines.values())
    for label in sorted(ours, key=lambda label: -ours[label]["gold"]):
        row: Row = {"label": label if label == "all" else f"`{label}`"}
        row |= {"cases": ours[label]["gold"], "`en_mg_web`": percent(ours[label]["f"])}
        yield "web-labels", row | {"`en_core_web_lg`": percent(peer[label]["f"])}


def recall_table(nlp: Language, texts: list[Text]) -> Figures:
    pipe: Any = nlp.get_pipe("span_proposer")
    for pipe.names_threshold in (
        0.9,
        0.1,
        0.01,
        FOR_REDACTION,
        0.001,
        None,
    ):  # the default last
        people = score_names(nlp, texts)["PER"]
        row = {"precision": percent(people["p"]), "recall": percent(people["r"])}
        yield (
            "web-recall",
            {"`names_threshold`": str(pipe.names_threshold or "`null`"), **row},
        )


def mentions_table(nlp: Language, gum: Path) -> Figures:
    for row in breakdown(nlp, gum, "GUM"):
        yield "web-mentions", row
    for genre, row in scores(nlp, gum)["domains"].items():
        yield "web-genres", {"genre": genre, "F1": percent(row["f"])}


def web(
    *, gold: Path, data: Path, model: str = "en_mg_web", output: Path = RUNS
) -> Figures:
    """Score en_mg_web beside en_core_web_lg. It needs en_core_web_sm and en_core_web_trf too.

    gold: This is training/en_mg_web/gold/test, from the recipe's step gold.
    """
    use_fast_matrix_product()
    nlp = spacy.load(model, exclude=["mention_linker"])
    pipelines = {
        "`en_mg_web`": nlp,
        "`en_core_web_lg`, with only its `ner`": spacy.load(
            "en_core_web_lg", enable=["ner"]
        ),
    }
    sets = name_sets(gold, data)
    yield from names_table(pipelines, sets)
    yield from labels_table(pipelines, teachers_news(data, "test", output))
    yield from recall_table(nlp, sets["EWT"])
    yield from redaction_table(model, sets["EWT"])
    yield from mentions_table(nlp, gold / "gum.spacy")
    timed = (
        {"`en_mg_web`, without its linker": nlp}
        | pipelines
        | {"`en_mg_web`": spacy.load(model)}
    )
    yield from speed_table("web-speed", timed, sets["EWT"] + sets["WikiGold"])
