"""The tables of en_mg_web's card, beside en_core_web_lg."""

from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language
from spacy.util import minibatch

from pipelines.recipes.web_gold import read_gum, tweets
from spacy_mdrnn import api
from spacy_mdrnn.corpus.pieces import cut_gold
from spacy_mdrnn.teachers.choice import TeacherChoice
from spacy_mdrnn.text.segmenter.passages import a_sentence_a_line

from .measure import breakdown, scores
from .names import Text, bare_name, in_lines, lower_cased, read_ewt, score_names
from .peers import use_fast_matrix_product
from .results import RUNS, Figures, Row, percent

_TEACHER = "en_core_web_trf"
_SENTENCES, _TEXTS_AT_ONCE = 6, 200
_LABELS = (
    "CARDINAL DATE EVENT FAC GPE LANGUAGE LAW LOC MONEY NORP ORDINAL ORG PERCENT PERSON PRODUCT "
    "QUANTITY TIME WORK_OF_ART"
)
_OWN_LABELS = {label: label for label in _LABELS.split()}


def name_sets(data: Path) -> dict[str, list[Text]]:
    ewt = list(map(in_lines, read_ewt(data, "test")))
    posts = api.convert(list(tweets(data, "test"))).docs
    return {
        "EWT": ewt,
        "EWT, in lower case": list(map(lower_cased, ewt)),
        "tweets, where a handle counts as a name": list(map(in_lines, posts)),
        "WikiGold": list(map(in_lines, api.convert(data / "wikigold").docs)),
    }


def names_table(pipelines: dict[str, Language], sets: dict[str, list[Text]]) -> Figures:
    for title, texts in sets.items():
        ours, peer = (score_names(nlp, texts) for nlp in pipelines.values())
        row: Row = {"names": title, "all": percent(ours["all"]["f"])}
        row |= {f"`{label}`": percent(ours[label]["f"]) for label in ("PER", "ORG", "LOC")}
        yield "web-names", row | {"`en_core_web_lg`, all": percent(peer["all"]["f"])}


def unread_text(data: Path, folder: Path) -> list[Text]:
    """Gives text that no version has learned from, as the teacher labels it. That is kept."""
    if not (kept := folder / "model-labelled-test.json").exists():
        fields = sorted(data.glob("crossner/*/test*"))
        corpora = [data / "wikigold", data / "conll2003/eng.testb", *fields]
        docs = [
            *read_gum(data, "test"),
            *(d for path in corpora for d in api.convert(path).docs),
        ]
        texts = [
            a_sentence_a_line(piece) for doc in docs for piece in cut_gold(doc, _SENTENCES)
        ]
        choice = TeacherChoice(name=_TEACHER, lang="en", with_states=True, bfloat16=True)
        labelled = [
            (text, [bare_name(text[a:b], a, label) for a, b, label, *_ in reading.mentions])
            for batch in minibatch(texts, _TEXTS_AT_ONCE)
            for text, reading in zip(batch, choice.load().read(batch), strict=True)
        ]
        folder.mkdir(parents=True, exist_ok=True)
        srsly.write_json(kept, labelled)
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
        0.005,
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


def web(*, data: Path, model: str = "en_mg_web", output: Path = RUNS) -> Figures:
    """Score en_mg_web beside en_core_web_lg. It needs en_core_web_trf too."""
    use_fast_matrix_product()
    nlp = spacy.load(model, exclude=["mention_linker"])
    pipelines = {
        "`en_mg_web`": nlp,
        "`en_core_web_lg`, with only its `ner`": spacy.load(
            "en_core_web_lg", enable=["ner"]
        ),
    }
    sets = name_sets(data)
    yield from names_table(pipelines, sets)
    yield from labels_table(pipelines, unread_text(data, output))
    yield from recall_table(nlp, sets["EWT"])
    api.convert(read_gum(data, "test"), gum := output / "gum-test.spacy")
    yield from mentions_table(nlp, gum)
