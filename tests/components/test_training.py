import math
import pickle

import pytest
import spacy
import torch
from helpers import (
    EXPECTED,
    KEYS,
    MARKED,
    TEXT,
    assert_same,
    examples,
    fit,
    found,
    small,
    weights,
)
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import SGD, Adam

from spacy_mdrnn.text.segmenter.segments import Segmenter


@pytest.fixture
def fresh(factory):
    nlp = spacy.blank("en")
    nlp.add_pipe(factory, config=small())
    return nlp


def test_the_defaults_learn_with_spacys_own_optimiser(factory):
    spacy.util.fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe(factory)
    data = examples(nlp)
    optimizer = nlp.initialize(lambda: data)
    for _ in range(150):
        nlp.update(data, sgd=optimizer, drop=0.1)
    assert found(nlp(TEXT), KEYS[factory]) == EXPECTED[factory]


def test_no_gold_under_the_key_stops_at_once(fresh, nlp, factory):
    data = examples(fresh, key="sc")
    if factory == "mention_detector":
        for example in data:
            example.reference.set_ents([], default="missing")
    with pytest.raises(
        ValueError, match=r"no gold in doc\.(ents|spans\['mg'\]).*spans\['sc'\]"
    ):
        fresh.initialize(lambda: data)
    # A sourced component is never initialised.
    with pytest.raises(ValueError, match=r"It has gold in: .*spans\['sc'\]"):
        nlp.update(data)


def test_an_untrained_component_says_so(fresh):
    with pytest.raises(ValueError, match="no weights yet"):
        fresh(TEXT)


def loss(nlp, example):
    [(_, pipe)] = nlp.pipeline
    pipe.segmenter = Segmenter(max_length=256, overlap=64, boundaries="input")  # no chance
    torch.manual_seed(0)
    [value] = nlp.update([example], sgd=False).values()
    return value


def test_misaligned_gold_is_counted_and_is_no_negative(fresh, nlp):
    # The model knows that "her" is a mention: only calling it a negative should hurt.
    [unmarked] = examples(nlp, ["[PER The mayor of [GPE Ghent]] met her."])
    reference = Doc(nlp.vocab, ["The", "mayor", "of", "Ghent", "met", "he", "r", "."])
    spans = [(0, 4, "PER"), (5, 6, "PER"), (3, 4, "GPE")]
    reference.spans["mg"] = [Span(reference, *span) for span in spans]
    reference.ents = list(reference.spans["mg"])[:2]
    misaligned = Example(unmarked.predicted, reference)
    with pytest.warns(
        UserWarning, match="1 gold spans in the training data.*1 start or end inside"
    ):
        fresh.initialize(lambda: [misaligned])
    with pytest.warns(UserWarning, match="1 gold spans in this batch"):
        assert loss(nlp, misaligned) < loss(nlp, unmarked)


def test_gold_that_no_segment_holds_is_counted_and_is_no_negative(fresh, nlp):
    both = "Ilse Vos. She thanked her brother"
    [crossing, unmarked] = examples(nlp, [f"[PER {both}]", both])
    [too_long] = examples(nlp, ["[PER " + "word " * 300 + "end]"])
    # The stop after "Vos" is learned, so only the long mention is lost.
    with pytest.warns(UserWarning, match="1 gold spans .* 1 do not fit in a window"):
        fresh.initialize(lambda: [crossing, too_long])
    with pytest.warns(UserWarning):
        assert loss(nlp, crossing) == 0 < loss(nlp, unmarked)


def test_an_unannotated_doc_teaches_nothing(nlp, factory):
    before = weights(nlp.get_pipe(factory))
    nlp.update([Example(nlp.make_doc(TEXT), nlp.make_doc(TEXT))], sgd=Adam(0.1))
    assert weights(nlp.get_pipe(factory)) == before


@pytest.mark.parametrize("poison", [math.nan, math.inf])
def test_a_nan_gradient_never_reaches_the_weights(nlp, factory, poison):
    pipe, optimizer = nlp.get_pipe(factory), Adam(0.01)
    before = weights(pipe)
    parameter = next(pipe.model.shims[0].network.parameters())
    hook = parameter.register_hook(lambda gradient: gradient + poison)
    with pytest.warns(UserWarning, match="NaN or infinite"):
        nlp.update(examples(nlp), sgd=optimizer)
    assert weights(pipe) == before
    hook.remove()
    assert math.isfinite(nlp.update(examples(nlp), sgd=optimizer)[factory])
    assert weights(pipe) != before


