"""The compiled engine, against the plain torch path."""

import pickle
import warnings
from collections import namedtuple

import numpy as np
import pytest
import spacy
from helpers import (
    EXPECTED,
    KEYS,
    MARKED,
    TEXT,
    assert_same,
    examples,
    fit,
    found,
    from_config,
    gold_doc,
    small,
    with_details,
    with_vectors,
)
from hypothesis import given
from hypothesis import strategies as st
from thinc.api import Adam

from spacy_mdrnn.engine import _kernel
from spacy_mdrnn.engine import word_cache as words
from spacy_mdrnn.model import bridge
from spacy_mdrnn.spans.table import SPAN

TEXTS = [gold_doc(spacy.blank("en"), marked).text for marked in MARKED]
PIECES = [
    *TEXTS,
    *" ".join(TEXTS).split(),
    *("\n", "\n\n", "\t", "GHENT", "東京", "1999", "😀", "Llanfairpwllgwyngyllgogerych"),
]
MADE_UP_TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=30).map(
    " ".join
)
# Odd sizes, which no vector instruction divides.
SHAPES = {
    "small": {},
    "odd": {
        "embed": {"width": 37, "hidden_width": 19, "char_width": 5, "word_width": 7},
        "encode": {"hidden_width": 21, "depth": 3},
    },
}


@pytest.fixture(scope="module", params=[(f, s) for f in KEYS for s in SHAPES], ids=str)
def detailed(request):
    """A component that also finds kinds and heads, in windows of eight words."""
    factory, shape = request.param
    nlp = with_vectors(0) if shape == "odd" else spacy.blank("en")
    config = small(segmenter={"max_length": 8, "overlap": 5}, agreement=0.5)
    for stage, sizes in SHAPES[shape].items():
        config["model"][stage] |= sizes
    pipe = nlp.add_pipe(factory, config=config)
    fit(nlp, with_details(examples(nlp)), 60)
    return nlp, pipe


@pytest.fixture(params=_kernel.instruction_sets())
def instruction_set(request, monkeypatch):
    monkeypatch.setattr(_kernel, "instruction_sets", lambda: [request.param])
    return request.param


Row = namedtuple("Row", SPAN.names)


def through(backend, pipe, docs, table="mentions"):
    pipe.backend = backend
    return {
        span[:3]: span
        for span in map(Row._make, getattr(pipe.predict(docs), table).tolist())
    }


def test_it_gives_torchs_spans_on_any_text(detailed, instruction_set):
    nlp, pipe = detailed
    pipe.model.shims[0].engine = None
    agreements = []

    @given(st.lists(MADE_UP_TEXTS, max_size=3))
    def check(texts):
        docs = list(map(nlp.make_doc, texts))
        fast, plain = (through(backend, pipe, docs) for backend in ("engine", "torch"))
        # Near a tie, the two may fall on different sides.
        for key in {key for one in (fast, plain) for key in one if one[key].score > 0.6}:
            assert fast[key].score == pytest.approx(plain[key].score, abs=0.05)
            assert fast[key].head >= 0 and fast[key].kind >= 0
            agreements.append(fast[key][3:5] == plain[key][3:5])

    check()
    assert pipe.model.shims[0].engine.instruction_set == instruction_set
    assert len(agreements) > 100
    assert np.mean(agreements) > 0.97


def test_no_result_depends_on_the_batch_or_the_cache(detailed, monkeypatch):
    nlp, pipe = detailed
    texts = [*TEXTS, " ".join(TEXTS * 5), "", "Ilse", "\n"]
    pipe.backend, pipe.model.shims[0].engine = "engine", None

    def details(docs, batch_size):
        return [doc.user_data for doc in pipe.pipe(docs, batch_size=batch_size)]

    together = details(map(nlp.make_doc, texts), 100)
    assert together[0]
    monkeypatch.setattr(words, "_ROWS", 8)
    pipe.model.shims[0].engine = None
    assert details(map(nlp.make_doc, texts), 1) == together
    assert details([spacy.blank("en")(text) for text in texts[:2]], 2) == together[:2]


