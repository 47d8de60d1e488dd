"""The recurrent paper's twenty architectures, its embeddings and its baseline."""

import pickle
from itertools import product

import pytest
import spacy
import torch
from helpers import (
    CELLS,
    FLAT,
    MARKED,
    TEXT,
    assert_same,
    examples,
    fit,
    from_config,
    pairs,
    with_vectors,
)
from spacy.cli.train import train
from thinc.api import Adam

SMALL = {
    "embed__width": 16,
    "embed__dropout": 0.0,
    "embed__word_dropout": 0.0,
    "embed__vector_dropout": 0.0,
    "encode__hidden_width": 24,
    "decode__hidden_width": 24,
    "decode__decoding_window": 3,
}
# The second copy makes each word frequent enough for the vocabulary.
TWICE = [*MARKED, " ".join(MARKED)]
pytestmark = pytest.mark.filterwarnings("ignore:No .* could be built")


@pytest.mark.parametrize(("encoder", "decoder"), list(product([None, *CELLS], CELLS)))
def test_each_architecture_overfits_saves_and_reloads(encoder, decoder, tmp_path):
    name = "bidirect" if encoder else "basic"
    nlp = from_config(name, **SMALL, encode__cell=encoder, decode__cell=decoder)
    data = examples(nlp, 2 * MARKED)
    fit(nlp, data, 0)
    optimizer = Adam(0.02, use_averages=False)
    for step in range(1, 400):
        nlp.update(data, sgd=optimizer)
        if step % 10 == 0 and nlp.evaluate(data)["ents_f"] == 1:
            break
    assert nlp.evaluate(data)["ents_f"] == 1
    nlp.to_disk(tmp_path)
    texts = [example.text for example in data]
    assert_same(map(nlp, texts), spacy.load(tmp_path).pipe(texts), "mentions")


@pytest.mark.parametrize("name", ["basic", "bidirect", "memm"])
def test_the_papers_configs_train(name, cli, corpus, tmp_path):
    cli("init", name)
    overrides = {"paths.train": str(corpus), "paths.dev": str(corpus)}
    overrides |= {"training.max_steps": 4, "training.eval_frequency": 4}
    with pytest.warns(UserWarning, match="No (gazetteers|triggers) could be built"):
        train(f"{name}.cfg", tmp_path, overrides=overrides)
    nlp = spacy.load(tmp_path / "model-best")
    assert nlp.get_pipe("mention_detector").labels == ("PER", "ORG", "GPE")


def test_the_memm_overfits_and_survives_pickling():
    nlp = from_config("memm", embed__rows=4096)
    doc = pickle.loads(pickle.dumps(fit(nlp, examples(nlp, TWICE), 60)))(TEXT)
    assert pairs(doc.ents) == FLAT
    assert all(0.5 < ent._.mention_score <= 1 for ent in doc.ents)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("basic", SMALL),
        ("bidirect", {**SMALL, "encode__cell": "jordan_gru"}),
        ("memm", {"embed__rows": 4096}),
        ("mention_detector", {"features__cache": True, "encode__hidden_width": 24}),
    ],
)
def test_a_new_label_keeps_what_was_learned(name, settings):
    nlp = from_config(name, **settings)
    fit(nlp, examples(nlp, TWICE), 60, rate=0.02)
    nlp.get_pipe("mention_detector").add_label("VEH")
    assert pairs(nlp(f"{TEXT} {TEXT}").ents) == 2 * FLAT


def embedded(nlp, *words):
    shim = nlp.get_pipe("mention_detector").model.shims[0]
    features = shim.embedder.features(list(words), nlp.vocab)
    with torch.no_grad():
        return shim.network.embed(*map(torch.from_numpy, features))


@pytest.mark.parametrize("trainable", [True, False])
@pytest.mark.parametrize("use_vectors", [True, False])
def test_embeddings_start_from_vectors_or_at_random_and_may_be_fixed(
    trainable, use_vectors
):
    settings = {"embed__trainable": trainable, "embed__use_vectors": use_vectors}
    nlp = from_config("basic", with_vectors(0), **SMALL, **settings)
    nlp.vocab.set_vector("unseen", nlp.vocab["her"].vector * -1)
    data = examples(nlp, TWICE)
    before = embedded(fit(nlp, data, 0), "mayor", "unseen")
    after = embedded(fit(nlp, data, 5, initialize=False), "mayor", "unseen")
    assert before.shape[1] == (8 if use_vectors else 16)
    if use_vectors:
        static = torch.tensor(nlp.vocab["mayor"].vector)
        assert torch.cosine_similarity(before[0], static, dim=0) == pytest.approx(1)
        assert torch.equal(before[1], after[1])
    assert torch.equal(before[0], after[0]) != trainable


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"decode__cell": "lstm"}, "jordan_gru"),
        ({"encode__context_window": -1}, "0 or more"),
    ],
)
def test_a_wrong_setting_is_named(settings, message):
    with pytest.raises(ValueError, match=message):
        from_config("basic", **settings)
