"""MGEPN's config, its overrides, and the proposals as a product."""

import json

import pytest
import spacy
from helpers import (
    NESTED,
    TEXT,
    assert_same,
    examples,
    fit,
    found,
    from_whole_config,
    pairs,
    small,
    small_mgepn,
    trained,
)

from spacy_mdrnn import api
from spacy_mdrnn.model.shim import get_shim


def mgepn(steps=100, **settings):
    nlp = from_whole_config("mgepn", **small_mgepn(**settings))
    return fit(nlp, examples(nlp), steps)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"classify__context": "plain"},
        {"classify__context": "none"},
        {"proposer_steps": 50},
    ],
    ids=str,
)
def test_it_overfits_saves_and_reloads(settings, tmp_path):
    nlp = mgepn(**settings)
    assert found(nlp(TEXT), "mg") == NESTED
    nlp.to_disk(tmp_path)
    texts = [TEXT, "", "Ghent", "She thanked her brother. Rain fell."]
    assert_same(spacy.load(tmp_path).pipe(texts), map(nlp, texts), "mg")


def test_the_proposer_can_learn_first():
    nlp = mgepn(0, proposer_steps=2)
    head = get_shim(nlp.get_pipe("span_proposer").model).network.decoder
    changed = []
    for _ in range(3):
        layers = [head.proposer.output.weight, head.classifier.output.weight]
        before = [layer.clone() for layer in layers]
        fit(nlp, examples(nlp), 1, initialize=False)
        changed.append([not a.equal(b) for a, b in zip(layers, before, strict=True)])
    assert changed == [[True, False], [True, False], [False, True]]


def test_the_phase_goes_on_after_loading(tmp_path):
    nlp, phases = mgepn(0, proposer_steps=2), []
    for _ in range(2):
        fit(nlp, examples(nlp), 1, initialize=False).to_disk(tmp_path)
        nlp = spacy.load(tmp_path)
        phases.append(get_shim(nlp.get_pipe("span_proposer").model).phase)
    assert phases == ["proposer", "classifier"]


def test_extend_halves_the_learning_rate(corpus, tmp_path):
    extended = api.extend(mgepn(1), corpus, corpus, tmp_path / "out", steps=1).load()
    assert extended.config["training"]["optimizer"]["learn_rate"]["initial_rate"] == 0.0005


def test_the_model_alone_predicts_from_docs():
    nlp = mgepn(40)
    pipe, docs = nlp.get_pipe("span_proposer"), [nlp.make_doc(TEXT), nlp.make_doc("")]
    spans = pipe.model.predict(docs).mentions
    assert len(spans) and all(0 <= start < end <= len(docs[0]) for start, end, *_ in spans)


@pytest.mark.parametrize("stage", ["propose", "classify"])
def test_the_papers_stages_combine_with_the_defaults(stage):
    paper = from_whole_config("mgepn", **small_mgepn()).get_pipe_config("span_proposer")
    model = {stage: {**paper["model"][stage]}}
    if stage == "classify":
        model[stage]["bfloat16"] = False
    assert found(trained("span_proposer", 200, model=model)(TEXT), "mg") == NESTED


def test_the_schedule_falls_by_a_tenth_an_epoch():
    config = from_whole_config("mgepn", **small_mgepn()).config.interpolate()
    optimizer = spacy.registry.resolve({"it": config["training"]["optimizer"]})["it"]
    rates = []
    for _ in range(1601):
        rates.append(optimizer.learn_rate)
        optimizer.step_schedules()
    assert [rates[step] for step in (0, 799, 800, 1600)] == pytest.approx(
        [1e-3, 1e-3, 9e-4, 81e-5]
    )


def test_a_span_longer_than_the_anchors_is_a_miss_and_lowers_the_ceiling(
    cli, corpus, tmp_path
):
    mgepn(propose__max_length=3).to_disk(tmp_path / "model")
    printed = cli("evaluate", "model", corpus, "--output", "scores.json")
    section = json.loads((tmp_path / "scores.json").read_text())["scores"]["spans_mg"]
    # Two of the 13 mentions have four words. Belgium is one extent with two labels.
    assert section["proposals"]["ceiling"] == {"r": 11 / 13, "gold": 13, "correct": 11}
    assert [section["proposals"][key] for key in ("gold", "correct", "predicted")] == [
        12,
        10,
        10,
    ]
    assert section["gold"] == 13
    assert section["inner"] == {"r": 1.0, "gold": 3, "correct": 3}
    assert "ceiling at 3 words" in printed


def test_a_flat_model_is_also_scored_against_the_nested_gold(cli, models, corpus, tmp_path):
    cli("evaluate", models["mention_detector"], corpus, "--output", "scores.json")
    section = json.loads((tmp_path / "scores.json").read_text())["scores"]["ents"]
    assert section["f"] == 1
    assert [section["all_mentions"][key] for key in ("gold", "correct")] == [13, 9]
    assert section["inner"] == {"r": 0.0, "gold": 3, "correct": 0}


def test_proposals_get_a_group_of_their_own(models):
    nlp = spacy.load(models["span_proposer"])
    assert list(nlp(TEXT).spans) == ["mg"]
    nlp.get_pipe("span_proposer").proposals_key = "candidates"
    doc = nlp(TEXT)
    assert found(doc, "mg") == NESTED
    assert set(found(doc, "candidates")) >= {(text, "") for text, _ in NESTED}
    assert all(0 < score <= 1 for score in doc.spans["candidates"].attrs["scores"])


def test_proposals_feed_spancat(tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("span_proposer", config=small(proposals_key="candidates"))
    suggester = {"@misc": "spacy.preset_spans_suggester.v1", "spans_key": "candidates"}
    nlp.add_pipe("spancat", config={"suggester": suggester, "spans_key": "mg"})
    fit(nlp, examples(nlp), 0)
    for _ in range(2):
        fit(
            nlp,
            examples(nlp),
            60,
            rate=0.005,
            initialize=False,
            annotates=["span_proposer"],
        )
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path, config={"components.span_proposer.spans_key": "unused"})(
        TEXT
    )
    assert sorted(pairs(doc.spans["mg"])) == sorted(NESTED)
