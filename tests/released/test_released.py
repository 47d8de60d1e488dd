"""What each release wrote still opens, and gives the spans that it gave then."""

import json

import pytest
import spacy
from helpers import ROOT, load
from spacy.cli.train import train
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_mdrnn import api

RELEASES = [ROOT / "tests/released" / version for version in ("0.1.0", "0.1.1", "0.1.2")]
RECORDS = {r: json.loads((r / "spans.json").read_text("utf-8")) for r in RELEASES}
PIPELINES = [release / name for release in RELEASES for name in RECORDS[release]["spans"]]


@pytest.fixture(params=RELEASES, ids=lambda release: release.name)
def release(request):
    return request.param


def texts(release):
    return RECORDS[release]["texts"]


def through_torch(pipeline):
    if pipeline.name.endswith("_trf"):
        pytest.importorskip("spacy_transformers")
    nlp = spacy.load(pipeline)
    for _, pipe in nlp.pipeline:
        pipe.backend = "torch"
    return nlp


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


def recorded(pipeline):
    return {
        (number, key, *span[:4]): span[4]
        for number, layers in enumerate(RECORDS[pipeline.parent]["spans"][pipeline.name])
        for key, spans in layers.items()
        for span in spans
    }


def assert_as_recorded(docs, pipeline):
    expected = recorded(pipeline)
    assert len(expected) > 10
    assert described(docs) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("pipeline", PIPELINES, ids=lambda p: f"{p.parent.name}-{p.name}")
def test_a_pipeline_gives_the_same_spans_through_torch(pipeline, tmp_path):
    nlp = through_torch(pipeline)
    assert_as_recorded(nlp.pipe(texts(pipeline.parent)), pipeline)
    nlp.to_disk(tmp_path)
    assert_as_recorded(spacy.load(tmp_path).pipe(texts(pipeline.parent)), pipeline)


def test_the_engine_runs_the_released_defaults(release):
    nlp = spacy.load(release / "combined")
    assert [pipe.active_backend for _, pipe in nlp.pipeline] == ["engine"] * 2
    now, then = described(nlp.pipe(texts(release))), recorded(release / "combined")
    same = now.keys() & then.keys()
    assert len(same) >= 0.99 * max(len(now), len(then))
    assert max(abs(now[span] - then[span]) for span in same) < 0.02


def test_stored_predictions_keep_their_scores(release):
    assert_as_recorded(load(release / "predicted.spacy"), release / "combined")


def test_a_converted_corpus_gives_the_same_metrics(release):
    now = api.evaluate(through_torch(release / "combined"), release / "dev.spacy").scores
    then = json.loads((release / "metrics.json").read_text())
    assert now.keys() == then.keys()
    for layer, scores in then["scores"].items():
        assert now["scores"][layer].keys() == scores.keys()
        assert now["scores"][layer]["f"] == pytest.approx(scores["f"])


def test_its_config_still_trains(release, factory, tmp_path):
    overrides = {f"paths.{split}": str(release / "dev.spacy") for split in ("train", "dev")}
    overrides |= {"paths.vectors": str(release / "basic")}
    overrides |= {"training.max_steps": 2, "training.eval_frequency": 2}
    train(release / factory / "config.cfg", tmp_path, overrides=overrides)
    assert "PER" in spacy.load(tmp_path / "model-last").get_pipe(factory).labels


def test_it_can_be_trained_further_in_python(release, factory):
    nlp = spacy.load(release / factory)
    golds = DocBin().from_disk(release / "dev.spacy").get_docs(nlp.vocab)
    data = [Example(nlp.make_doc(gold.text), gold) for gold in golds]
    before = described([nlp(data[0].text)])
    optimizer = nlp.resume_training()
    for _ in range(3):
        assert nlp.update(data, sgd=optimizer)[factory] > 0
    assert described([nlp(data[0].text)]) != before


def test_merging_entities_does_not_break_it(release):
    nlp = spacy.load(release / "mention_detector")
    nlp.add_pipe("merge_entities")
    first, again = ([ent.text for ent in nlp(texts(release)[0]).ents] for _ in range(2))
    assert any(" " in text for text in first)
    assert again == first


@pytest.mark.parametrize(
    ("pipeline", "agreement"),
    [("0.1.0/span_proposer", 0), ("0.1.1/mgepn", 0), ("0.1.1/span_proposer", 0.6)],
)
def test_a_proposer_keeps_its_agreement(pipeline, agreement):
    nlp = spacy.load(ROOT / "tests/released" / pipeline)
    assert nlp.get_pipe("span_proposer").agreement == agreement


def test_a_linker_of_format_1_gives_its_chains():
    release = ROOT / "tests/released/0.1.2"
    docs = list(through_torch(release / "linked").pipe(texts(release)))

    def links(chains):
        return {(*chain[0], *mention) for chain in chains for mention in chain[1:]}

    for doc, recorded_chains in zip(docs, RECORDS[release]["chains"], strict=True):
        chains = [
            [[s.start_char, s.end_char] for s in c.mentions] for c in doc._.mention_chains
        ]
        assert links(chains) == links(recorded_chains)
        assert all(0 < span._.mention_link_score <= 1 for span in doc.spans["mg"])
