"""Starting a component from another pipeline's: `--paths.base`."""

import shutil

import numpy as np
import pytest
import spacy
from helpers import (
    FLAT,
    KEYS,
    NESTED,
    ROOT,
    TEXT,
    assert_same,
    examples,
    fit,
    found,
    from_config,
    pairs,
    small,
    with_names,
    with_vectors,
)
from spacy.cli.train import train

NEW = ["[VEH The ferry] left [PORT Ostend].", "[PORT Ostend] sold [VEH the ferry]."]


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    nlp = with_vectors(0)
    nlp.add_pipe("span_proposer", config=small())
    nlp.meta.update(name="tiny", version="1.2.3", license="CC0")
    fit(nlp, with_names(nlp)).to_disk(folder := tmp_path_factory.mktemp("base"))
    return folder


def started(factory, base, marked, config=None, lang="en", **settings):
    nlp = spacy.blank(lang)
    pipe = nlp.add_pipe(factory, config=config or {})
    pipe.initialize(lambda: examples(nlp, marked), nlp=nlp, base=str(base), **settings)
    return nlp


def arrays(nlp):
    return {k: v.copy() for k, v in nlp.pipeline[0][1].model.shims[0].arrays().items()}


def test_before_any_step_it_knows_the_labels_that_it_shares(base):
    # The labels come in another order, and one is new.
    marked = ["[VEH It] left.", "[PER He] left.", "[GPE It] won.", "[ORG It] won."]
    assert found(started("span_proposer", base, marked)(TEXT), "mg") == NESTED
    # Of two mentions that nest, a detector keeps the likelier.
    flat = set(pairs(started("mention_detector", base, marked)(TEXT).ents))
    assert len(flat) >= len(FLAT) and flat < set(NESTED)


def test_a_detector_takes_the_proposer_and_the_classifier_of_its_base(base, models):
    nlp = started("mention_detector", base, NEW)
    ours, theirs = arrays(nlp), arrays(spacy.load(base))
    borrowed = [name for name in theirs if name.startswith("decoder.proposer.")]
    assert borrowed and all(np.array_equal(ours[n], theirs[n]) for n in borrowed)
    assert nlp.get_pipe("mention_detector").threshold == 0.25
    strict = started("mention_detector", base, NEW, {"threshold": 0.6})
    assert strict.get_pipe("mention_detector").threshold == 0.6
    tagger = started("mention_detector", models["mention_detector"], NEW)
    assert tagger.get_pipe("mention_detector").threshold == 0


def test_the_result_has_new_labels_and_needs_no_base(factory, base, tmp_path):
    copy = shutil.copytree(base, tmp_path / "base")
    nlp = started(factory, copy, NEW)
    fit(nlp, examples(nlp, NEW), 150, initialize=False).to_disk(tmp_path / "model")
    shutil.rmtree(copy)
    loaded = spacy.load(tmp_path / "model")
    doc = loaded("The ferry left Ostend.")
    assert found(doc, KEYS[factory]) == [("The ferry", "VEH"), ("Ostend", "PORT")]
    assert_same([doc], [nlp(doc.text)], KEYS[factory])
    assert loaded.get_pipe(factory).active_backend == "engine"
    assert loaded.meta["base"] == {"name": "en_tiny", "version": "1.2.3", "license": "CC0"}
    # The default sizes are far larger, and the pipeline has no vectors of its own.
    ours, theirs = arrays(loaded), arrays(spacy.load(base))
    for name in ("embed.project.weight", "encoder.layers.1.forwards.weight_ih_l0"):
        assert ours[name].shape == theirs[name].shape


def test_the_base_learns_at_its_own_rate(factory, base):
    changes = []
    for rate in (0.0, 0.25, 1.0):
        spacy.util.fix_random_seed(0)
        nlp = started(factory, base, NEW, base_learn_rate=rate)
        before = arrays(nlp)
        after = arrays(fit(nlp, examples(nlp, NEW), 1, initialize=False))
        moved = {name: np.abs(after[name] - before[name]).max() for name in before}
        changes.append(moved["encoder.layers.0.forwards.weight_hh_l0"])
        assert max(moved.values()) == pytest.approx(0.01, rel=0.1)
    assert changes == pytest.approx([0, 0.0025, 0.01], rel=0.1)


def test_binary_features_start_with_no_effect(base):
    marked = ["[PER He] left [GPE it] to [ORG them]."]
    plain, with_features = (
        started("mention_detector", base, marked, {"model": {"features": features}})(TEXT)
        for features in ({}, {"capitalisation": True})
    )
    assert plain.ents and pairs(with_features.ents) == pairs(plain.ents)


def test_a_detector_is_a_base_too(models):
    marked = ["[PER He] left [GPE it] to [ORG them]."]
    nlp = started("mention_detector", models["mention_detector"], marked)
    assert pairs(nlp(TEXT).ents) == FLAT


def test_the_shipped_configs_take_it(factory, base, corpus, tmp_path):
    overrides = {"paths.train": str(corpus), "paths.dev": str(corpus)}
    overrides |= {"training.max_steps": 2, "training.eval_frequency": 2}
    overrides["paths.base"] = str(base)
    train(
        ROOT / f"spacy_mdrnn/configs/{factory}.cfg", tmp_path / "out", overrides=overrides
    )
    assert spacy.load(tmp_path / "out/model-best").meta["base"]["name"] == "en_tiny"


def test_what_cannot_serve_is_refused(base, tmp_path):
    with pytest.raises(ValueError, match="language 'en', and this pipeline is for 'nl'"):
        started("span_proposer", base, NEW, lang="nl")
    with pytest.raises(ValueError, match="no folder and no installed pipeline"):
        started("span_proposer", "en_absent", NEW)
    with pytest.raises(ValueError, match="Name only one of the two"):
        started("span_proposer", base, NEW, vectors=str(base))
    spacy.blank("en").to_disk(tmp_path)
    with pytest.raises(ValueError, match="name it as --paths.vectors"):
        started("span_proposer", tmp_path, NEW)
    for name, why in (("basic", "default config"), ("span_proposer", "word vectors")):
        with pytest.raises(ValueError, match=f"cannot be a base.*{why}"):
            started("span_proposer", ROOT / "tests/released/0.1.0" / name, NEW)
    nlp = from_config("basic")
    with pytest.raises(ValueError, match="Only a model with WordEmbed"):
        nlp.pipeline[0][1].initialize(lambda: examples(nlp), base=str(base))
