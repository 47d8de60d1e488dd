"""`evaluate` and `compare`, on predictions whose every error is known."""

import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import spacy
from helpers import (
    MARKED,
    TEXT,
    examples,
    fit,
    found,
    gold_doc,
    small,
    with_details,
)
from spacy.tokens import DocBin

from spacy_mdrnn import api
from spacy_mdrnn.evaluation.statistics import f1, p_value

NLP = spacy.blank("en")


def save(name, marked, scores=(), domains=()):
    """As JSONL. `scores` has one for each span, in reading order."""
    records, scores = [], list(scores)
    for number, doc in enumerate(gold_doc(NLP, text) for text in marked):
        spans = [
            {"start": s.start_char, "end": s.end_char, "label": s.label_}
            | ({"score": scores.pop(0)} if scores else {})
            for s in sorted(doc.spans["mg"], key=lambda s: (s.start, -s.end))
        ]
        domain = domains[number] if domains else None
        records.append(json.dumps({"text": doc.text, "spans": spans, "domain": domain}))
    Path(name).write_text("\n".join(records))


def counts(rows):
    return {name: (r["gold"], r["predicted"], r["correct"]) for name, r in rows.items()}


@pytest.fixture
def section(cli):
    gold = [
        "[PER The mayor of [GPE Ghent]] met [PER her]",
        "[ORG Acme Inc] left [GPE Rome] and [PER me] here",
    ]
    predicted = [
        "The [PER mayor of [GPE Ghent]] met [PER her]",
        "[GPE Acme] Inc left [ORG Rome] and me [LOC here]",
    ]
    save("gold.jsonl", gold, domains=["a", "b"])
    save("found.jsonl", predicted[::-1], scores=[0.32, 0.42, 0.12, 0.62, 0.92, 0.98])
    save("train.jsonl", ["[GPE Ghent] or [GPE Rome]"])
    cli(
        *[
            "evaluate",
            "found.jsonl",
            "gold.jsonl",
            "--train",
            "train.jsonl",
            "--sweep",
            "--output",
            "s.json",
        ]
    )
    return json.loads(Path("s.json").read_text())["scores"]["spans_mg"]


def test_breakdowns(section):
    assert counts(section["labels"]) == {
        "GPE": (2, 2, 1),
        "LOC": (0, 1, 0),
        "ORG": (1, 1, 0),
        "PER": (3, 2, 1),
    }
    assert counts(section["lengths"]) == {"1": (4, 5, 2), "2": (1, 0, 0), "3-5": (1, 1, 0)}
    assert counts(section["nesting"]) == {"inner": (1, 1, 1), "outer": (5, 5, 1)}
    assert counts(section["seen"]) == {"seen": (2, 2, 1), "unseen": (4, 4, 1)}
    assert counts(section["domains"]) == {"a": (3, 3, 2), "b": (3, 3, 0)}
    assert section["interval"] == pytest.approx([0, 2 / 3])


def test_errors(section):
    assert set(section["errors"].values()) == {1}
    assert (section["f"], section["lenient"]["f"]) == pytest.approx((1 / 3, 1 / 2))
    assert section["confusion"]["GPE"] == {"GPE": 1, "ORG": 1}
    assert section["confusion"][""] == {"PER": 1, "GPE": 1, "LOC": 1}


def test_scores(section):
    assert section["calibration"]["error"] == pytest.approx((1.48 + 0.1) / 6)
    curve, best = section["sweep"]["curve"], section["sweep"]["best"]
    tied = [row["threshold"] for row in curve if row["f"] == 0.5]
    assert (tied[0], best["threshold"], tied[-1], best["f"]) == (0.65, 0.8, 0.9, 0.5)


def test_predictions_score_as_their_pipeline_does(cli, models, factory, corpus):
    cli("predict", models[factory], corpus, "found.jsonl")
    reports = []
    for system in (models[factory], "found.jsonl"):
        cli("evaluate", system, corpus, "--output", "s.json")
        [(name, section)] = json.loads(Path("s.json").read_text())["scores"].items()
        reports.append((name, section["labels"], section.get("all_mentions")))
    assert reports[0] == reports[1]
    save("other.jsonl", ["[A x]"])
    assert "no record for document 1" in cli("evaluate", "other.jsonl", corpus, fails=True)


def test_label_thresholds(models):
    nlp = spacy.load(models["span_proposer"])
    pipe = nlp.get_pipe("span_proposer")
    doc = nlp(TEXT)
    spans = doc.spans["mg"]
    weakest = min(spans, key=lambda span: span._.mention_score)
    pipe.threshold = 1.0
    assert (weakest.text, weakest.label_) not in found(nlp(TEXT), "mg")
    pipe.label_thresholds = {weakest.label_: 0.25}
    assert found(nlp(TEXT), "mg") == [
        (span.text, span.label_)
        for span in spans
        if span.label_ == weakest.label_ or span._.mention_score == 1
    ]
    with pytest.raises(ValueError, match="label_thresholds"):
        pipe.label_thresholds = {"GPE": 2}


