"""The two promises: what a release wrote, and programs written against it, still work."""

import json
import shutil

import numpy as np
import pytest
import spacy
from helpers import EXPECTED, KEYS, ROOT, TEXT, examples, fit, found, load, small
from spacy.cli.train import train
from spacy.tokens import DocBin
from spacy.training import Example

RELEASE = ROOT / "tests/released/0.1.0"
RECORD = json.loads((RELEASE / "spans.json").read_text("utf-8"))


def described(docs):
    """Each span's score, by all else that is known of it."""
    return {
        (
            number,
            key,
            s.start_char,
            s.end_char,
            s.label_,
            s._.mention_kind,
        ): s._.mention_score
        for number, doc in enumerate(docs)
        for key, spans in {**doc.spans, "ents": doc.ents}.items()
        for s in spans
    }


def recorded(name):
    return {
        (number, key, *span[:4]): span[4]
        for number, layers in enumerate(RECORD["spans"][name])
        for key, spans in layers.items()
        for span in spans
    }


def assert_as_recorded(docs, name):
    expected = recorded(name)
    assert len(expected) > 10
    assert described(docs) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", RECORD["spans"])
def test_a_pipeline_gives_the_same_spans_through_torch(name, tmp_path):
    nlp = spacy.load(RELEASE / name)
    for _, pipe in nlp.pipeline:
        pipe.backend = "torch"
    assert_as_recorded(nlp.pipe(RECORD["texts"]), name)
    nlp.to_disk(tmp_path)
    assert_as_recorded(spacy.load(tmp_path).pipe(RECORD["texts"]), name)


def test_the_engine_runs_the_released_defaults():
    nlp = spacy.load(RELEASE / "combined")
    assert [pipe.active_backend for _, pipe in nlp.pipeline] == ["engine"] * 2
    now, then = described(nlp.pipe(RECORD["texts"])), recorded("combined")
    same = now.keys() & then.keys()
    assert len(same) >= 0.99 * max(len(now), len(then))
    assert max(abs(now[span] - then[span]) for span in same) < 0.02


def test_stored_predictions_keep_their_scores():
    assert_as_recorded(load(RELEASE / "predicted.spacy"), "combined")


def test_a_converted_corpus_gives_the_same_metrics(cli, tmp_path):
    shutil.copytree(RELEASE / "combined", "combined")
    nlp = spacy.load("combined")
    for _, pipe in nlp.pipeline:
        pipe.backend = "torch"
    nlp.to_disk("combined")
    cli("evaluate", "combined", RELEASE / "dev.spacy", "--output", "metrics.json")
    now, then = (json.loads((f / "metrics.json").read_text()) for f in (tmp_path, RELEASE))
    assert now.keys() == then.keys()
    for layer, scores in then["scores"].items():
        assert now["scores"][layer].keys() == scores.keys()
        assert now["scores"][layer]["f"] == pytest.approx(scores["f"])


def test_its_config_still_trains(factory, tmp_path):
    overrides = {f"paths.{split}": str(RELEASE / "dev.spacy") for split in ("train", "dev")}
    overrides |= {"paths.vectors": str(RELEASE / factory)}
    overrides |= {"training.max_steps": 2, "training.eval_frequency": 2}
    train(RELEASE / factory / "config.cfg", tmp_path, overrides=overrides)
    nlp = spacy.load(tmp_path / "model-last")
    assert nlp.get_pipe_config(factory)["model"]["@architectures"].endswith(".v1")
    assert "PER" in nlp.get_pipe(factory).labels


def test_it_can_be_trained_further_in_python(factory):
    nlp = spacy.load(RELEASE / factory)
    golds = DocBin().from_disk(RELEASE / "dev.spacy").get_docs(nlp.vocab)
    data = [Example(nlp.make_doc(gold.text), gold) for gold in golds]
    before = described([nlp(data[0].text)])
    optimizer = nlp.resume_training()
    for _ in range(3):
        assert nlp.update(data, sgd=optimizer)[factory] > 0
    assert described([nlp(data[0].text)]) != before


def test_merging_entities_does_not_break_it():
    nlp = spacy.load(RELEASE / "mention_detector")
    nlp.add_pipe("merge_entities")
    first, again = ([ent.text for ent in nlp(RECORD["texts"][0]).ents] for _ in range(2))
    assert any(" " in text for text in first)
    assert again == first


def test_the_proposers_agreement_stays_off():
    assert spacy.load(RELEASE / "span_proposer").get_pipe("span_proposer").agreement == 0


@pytest.mark.parametrize("names_its_stages", [False, True])
def test_a_partial_first_version_model_gets_the_old_defaults(factory, names_its_stages):
    config = small()
    name = factory.title().replace("_", "")
    config["model"]["@architectures"] = f"spacy-mdrnn.{name}.v1"
    if names_its_stages:
        config["model"]["encode"]["@architectures"] = "spacy-mdrnn.BiLSTM.v1"
    nlp = spacy.blank("en")
    nlp.add_pipe(factory, config=config)
    fit(nlp, examples(nlp))
    restored = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    assert found(restored(TEXT), KEYS[factory]) == EXPECTED[factory]
    arrays = restored.get_pipe(factory).model.shims[0].arrays()
    depths = {name.split(".")[2] for name in arrays if name.startswith("encoder.")}
    assert len(depths) == {"mention_detector": 1, "span_proposer": 2}[factory]
    assert np.shape(arrays["embed.norm.weight"]) == (32,)