def test_gradients_are_clipped_together(fresh, factory):
    fresh.initialize(lambda: examples(fresh))
    network = fresh.get_pipe(factory).model.shims[0].network
    before = torch.nn.utils.parameters_to_vector(network.parameters()).detach()
    fresh.update(examples(fresh), sgd=SGD(1.0, grad_clip=0.01, L2=0.0))
    step = torch.nn.utils.parameters_to_vector(network.parameters()).detach() - before
    assert float(step.norm()) == pytest.approx(0.01, rel=0.01)


def test_spacys_dropout_reaches_the_network(nlp, factory):
    calm, noisy = (
        nlp.update(examples(nlp), drop=d, sgd=False)[factory] for d in (0.0, 0.8)
    )
    assert noisy > 5 * calm


def test_averaged_weights_are_used_and_given_back(fresh, factory):
    fresh.initialize(lambda: examples(fresh))
    pipe, optimizer = fresh.get_pipe(factory), Adam(0.01, use_averages=True)
    for _ in range(3):
        fresh.update(examples(fresh), sgd=optimizer)
    current = weights(pipe)
    with fresh.use_params(optimizer.averages):
        assert weights(pipe) != current
    assert weights(pipe) == current


def test_300_labels(factory):
    nlp = spacy.blank("en")
    nlp.add_pipe(factory, config={"model": {"encode": {"depth": 1, "hidden_width": 96}}})
    words = [a + b + c for a in "BDFGK" for b in "aeiouy" for c in "bdfgklmnpr"]
    data = examples(nlp, [" ".join(f"[L{n} {word}x]." for n, word in enumerate(words))])
    # At first the loss rests on a plateau, for a number of steps that depends on the seed.
    scores = fit(nlp, data, 260, rate=0.004).evaluate(data)
    assert len(nlp.get_pipe(factory).labels) == 300
    assert scores["spans_mg_f" if factory == "span_proposer" else "ents_f"] > 0.9


def test_a_trained_component_grows_a_label_and_keeps_what_it_knew(nlp, factory, tmp_path):
    pipe, key = nlp.get_pipe(factory), KEYS[factory]
    assert (pipe.add_label("VEH"), pipe.add_label("VEH")) == (1, 0)
    assert found(nlp(TEXT), key) == EXPECTED[factory]
    fit(nlp, examples(nlp, [*MARKED, "[FAC The bridge] fell."]), 60, initialize=False)
    nlp.to_disk(tmp_path)
    assert found(spacy.load(tmp_path)("The bridge fell."), key) == [("The bridge", "FAC")]


def test_labels_can_be_given_and_must_be_names(fresh, factory):
    pipe = fresh.get_pipe(factory)
    pipe.initialize(lambda: examples(fresh, MARKED[:1]), labels=["VEH", "PER"])
    assert pipe.labels[:2] == ("VEH", "PER")
    with pytest.raises(ValueError, match="non-empty string, not ''"):
        pipe.add_label("")


def test_cached_word_vectors_follow_the_weights(nlp, factory):
    def check():
        copy = pickle.loads(pickle.dumps(nlp))
        assert_same([nlp(TEXT)], [copy(TEXT)], KEYS[factory])

    optimizer = Adam(0.05, use_averages=True)
    for _ in range(3):
        check()
        nlp.update(examples(nlp), sgd=optimizer)
    check()
    with nlp.use_params(optimizer.averages):
        check()
    check()


def test_rare_inner_mentions_are_not_outvoted():
    """In the same words, a place inside a name is marked in two of five Examples."""
    marked = ["[ORG [GPE Ghent] Harbour] won."] * 2 + ["[ORG Ghent Harbour] won."] * 3
    nlp = spacy.blank("en")
    nlp.add_pipe("span_proposer", config=small(threshold=0.5))
    fit(nlp, examples(nlp, marked + ["[PER She] met [PER him]."] * 8))
    assert ("Ghent", "GPE") in found(nlp("Ghent Harbour won."), "mg")
