import json
from pathlib import Path

import pytest
import spacy
from helpers import ROOT, gold_doc
from spacy.tokens import DocBin

from spacy_mdrnn.evaluation.domains import by_domain, cells


@pytest.fixture
def docs(cli):
    nlp, docs = spacy.blank("en"), []
    for domain, name in [("news", "Ghent"), ("vlog", "Ilse"), ("podcast", "Vos")]:
        for number in [0, *range(6)]:
            docs.append(gold_doc(nlp, f"[X {name}] won {number}"))
            docs[-1].spans["mg"].attrs["domain"] = domain
    DocBin(docs=docs).to_disk("all.spacy")
    return docs


def test_each_document_is_tested_once_by_a_model_that_never_saw_its_text(docs):
    domains = by_domain(docs, ["spoken=vlog,pod*"], 0, "")
    assert {name: len(members) for name, members in domains.items()} == {
        "news": 7,
        "spoken": 14,
    }
    whole, *folds = cells(domains, ["spoken"], 3, 0)
    assert (len(whole.train + whole.dev), whole.tests) == (14, {"news": domains["news"]})
    assert sorted(id(doc) for fold in folds for doc in fold.tests["spoken"]) == sorted(
        map(id, docs[7:])
    )
    for fold in folds:
        texts = [
            {doc.text for doc in part}
            for part in (fold.train, fold.dev, fold.tests["spoken"])
        ]
        assert sum(map(len, texts)) == len(set().union(*texts)) == 12


def test_bad_input(cli, docs, corpus):
    config = ROOT / "spacy_mdrnn/configs/memm.cfg"
    assert 'document 1 has no "domain"' in cli(
        "cross-domain", config, corpus, "out", fails=True
    )
    for options, message in [
        ("--source x", "choose from news, podcast, vlog"),
        ("--folds 7", "has 6 different documents"),
        ("--pool all=*", "needs two domains"),
    ]:
        assert message in cli(
            "cross-domain", config, "all.spacy", "out", *options.split(), fails=True
        )


def test_it_runs_resumes_and_meets_a_baseline(cli, docs):
    def run(output, steps, *options):
        settings = [
            f"--set=training.{key}={steps}" for key in ("max_steps", "eval_frequency")
        ]
        config, common = (
            ROOT / "spacy_mdrnn/configs/memm.cfg",
            ["--source", "news", "--folds", "2", "--jobs", "2"],
        )
        return cli(
            "cross-domain", config, "all.spacy", output, *common, *settings, *options
        )

    assert run("short", 1).count("Training") == 3
    run("long", 150)
    next(Path("long/cells").glob("news.1.*.json")).unlink()
    assert run("long", 150, "--baseline", "short").count("Training") == 1
    cells = json.loads(Path("long/matrix.json").read_text())["cells"]["news"]
    assert (cells["news"]["f"], cells["news"]["gold"], len(cells["news"]["runs"])) == (
        1,
        7,
        2,
    )
    assert cells["news"]["p_value"] < 0.05
    assert cells["vlog"]["gold"] == 7
    assert "100.0 ± 0.0 (+" in Path("long/matrix.html").read_text("utf-8")
