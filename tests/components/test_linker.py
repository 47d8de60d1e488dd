"""A mention_linker over a tiny proposer: training, saving, and what it needs before it."""

import pickle
from pathlib import Path

import pytest
import spacy
from helpers import ROOT, examples, fit, pairs, trained
from spacy.cli.train import train as spacy_train
from spacy.tokens import DocBin

from spacy_mdrnn import InputError, api

STORY = (
    "[PER Ilse Vos] chairs [ORG the [GPE Ghent] Harbour Board]. "
    "[PER She] thanked [PER [PER her] brother] in [GPE Liège]. "
    "[PER The mayor of [GPE Ghent]] met [PER her]."
)
CHAINS = [["Ilse Vos", "She", "her", "her"], ["Ghent", "Ghent"]]


def linked(nlp):
    [example] = examples(nlp, [STORY])
    group = example.reference.spans["mg"]
    names = {text: chain[0] for chain in CHAINS for text in chain}
    group.attrs["chains"] = [names.get(span.text) for span in group]
    return example


def chains_of(doc):
    return [[s.text for s in c.mentions] for c in doc._.mention_chains if len(c) > 1]


@pytest.fixture(scope="module")
def folder(models, tmp_path_factory):
    nlp = spacy.load(models["span_proposer"])
    example = linked(nlp)
    nlp.add_pipe("mention_linker").initialize(lambda: [example])
    fit(nlp, [example], 40, rate=0.003, initialize=False, exclude=["span_proposer"])
    nlp.to_disk(folder := tmp_path_factory.mktemp("linked"))
    return folder


@pytest.mark.parametrize("backend", ["engine", "torch"])
def test_it_learns_chains_and_keeps_them_when_saved(folder, backend):
    nlp = spacy.load(folder, config={"components.span_proposer.backend": backend})
    example = linked(nlp)
    assert chains_of(nlp(example.text)) == CHAINS
    assert nlp.evaluate([example])["chains_f"] == pytest.approx(1)


def test_a_copy_links_alike(folder):
    nlp = spacy.load(folder)
    rebuilt = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for copy in (pickle.loads(pickle.dumps(nlp)), rebuilt):
        assert chains_of(copy(linked(nlp).text)) == CHAINS


def test_the_encoder_runs_once_for_both(folder):
    nlp = spacy.load(folder)
    model, runs = nlp.get_pipe("span_proposer").model, []
    forward = model._func
    model._func = lambda *arguments, **named: runs.append(1) or forward(*arguments, **named)
    docs = list(nlp.pipe([linked(nlp).text, "", "Rain fell all night."] * 2))
    assert len(runs) == 1
    assert list(map(chains_of, docs)) == [CHAINS, [], []] * 2


def test_it_links_a_stored_doc(folder):
    nlp = spacy.load(folder)
    found = DocBin(docs=[nlp(linked(nlp).text, disable=["mention_linker"])])
    [doc] = found.get_docs(nlp.vocab)
    assert doc._.mention_chains == []
    assert chains_of(nlp.get_pipe("mention_linker")(doc)) == CHAINS


def test_spacys_conventional_groups(folder):
    setting = {"components.mention_linker.clusters_prefix": "coref_clusters"}
    nlp = spacy.load(folder, config=setting)
    doc = nlp(linked(nlp).text)
    assert list(doc.spans) == ["mg", "coref_clusters_1", "coref_clusters_2"]
    assert pairs(doc.spans["coref_clusters_2"]) == [("Ghent", "GPE")] * 2
    nlp.get_pipe("mention_linker").link_threshold = 1
    assert list(nlp(doc).spans) == ["mg", "coref_clusters_1"]  # The same name still joins.


def test_it_needs_its_own_proposer_before_it(folder):
    with pytest.raises(InputError, match="needs a span_proposer before it"):
        spacy.load(folder, exclude=["span_proposer"])("Ilse left.")
    with pytest.raises(InputError, match="has not written doc.spans"):
        spacy.load(folder)("Ilse left.", disable=["span_proposer"])
    other = trained(
        "span_proposer", steps=1, model={"encode": {"depth": 1, "hidden_width": 24}}
    )
    other.add_pipe("mention_linker", source=spacy.load(folder))
    with pytest.raises(InputError, match="the states of another span_proposer"):
        other("Ilse left.")


def test_damaged_weights_are_refused(folder, tmp_path):
    spacy.load(folder).to_disk(tmp_path)
    weights = tmp_path / "mention_linker/model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-4] + b"1234")
    with pytest.raises(InputError, match="the weights are damaged"):
        spacy.load(tmp_path)


def test_spacy_train(models, tmp_path):
    example = linked(spacy.blank("en"))
    DocBin(docs=[example.reference]).to_disk(gold := tmp_path / "gold.spacy")
    overrides = {"paths.train": str(gold), "paths.dev": str(gold)}
    overrides |= {"paths.source": str(models["span_proposer"])}
    overrides |= {"training.max_steps": 60, "training.eval_frequency": 60}
    overrides |= {"training.optimizer.learn_rate.warmup_steps": 1}
    spacy_train(
        ROOT / "spacy_mdrnn/configs/mention_linker.cfg", tmp_path, overrides=overrides
    )
    assert chains_of(spacy.load(tmp_path / "model-best")(example.text)) == CHAINS


def test_train_predict_and_evaluate(models, cli):
    example = linked(spacy.blank("en"))
    DocBin(docs=[example.reference]).to_disk("gold.spacy")
    options = "--dev", "gold.spacy", "--component", "mention_linker", "--steps", 60
    printed = cli("train", "gold.spacy", "out", *options, "--base", models["span_proposer"])
    assert "Chains on dev: CoNLL F1 100.0" in printed

    [record] = api.predict("out/model-best", [example.text]).records
    assert [chain["name"] for chain in record["mention_chains"]] == ["Ilse Vos", "Ghent"]
    assert [s["text"] for s in record["spans"] if s["chain"] == 0] == CHAINS[0]
    for name in ("found.jsonl", "found.spacy", "found.parquet", "found.csv"):
        cli("predict", "out/model-best", "gold.spacy", name)
    assert (
        Path("found.csv")
        .read_text("utf-8")
        .splitlines()[0]
        .endswith("head,chain,link_score")
    )
    for name in ("found.jsonl", "found.spacy", "found.parquet"):
        scores = api.evaluate(name, "gold.spacy").scores["scores"]["spans_mg"]
        assert scores["chains"]["mean"]["f"] == pytest.approx(1)


def test_train_says_what_a_linker_lacks(models, corpus, cli):
    DocBin(docs=[linked(spacy.blank("en")).reference]).to_disk("gold.spacy")
    options = "--component", "mention_linker", "--base"
    message = cli(
        "train",
        corpus,
        "out",
        "--dev",
        corpus,
        *options,
        models["span_proposer"],
        fails=True,
    )
    assert "has no chains" in message
    for base in ("none", models["mention_detector"]):
        message = cli(
            "train", "gold.spacy", "out", "--dev", corpus, *options, base, fails=True
        )
        assert "links the mentions of a trained span_proposer" in message
