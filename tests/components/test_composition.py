"""With word vectors, a tok2vec, each other, and on a GPU."""

import numpy as np
import pytest
import spacy
import torch
from helpers import (
    EXPECTED,
    FACTORIES,
    FLAT,
    KEYS,
    NESTED,
    ROOT,
    TEXT,
    assert_same,
    examples,
    fit,
    found,
    pairs,
    python,
    small,
    trained,
    weights,
    with_vectors,
)
from spacy.training import Example
from spacy.vectors import Vectors
from thinc.api import Adam
from thinc.compat import has_cupy_gpu

TOK2VEC = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 32,
    "depth": 1,
    "embed_size": 200,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": True,
    "pretrained_vectors": None,
}
LISTENER = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32, "upstream": "*"}


def listening(*factories):
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config={"model": TOK2VEC})
    for factory in factories:
        nlp.add_pipe(factory, config=small(model={"embed": None, "tok2vec": LISTENER}))
    return nlp


def test_the_first_embedding_needs_its_own_vectors(factory, tmp_path):
    embed = small()["model"]["embed"] | {"@architectures": "spacy-mdrnn.WordEmbed.v1"}
    nlp = trained(factory, nlp=with_vectors(seed=0), model={"embed": embed})
    nlp.to_disk(tmp_path)
    assert found(spacy.load(tmp_path)(TEXT), KEYS[factory]) == EXPECTED[factory]
    same = with_vectors(seed=0)
    same.add_pipe(factory, source=nlp)
    assert_same([same(TEXT)], [nlp(TEXT)], KEYS[factory])
    for other, has in [
        (with_vectors(seed=1), "checksum"),
        (spacy.blank("en"), "no vectors"),
    ]:
        with pytest.warns(UserWarning, match="W113"):
            other.add_pipe(factory, source=nlp)
        with pytest.raises(ValueError, match=f"trained with the word vectors.*has.*{has}"):
            other(TEXT)
        with pytest.raises(ValueError, match="trained with the word vectors"):
            other.update(examples(other))


@pytest.mark.filterwarnings("ignore:.*W113")
def test_a_component_without_vectors_joins_a_pipeline_that_has_some(nlp, factory):
    users = with_vectors(seed=0)
    users.add_pipe(factory, source=nlp)
    assert_same([users(TEXT)], [nlp(TEXT)], KEYS[factory])


@pytest.mark.parametrize("kind", ["floret", "nan"])
def test_unusual_vectors(kind):
    nlp = with_vectors(seed=0)
    if kind == "floret":
        data = np.random.default_rng(0).normal(size=(50, 8)).astype("f")
        nlp.vocab.vectors = Vectors(data=data, mode="floret", minn=2, maxn=3, hash_count=1)
    else:
        nlp.vocab.vectors.data[0] = np.nan
    assert pairs(trained("mention_detector", nlp=nlp)(TEXT).ents) == FLAT


def test_both_share_a_tok2vec(tmp_path):
    nlp = listening(*FACTORIES)
    fit(nlp, examples(nlp) + examples(nlp, ["", " "]))
    assert nlp.get_pipe("tok2vec").listening_components == FACTORIES
    nlp.to_disk(tmp_path / "shared")
    loaded = spacy.load(tmp_path / "shared")
    [empty, doc] = loaded.pipe(["", TEXT])
    assert (pairs(doc.ents), pairs(doc.spans["mg"]), empty.ents) == (FLAT, NESTED, ())

    with pytest.raises(ValueError, match="tok2vec gave only zeros"):
        loaded(TEXT, disable=["tok2vec"])

    loaded.replace_listeners("tok2vec", "span_proposer", ["model.tok2vec"])
    loaded.to_disk(tmp_path / "own")
    alone = spacy.load(tmp_path / "own", exclude=["tok2vec", "mention_detector"])
    assert_same([alone(TEXT)], [doc], "mg")


def test_a_listener_with_nothing_to_learn_does_not_starve_the_tok2vec():
    nlp = listening(*FACTORIES)
    nlp.initialize(lambda: examples(nlp))
    only_ents = examples(nlp)
    for example in only_ents:
        del example.reference.spans["mg"]
    before = nlp.get_pipe("tok2vec").model.to_bytes()
    losses = nlp.update(only_ents, sgd=False)
    nlp.get_pipe("tok2vec").finish_update(Adam(0.01, L2=0.0))
    assert losses["span_proposer"] == 0 < losses["tok2vec"]
    assert nlp.get_pipe("tok2vec").model.to_bytes() != before


def test_on_a_frozen_tok2vec(factory):
    nlp = listening(factory)
    nlp.initialize(lambda: examples(nlp))
    before = nlp.get_pipe("tok2vec").model.to_bytes()
    fit(nlp, examples(nlp), initialize=False, exclude=["tok2vec"], annotates=["tok2vec"])
    assert nlp.get_pipe("tok2vec").model.to_bytes() == before
    assert found(nlp(TEXT), KEYS[factory]) == EXPECTED[factory]


def test_a_tok2vec_of_its_own_beside_the_embedding(factory):
    nlp = trained(factory, model={"tok2vec": TOK2VEC})
    copy = spacy.blank("en")
    copy.add_pipe(factory, config=small(model={"tok2vec": TOK2VEC}))
    copy.from_bytes(nlp.to_bytes())
    assert found(copy(TEXT), KEYS[factory]) == EXPECTED[factory]
    assert len(copy("")) == 0
    assert copy.update([Example(copy.make_doc(""), copy.make_doc(""))])[factory] == 0


def test_a_frozen_component_stays_as_it_is(nlp, factory):
    before = weights(nlp.get_pipe(factory))
    fit(nlp, examples(nlp), 2, initialize=False, exclude=[factory], annotates=[factory])
    assert weights(nlp.get_pipe(factory)) == before


def test_the_network_is_built_on_thincs_device(factory, monkeypatch):
    target = "spacy_mdrnn.model.shim.get_torch_default_device"
    monkeypatch.setattr(target, lambda: torch.device("meta"))
    network = trained(factory, steps=0).get_pipe(factory).model.shims[0].network
    assert {parameter.device.type for parameter in network.parameters()} == {"meta"}


@pytest.mark.skipif(not (has_cupy_gpu and torch.cuda.is_available()), reason="needs a GPU")
def test_on_a_gpu(factory, tmp_path):
    script = (
        "import sys, spacy, helpers; spacy.require_gpu();"
        "helpers.trained(sys.argv[1], nlp=helpers.with_vectors(0)).to_disk(sys.argv[2]);"
        "print(helpers.found(spacy.load(sys.argv[2])(helpers.TEXT), sys.argv[3]))"
    )
    printed = python("-c", script, factory, tmp_path, KEYS[factory], cwd=ROOT / "tests")
    assert printed.strip() == str(EXPECTED[factory])
    assert found(spacy.load(tmp_path)(TEXT), KEYS[factory]) == EXPECTED[factory]
