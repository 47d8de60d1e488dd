"""MGEPN's stages against the paper's figure, and against loops over its equations."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from spacy_mdrnn.model.mgepn.anchor_proposer import AnchorProposer, anchors
from spacy_mdrnn.model.mgepn.attentive_classifier import AttentiveClassifier
from spacy_mdrnn.model.mgepn.ragged_lstm import RaggedLSTM
from spacy_mdrnn.nn.batch import Batch
from spacy_mdrnn.nn.candidates import Candidates
from spacy_mdrnn.nn.stages import Sizes
from spacy_mdrnn.spans.records import Labelled, Target

SIZES = Sizes(words=5, contextual=2, features=0, states=6, labels=3)
LENGTHS = [5, 1, 3]
GOLD = [
    Target([Labelled(0, 4, 2), Labelled(1, 3, 1)], unknown=[(3, 5)], kinds=[]),
    Target([Labelled(0, 1, 0)], unknown=[], kinds=[]),
    Target([], unknown=[], kinds=[]),
]
SPANS = [(0, 1, 2), (0, 0, 0), (0, 2, 4), (1, 0, 0), (2, 1, 1), (2, 0, 2)]
CANDIDATES = Candidates(*torch.tensor(SPANS).T)


@pytest.fixture
def batch():
    torch.manual_seed(0)
    names = ("words", "contextual", "features", "states")
    vectors = {name: torch.randn(3, 5, getattr(SIZES, name)) for name in names}
    return Batch(lengths=torch.tensor(LENGTHS), **vectors)


def test_the_anchors_of_the_papers_figure():
    first, last = anchors(5, 5)
    around_third = [(1 + a, 1 + b) for a, b in zip(first[2], last[2], strict=True)]
    assert around_third == [(3, 3), (3, 4), (2, 4), (2, 5), (1, 5)]


@given(st.integers(1, 12), st.integers(1, 8))
def test_every_short_span_is_one_anchor(tokens, limit):
    pairs = zip(*(part.flatten().tolist() for part in anchors(tokens, limit)), strict=True)
    inside = sorted((a, b) for a, b in pairs if a >= 0 and b < tokens)
    assert inside == [
        (a, b) for a in range(tokens) for b in range(a, tokens) if b - a < limit
    ]


def loop(lstm, xs):
    """Each direction's states in its own order, after a zero state."""
    states = []
    for side, words in enumerate([xs, xs.flip(0)]):
        h = [c := xs.new_zeros(lstm.width // 2)]
        for x in words:
            z = lstm.input[side] @ x + lstm.recurrent[side] @ h[-1] + lstm.bias[side, 0]
            i, f, o, g = z.chunk(4)
            c = f.sigmoid() * c + i.sigmoid() * g.tanh()
            h.append(o.sigmoid() * c.tanh())
        states.append(torch.stack(h))
    return states


def final(lstm, xs):
    return torch.cat([states[-1] for states in loop(lstm, xs)])


def assert_same_with_gradients(actual, expected, leaves):
    torch.testing.assert_close(actual, expected)
    weights = torch.randn_like(actual)
    gradients = [torch.autograd.grad(y, leaves, weights) for y in (actual, expected)]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@given(st.lists(st.integers(1, 5), min_size=1, max_size=4))
def test_the_ragged_lstm(lengths):
    torch.manual_seed(0)
    lstm = RaggedLSTM(3, 2, bfloat16=False)
    x = torch.randn(len(lengths), max(lengths), 3, requires_grad=True)
    padded = lstm(x, torch.tensor(lengths))
    actual, expected = [], []
    for row, length in enumerate(lengths):
        forwards, backwards = loop(lstm, x[row, :length])
        expected.append(torch.cat([forwards[1:], backwards[1:].flip(0)], dim=1))
        actual.append(padded[row, :length])
    assert_same_with_gradients(
        torch.cat(actual), torch.cat(expected), [x, *lstm.parameters()]
    )


def test_bfloat16_is_close_in_training_and_absent_afterwards(batch):
    lstm = RaggedLSTM(SIZES.states, 4, bfloat16=True)
    half, after = (lstm.train(on)(batch.states, batch.lengths) for on in (True, False))
    lstm.trains_in_bfloat16 = False
    assert after.equal(lstm(batch.states, batch.lengths))
    assert 0 < (half - after).abs().max() < 0.02


def anchor_losses(proposer, batch):
    """The cross-entropy of each anchor that is known to be gold, and known not to be."""
    losses = {True: [], False: []}
    for row, (length, target) in enumerate(zip(LENGTHS, GOLD, strict=True)):
        for k in range(length):
            pairs = proposer.output(batch.states[row, k]).view(-1, 2).log_softmax(dim=1)
            for r, pair in enumerate(pairs, 1):
                start, end = k - (r - 1) // 2, k + r // 2 + 1
                is_gold = (start, end) in [span[:2] for span in target.spans]
                is_unknown = any(a <= start and end <= b for a, b in target.unknown)
                if start >= 0 and end <= length and (is_gold or not is_unknown):
                    losses[is_gold].append(-pair[int(is_gold)])
    return losses[True], losses[False]


def test_the_proposal_loss(batch):
    proposer = AnchorProposer(
        SIZES, max_length=3, samples_per_sentence=99, candidates_per_gold=2
    )
    positives, negatives = anchor_losses(proposer, batch)
    loss, candidates = proposer.loss(batch, GOLD)
    torch.testing.assert_close(loss, sum(positives + negatives))
    # The gold of four words is no anchor.
    assert torch.stack(candidates, dim=1)[:2].tolist() == [[0, 1, 2], [1, 0, 0]]
    assert len(positives) == 2


@pytest.mark.parametrize(("samples", "negatives"), [(3, 7), (0, 3)])
def test_down_sampling_keeps_every_positive_and_some_negatives(batch, samples, negatives):
    proposer = AnchorProposer(
        SIZES, max_length=3, samples_per_sentence=samples, candidates_per_gold=2
    )
    torch.nn.init.zeros_(proposer.output.weight)
    proposer.output.bias.data = torch.tensor([0.0, -2.0] * 3)
    [positive, *_], [negative, *_] = anchor_losses(proposer, batch)
    torch.testing.assert_close(
        proposer.loss(batch, GOLD)[0], 2 * positive + negatives * negative
    )


def classifier_for(context):
    widths = {"entity_width": 3, "context_width": 2, "hidden_width": 16}
    return AttentiveClassifier(
        SIZES, **widths, context=context, margin=0.1, dropout=0.0, bfloat16=False
    )


@pytest.mark.parametrize("context", ["attention", "plain", "none"])
def test_the_attention_and_both_ablations(batch, context):
    model, expected = classifier_for(context), []
    for row, first, last in SPANS:
        words = torch.cat([batch.words, batch.contextual], dim=2)[row, first : last + 1]
        features = e = final(model.entity, words)
        c = batch.states[row, [t for t in range(LENGTHS[row]) if not first <= t <= last]]
        if context == "attention":
            c = (c @ model.attention.weight @ e).softmax(dim=0)[:, None] * c
        if context != "none":
            features = torch.cat([final(model.context, c), e])
        expected.append(model.output(model.hidden(features).relu()))
    assert_same_with_gradients(
        model(batch, CANDIDATES), torch.stack(expected), list(model.parameters())
    )


def test_a_word_with_negligible_attention_gets_no_gradient(batch):
    model = classifier_for("attention")
    entity = torch.cat([batch.words, batch.contextual], dim=2)[0, :1]
    query = model.attention(final(model.entity, entity)).detach()
    batch.states[0, 1:] = torch.tensor([30, 25, 5, 0])[:, None] * query / (query @ query)
    batch.states.requires_grad_()
    model(batch, Candidates(*torch.tensor([[0], [0], [0]]))).sum().backward()
    assert batch.states.grad[0, 1:].any(dim=1).tolist() == [True, True, False, False]


def test_the_ranking_hinge(batch):
    model = classifier_for("attention")
    classes = [2, 0, 0, 1, 0, 0]  # 0 is "none"
    hinges = [
        (0.1 + logits[wrong] - logits[right]).relu()
        for logits, right in zip(model(batch, CANDIDATES), classes, strict=True)
        for wrong in range(4)
        if wrong != right
    ]
    assert 0 < sum(hinge > 0 for hinge in hinges) < len(hinges)
    torch.testing.assert_close(model.loss(batch, CANDIDATES, GOLD), sum(hinges))
