"""What `spacy.load` gives, against torch's own layers with no cache and no short cut."""

import numpy as np
import pytest
import spacy
import torch
from helpers import KEYS, MARKED, assert_same, gold_doc
from hypothesis import given
from hypothesis import strategies as st
from spacy.lang.lex_attrs import word_shape

from spacy_mdrnn.models import word_cache, word_features
from spacy_mdrnn.nn import lstm
from spacy_mdrnn.nn.network import Network
from spacy_mdrnn.nn.stepped_lstm import Projected


@pytest.mark.parametrize("batch_size", [1, 2, 64])
def test_the_fast_path_equals_the_plain_one(nlp, factory, batch_size, monkeypatch):
    texts = [gold_doc(spacy.blank("en"), marked).text for marked in MARKED]
    texts += [" ".join(texts), "Ilse", "Ghent met the unheard-of mayor of 東京 in 1999."]
    cold, warm = (list(nlp.pipe(texts, batch_size=batch_size)) for _ in range(2))
    monkeypatch.setattr(word_cache, "_ROWS", 8)
    nlp.get_pipe(factory).model.shims[0].embedder.forget()
    overflowing = list(nlp.pipe(texts, batch_size=batch_size))

    def uncached(self, words, compute):
        return np.arange(len(words)), compute(words)

    predict = Network.predict
    monkeypatch.setattr(word_features, "FEW_WORDS", 0)
    monkeypatch.setattr(word_cache.WordCache, "look_up", uncached)
    monkeypatch.setattr(lstm.TwoWayLSTM, "predict", lambda self, x, n, _: self(x, n))
    monkeypatch.setattr(Network, "predict", lambda *given: predict(*given[:3]))
    plain = list(nlp.pipe(texts))
    assert sum(len(doc.spans[KEYS[factory]]) for doc in plain) > 15
    for fast in (cold, warm, overflowing):
        assert_same(fast, plain, KEYS[factory])


@given(st.lists(st.integers(1, 30), min_size=1, max_size=8))
def test_stepping_gives_the_states_of_torchs_kernel(lengths):
    torch.manual_seed(0)
    layer, x = lstm.TwoWayLSTM(5, 4), 3 * torch.randn(len(lengths), max(lengths), 5)
    for parameter in layer.parameters():
        torch.nn.init.normal_(parameter, std=0.5)
    plain = layer(x, torch.tensor(lengths))
    rows = torch.arange(x.shape[0] * x.shape[1]).view(x.shape[:2])
    with torch.inference_mode():
        projected = Projected(layer.stepped.project(x.flatten(0, 1)), rows)
        fast = layer.predict(x, torch.tensor(lengths), projected)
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