def test_proposals_and_runners_up(models):
    nlp = spacy.load(models["span_proposer"])
    pipe = nlp.get_pipe("span_proposer")
    pipe.proposals_key, pipe.agreement = "candidates", 0.5
    docs = list(map(nlp.make_doc, TEXTS))
    for table in ("mentions", "proposals"):
        fast, plain = (
            through(backend, pipe, docs, table) for backend in ("engine", "torch")
        )
        assert fast and fast.keys() == plain.keys()


def test_the_size_of_its_blocks_changes_nothing(detailed, monkeypatch):
    nlp, pipe = detailed
    docs = [
        nlp.make_doc(" ".join(TEXTS)),
        nlp.make_doc(f'<img alt="{TEXTS[0]}"> {TEXTS[1]}'),
    ]
    at_once = through("engine", pipe, docs)
    monkeypatch.setattr(bridge, "_SEGMENTS_AT_ONCE", 3)
    assert at_once and through("engine", pipe, docs) == at_once


@pytest.mark.parametrize("backend", ["engine", "torch"])
def test_a_flood_of_long_candidates_leaves_room_for_the_short(models, backend):
    nlp = spacy.load(models["span_proposer"])
    pipe = nlp.get_pipe("span_proposer")
    shim, docs = pipe.model.shims[0], [nlp.make_doc("The mayor of Ghent met her " * 8)]
    before = through(backend, pipe, docs)
    sure = {
        key for key, span in before.items() if span.score > 0.6 and key[1] - key[0] <= 4
    }
    for name, weights in shim._model.named_parameters():
        if name.endswith("length_bias"):
            weights.data[10:] = 1000
    shim.engine, pipe.proposals_key = None, "candidates"
    after = through(backend, pipe, docs)
    assert len(through(backend, pipe, docs, "proposals")) == 4 * len(docs[0])
    assert sure and sure <= after.keys()


def assert_fresh(nlp, factory):
    """The engine gives what one gives that has just been built."""
    fresh = pickle.loads(pickle.dumps(nlp))
    docs = list(nlp.pipe(TEXTS))
    assert_same(docs, list(fresh.pipe(TEXTS)), KEYS[factory])
    return [score for doc in docs for score in doc.spans[KEYS[factory]].attrs["scores"]]


def test_it_never_predicts_from_stale_weights(nlp, factory):
    saved, first = nlp.to_bytes(), assert_fresh(nlp, factory)
    optimizer = Adam(0.01, use_averages=True)
    for _ in range(3):
        nlp.update(examples(nlp), sgd=optimizer)
    updated = assert_fresh(nlp, factory)
    assert updated != first
    with nlp.use_params(optimizer.averages):
        assert assert_fresh(nlp, factory) != updated
    assert assert_fresh(nlp, factory) == updated
    nlp.get_pipe(factory).add_label("NEW")
    assert_fresh(nlp, factory)
    assert assert_fresh(nlp.from_bytes(saved), factory) == first


def test_the_setting_chooses_the_path(models, factory):
    assert spacy.load(models[factory]).get_pipe(factory).active_backend == "engine"
    nlp = spacy.load(models[factory], config={f"components.{factory}.backend": "torch"})
    pipe = nlp.get_pipe(factory)
    assert found(nlp(TEXT), KEYS[factory]) == EXPECTED[factory]
    assert (pipe.active_backend, pipe.model.shims[0].engine) == ("torch", None)
    with pytest.raises(ValueError, match="backend must be 'auto', 'engine' or 'torch'"):
        pipe.backend = "fast"


def test_another_architecture_takes_torch_in_silence():
    nlp = from_config("memm", features__gazetteers=False, features__triggers=False)
    fit(nlp, examples(nlp), 0)
    pipe = nlp.get_pipe("mention_detector")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert pipe.active_backend == "torch"
    pipe.backend = "engine"
    with pytest.raises(ValueError, match="backend is 'engine', but the model has"):
        nlp(TEXT)


def test_without_the_kernel_torch_serves_with_one_warning(nlp, factory, monkeypatch):
    monkeypatch.setattr(bridge, "IS_COMPILED", False)
    bridge._warn_of_slowness.cache_clear()
    with pytest.warns(UserWarning, match="install a C compiler") as caught:
        for _ in range(2):
            assert found(nlp(TEXT), KEYS[factory]) == EXPECTED[factory]
    assert len(caught) == 1
