"""What `spacy.load` gives, against torch's own layers with no cache and no short cut."""

import pickle

import numpy as np
import pytest
import spacy
import torch
from helpers import KEYS, MARKED, assert_same, gold_doc
from hypothesis import given
from hypothesis import strategies as st
from spacy.lang.lex_attrs import word_shape
from spacy.training import Example
from spacy_mdrnn.nn.stepped_lstm import Projected, SteppedLSTM
from thinc.api import Adam

from spacy_mdrnn.models import word_cache, word_features
from spacy_mdrnn.nn import lstm
from spacy_mdrnn.nn.network import Network


@pytest.mark.parametrize("batch_size", [1, 2, 64])
def test_the_fast_path_equals_the_plain_one(nlp, factory, batch_size, monkeypatch):
    texts = [gold_doc(spacy.blank("en"), marked).text for marked in MARKED]
    texts += [" ".join(texts), "Ilse", "Ghent met the unheard-of mayor of 東京 in 1999."]
    cold, warm = (list(nlp.pipe(texts, batch_size=batch_size)) for _ in range(2))
    monkeypatch.setattr(word_cache, "_ROWS", 8)
    shim = nlp.get_pipe(factory).model.shims[0]
    shim.embedder.forget()
    overflowing = list(nlp.pipe(texts, batch_size=batch_size))

    def uncached(self, words, compute):
        return np.arange(len(words)), compute(words)

    def through_torch(self, x, lengths, given):
        [layer] = [layer for layer in shim.network.encoder.layers if layer.stepped is self]
        return layer(x, lengths)

    predict = Network.predict
    monkeypatch.setattr(word_features, "FEW_WORDS", 0)
    monkeypatch.setattr(word_cache.WordCache, "look_up", uncached)
    monkeypatch.setattr(SteppedLSTM, "__call__", through_torch)
    monkeypatch.setattr(Network, "predict", lambda *given: predict(*given[:3]))
    plain = list(nlp.pipe(texts))
    assert sum(len(doc.spans[KEYS[factory]]) for doc in plain) > 15
    for fast in (cold, warm, overflowing):
        assert_same(fast, plain, KEYS[factory])


@given(st.lists(st.integers(1, 30), min_size=1, max_size=8), st.booleans())
def test_stepping_gives_the_states_of_torchs_kernel(lengths, is_projected):
    torch.manual_seed(0)
    layer, x = lstm.TwoWayLSTM(5, 4), 3 * torch.randn(len(lengths), max(lengths), 5)
    for parameter in layer.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    plain = layer(x, torch.tensor(lengths))
    rows = torch.arange(x.shape[0] * x.shape[1]).view(x.shape[:2])
    with torch.inference_mode():
        projected = Projected(layer.stepped.project(x.flatten(0, 1)), rows)
        fast = layer.stepped(x, torch.tensor(lengths), projected if is_projected else None)
    for row, length in enumerate(lengths):
        torch.testing.assert_close(fast[row, :length], plain[row, :length])


@given(st.lists(st.text(min_size=1), min_size=1))
def test_a_words_spelling_does_not_depend_on_the_other_words(words):
    windows, starts = word_features._characters(words)
    for word, own in zip(words, np.split(windows, starts[1:]), strict=True):
        assert own.tolist() == word_features._characters([word])[0].tolist()
        assert own[1:, 0].tolist() == own[:-1, 1].tolist()
        assert own[:-1, 2].tolist() == own[1:, 1].tolist()
        assert word_shape(word.translate(word_features._SAME_SHAPE)) == word_shape(word)


def test_prediction_compiles_no_kernel_for_each_shape(nlp):
    """oneDNN keeps those, and over many texts they make the heap grow."""
    texts = [f"Ann{n} met the mayor of Bo{n}." for n in range(40)]
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as run:
        list(nlp.pipe(texts))
    calls = {event.name for event in run.events()}
    assert "aten::addcmul_" in calls  # the stepped LSTM ran
    assert not [name for name in calls if "mkldnn" in name or name == "aten::gelu"]


def test_prediction_follows_the_weights(nlp, factory):
    texts = [gold_doc(spacy.blank("en"), marked).text for marked in MARKED]
    for text in texts:
        nlp(text)
    examples = [
        Example(nlp.make_doc(t), gold_doc(nlp, m))
        for t, m in zip(texts, MARKED, strict=True)
    ]
    nlp.update(examples, sgd=Adam(0.01))
    fresh = pickle.loads(pickle.dumps(nlp))
    assert_same(list(map(nlp, texts)), list(map(fresh, texts)), KEYS[factory])