@pytest.mark.parametrize("options", [["tuned"], ["model", "--by-label"]])
def test_saved_thresholds_give_the_score_that_the_sweep_promised(
    cli, models, factory, options
):
    nlp = spacy.load(models[factory], config={f"components.{factory}.threshold": 1.0})
    nlp.to_disk("model")
    Path("model/notes.txt").write_text("mine")
    marked = [
        "[PER She] met the [GPE Belgium] makers.",
        "[PER Ilse] fell in [GPE Liège] all night.",
    ]
    DocBin(docs=[gold_doc(nlp, text) for text in marked * 10]).to_disk("dev.spacy")
    cli(
        "evaluate",
        "model",
        "dev.spacy",
        "--output",
        "a.json",
        "--save-thresholds",
        *options,
    )
    cli("evaluate", options[0], "dev.spacy", "--output", "b.json")
    [before], [after] = (
        json.loads(Path(f"{n}.json").read_text())["scores"].values() for n in "ab"
    )
    promised = before["sweep"]["best_by_label" if len(options) > 1 else "best"]
    assert before["f"] < promised["f"] == after["f"]
    assert Path("model/notes.txt").exists()
    assert "exists already" in cli(
        "evaluate", "model", "dev.spacy", "--save-thresholds", ".", fails=True
    )


def test_spacys_own_components_are_scored_and_swept(cli, corpus):
    nlp = spacy.blank("en")
    nlp.add_pipe("spancat").add_label("PER")
    nlp.add_pipe("ner").add_label("PER")
    nlp.initialize()
    nlp.to_disk("theirs")
    cli(
        "evaluate", "theirs", corpus, "--sweep", "--html", "page.html", "--output", "s.json"
    )
    scores = json.loads(Path("s.json").read_text())["scores"]
    assert (scores["spans_sc"]["gold"], scores["ents"]["gold"]) == (13, 9)
    assert ["sweep" in section for section in scores.values()] == [True, False]


def test_the_p_value_is_that_of_all_swaps():
    random = np.random.default_rng(1)
    first, second = (
        np.stack([[9] * 8, [9] * 8, random.integers(low, 10, 8)], axis=1) for low in (2, 5)
    )
    gaps = [
        abs(
            f1(np.where(swap, first, second).sum(0))
            - f1(np.where(swap, second, first).sum(0))
        )
        for swap in np.array(list(product([0, 1], repeat=8)))[:, :, None]
    ]
    assert p_value(first, second) == pytest.approx(
        np.mean(np.array(gaps) >= gaps[0] - 1e-9), abs=0.01
    )


def test_compare(cli, models, corpus):
    save("gold.jsonl", [f"[A {n}] [A x]" for n in range(12)])
    save("half.jsonl", [f"[A {n}] x" for n in range(12)])
    printed = cli("compare", "half.jsonl", "gold.jsonl", "gold.jsonl")
    assert "all 66.67 100.00 +33.33" in " ".join(printed.split())
    assert "gold.jsonl is better: p = 0.00" in printed
    assert "could be chance: p = 1.0000" in cli(
        "compare", "half.jsonl", "half.jsonl", "gold.jsonl"
    )
    cli("compare", *models.values(), corpus, "--output", "c.json")
    comparison = json.loads(Path("c.json").read_text())
    assert counts({k: comparison[k] for k in ("first", "second")}) == {
        "first": (13, 9, 9),
        "second": (13, 13, 13),
    }


def test_a_domain_with_few_documents_has_no_interval_from_zero(cli):
    texts = [f"[GPE Ghent] in {year}" for year in range(9)]
    save("gold.jsonl", texts, domains=[*"aaaaaabbc"])
    domains = api.evaluate("gold.jsonl", "gold.jsonl").scores["scores"]["ents"]["domains"]
    assert domains["b"]["interval"] == [1, 1] and "interval" not in domains["c"]


def test_ents_that_hold_only_names_meet_the_names_of_the_gold():
    nlp = spacy.blank("en")
    nlp.add_pipe("span_proposer", config=small(set_ents=["name"]))
    data = with_details(examples(nlp, MARKED[:4]))
    result = api.evaluate(fit(nlp, data), data)
    ents = result.scores["scores"]["ents"]
    assert (ents["f"], ents["gold_kinds"], list(ents["kinds"])) == (1, ["name"], ["name"])
    assert "against the gold's outermost names" in str(result)
