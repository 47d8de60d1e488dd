import json
import shutil
import sys

import numpy as np
import pytest
import spacy
import torch
from helpers import (
    EXPECTED,
    KEYS,
    TEXT,
    assert_same,
    examples,
    fit,
    found,
    from_whole_config,
    small,
)
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from thinc.api import Adam

from spacy_mdrnn.lang.characters import visible

LONG = "She thanked " + "her brother and " * 40 + "Ghent"


def build(name, bert, **settings):
    owner = "tok2vec__model" if name == "shared" else f"{name}__model__tok2vec"
    settings = {"max_pieces": 32, "frozen_layers": 0, **settings}
    overrides = {f"components__{owner}__{key}": value for key, value in settings.items()}
    if name == "shared":
        overrides["system__transformer_width"] = 32
    return from_whole_config(f"{name}_trf", paths__transformer=str(bert), **overrides)


def learn(nlp, steps):
    return fit(nlp, examples(nlp), steps, rate=0.005)


def transformer_of(nlp):
    nodes = (node for _, pipe in nlp.pipeline[:1] for node in pipe.model.walk())
    return next(node for node in nodes if node.name == "spacy-mdrnn.transformer")


def parameters(nlp):
    named = transformer_of(nlp).shims[0].transformer.named_parameters()
    return {name: parameter.detach().clone() for name, parameter in named}


@pytest.fixture(scope="module")
def shared_pipeline(bert):
    return learn(build("shared", bert), 100)


def test_it_learns_and_loads_without_the_original_model(factory, bert, tmp_path):
    nlp = learn(build(factory, shutil.copytree(bert, tmp_path / "bert")), 100)
    assert found(nlp(TEXT), KEYS[factory]) == EXPECTED[factory]
    nlp.to_disk(tmp_path / "model")
    shutil.rmtree(tmp_path / "bert")
    texts = [TEXT, "", " ", LONG]
    loaded = spacy.load(tmp_path / "model")
    assert_same(loaded.pipe(texts), map(nlp, texts), KEYS[factory])


def test_both_components_share_one_and_nothing_stays_on_the_doc(shared_pipeline):
    doc = shared_pipeline(TEXT)
    assert {factory: found(doc, key) for factory, key in KEYS.items()} == EXPECTED
    assert doc.tensor is None or not doc.tensor.size
    assert len(doc.to_bytes()) < 4000


def test_a_teacher_labels_in_bfloat16_if_asked(shared_pipeline, cli, corpus, tmp_path):
    shared_pipeline.to_disk(tmp_path / "teacher")
    (tmp_path / "a.txt").write_text(f"{TEXT}\n\nRain fell on it.")
    spans = {}
    for value in ("false", "true"):
        options = "--steps", 1, *["--bfloat16"] * (value == "true")
        cli("distill", "teacher", "a.txt", corpus, corpus, value, *options)
        record = json.loads((tmp_path / value / "model-labelled.jsonl").read_text())
        spans[value] = [span["score"] for span in record["spans"] + record["ents"]]
    assert spans["true"] != spans["false"]
    assert spans["true"] == pytest.approx(spans["false"], abs=0.02)


def test_a_disabled_transformer_is_an_error(shared_pipeline):
    with pytest.raises(ValueError, match="listens to disabled"):
        shared_pipeline(TEXT, disable=["tok2vec"])


ODD_WORDS = [
    "a",
    "Ghent",
    "\u200b",
    "\u00ad",
    "😀",
    "x" * 90,
    "\n",
    "e\u0301",
    "[SEP]",
    "\x00",
]


@given(st.lists(st.sampled_from(ODD_WORDS), min_size=1, max_size=60))
def test_every_word_gets_a_vector(shared_pipeline, words):
    doc = Doc(shared_pipeline.vocab, words=words)
    [vectors] = transformer_of(shared_pipeline).predict([doc])
    assert np.isfinite(vectors).all()
    assert vectors.any(axis=1).tolist() == [bool(visible(t.text).strip()) for t in doc]


@pytest.mark.parametrize("name", ["span_proposer", "shared"])
def test_the_upper_layers_learn_at_their_own_rate(name, bert):
    nlp = learn(build(name, bert, frozen_layers=1, learn_rate_factor=0.1), 0)
    before = parameters(nlp)
    # As in `spacy train`: nlp.update(sgd=...) would step a shared tok2vec one call late.
    nlp.update(examples(nlp), sgd=False)
    nlp.pipeline[0][1].finish_update(Adam(0.01))
    moves = {
        key: (after - before[key]).abs().max() for key, after in parameters(nlp).items()
    }
    assert {key.split(".")[2] for key, move in moves.items() if move} == {"1"}
    # Adam's first step is as long as its rate.
    assert max(moves.values()) == pytest.approx(0.001, rel=0.02)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_pieces": 63}, "reads at most 62"),
        ({"frozen_layers": 2}, "has 2 separate layers"),
    ],
)
def test_settings_that_do_not_fit_the_model(bert, settings, message):
    with pytest.raises(ValueError, match=message):
        learn(build("span_proposer", bert, **settings), 0)


def test_without_the_extra_the_error_says_what_to_install(bert, monkeypatch):
    monkeypatch.delitem(sys.modules, "spacy_mdrnn.model.transformer.shim", raising=False)
    monkeypatch.setitem(sys.modules, "spacy_transformers.data_classes", None)
    with pytest.raises(ImportError, match=r'pip install "spacy-mdrnn\[transformers\]"'):
        build("span_proposer", bert)


def test_the_stock_transformer_works_and_its_gaps_are_reported(bert):
    nlp = spacy.blank("en")
    nlp.add_pipe("transformer", config={"model": {"name": str(bert)}})
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    nlp.add_pipe("span_proposer", config=small(model={"tok2vec": listener}))
    learn(nlp, 100)
    assert found(nlp(TEXT), "mg") == EXPECTED["span_proposer"]
    with pytest.warns(UserWarning, match="no vector to 1 words"):
        nlp("She thanked \x07 her")
    with pytest.raises(ValueError, match="listens to disabled"):
        nlp(TEXT, disable=["transformer"])


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_checkpoint_in_half_precision_trains_in_float32(bert, dtype, tmp_path):
    from transformers import BertModel

    half = shutil.copytree(bert, tmp_path / "half")
    BertModel.from_pretrained(bert).to(dtype).save_pretrained(half)
    nlp = learn(build("mention_detector", half), 3)
    nlp.to_disk(tmp_path / "model")
    trained, loaded = parameters(nlp), parameters(spacy.load(tmp_path / "model"))
    assert {weights.dtype for weights in trained.values()} == {torch.float32}
    assert all(torch.equal(weights, loaded[name]) for name, weights in trained.items())
