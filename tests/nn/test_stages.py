"""Each vectorised stage against a plain loop."""

import pytest
import torch
from torch.nn.functional import gelu, softplus

from spacy_mdrnn.model.default.bilstm import BiLSTM
from spacy_mdrnn.model.default.boundary_proposer import BoundaryProposer
from spacy_mdrnn.model.default.pooled_classifier import PooledClassifier
from spacy_mdrnn.nn.batch import Batch
from spacy_mdrnn.nn.biluo_decoder import BiluoDecoder
from spacy_mdrnn.nn.candidates import Candidates
from spacy_mdrnn.nn.stages import Sizes
from spacy_mdrnn.spans.records import Labelled, Target

SIZES = Sizes(words=5, contextual=2, features=1, states=6, labels=3)
LENGTHS = [4, 1, 3]
GOLD = [
    Target([Labelled(0, 1, 2), Labelled(2, 3, 1)], unknown=[(2, 4)], kinds=[]),
    Target([], unknown=[], kinds=[]),
    Target([Labelled(0, 3, 0), Labelled(0, 3, 1)], unknown=[], kinds=[]),
]


@pytest.fixture
def batch():
    torch.manual_seed(0)
    widths = {
        name: getattr(SIZES, name) for name in ("words", "contextual", "features", "states")
    }
    vectors = {name: torch.randn(3, 4, width) for name, width in widths.items()}
    return Batch(lengths=torch.tensor(LENGTHS), **vectors)


def test_bilstm_reads_each_segment_alone(batch):
    encoder = BiLSTM(SIZES, hidden_width=3, depth=2, dropout=0.5).eval()
    for row, length in enumerate(LENGTHS):
        x = torch.cat([batch.words, batch.contextual, batch.features], dim=2)[row, :length]
        layers = []
        for forwards, backwards in (layer.children() for layer in encoder.layers):
            layers.append(
                x := torch.cat([forwards(x)[0], backwards(x.flip(0))[0].flip(0)], dim=1)
            )
        torch.testing.assert_close(encoder(batch)[row, :length], sum(layers))


def test_the_tag_loss_skips_unknown_words_and_padding(batch):
    decoder = BiluoDecoder(SIZES)
    log_probs = decoder.output(batch.states).log_softmax(dim=2)
    tags = {(0, 0): 12, (0, 1): 0, (0, 2): 8, (1, 0): 0, (2, 0): 1, (2, 1): 2, (2, 2): 3}
    expected = -sum(log_probs[(*place, tag)] for place, tag in tags.items())
    torch.testing.assert_close(decoder.loss(batch, GOLD), expected)


def test_nothing_unknown_is_a_negative_for_the_proposer_or_the_classifier(batch):
    proposer = BoundaryProposer(
        SIZES, width=4, min_probability=0.05, candidates_per_gold=99
    )
    logits = proposer(batch)
    spans = {
        (r, i, j) for r, n in enumerate(LENGTHS) for j in range(n) for i in range(j + 1)
    }
    known = spans - {(0, 2, 3), (0, 3, 3)}
    gold = {(0, 0, 0), (0, 2, 2), (2, 0, 2)}
    expected = sum(
        softplus(-logits[span] if span in gold else logits[span]) for span in known
    )
    loss, candidates = proposer.loss(batch, GOLD)
    torch.testing.assert_close(loss, expected)
    assert set(zip(*(part.tolist() for part in candidates), strict=True)) == known


def test_the_proposer_bounds_its_candidates():
    proposer = BoundaryProposer(SIZES, width=4, min_probability=0.0, candidates_per_gold=3)
    x = torch.randn(1, 30, 6)
    batch = Batch(lengths=torch.tensor([30]), words=x, contextual=x, features=x, states=x)
    kept, probabilities = proposer.predict(batch)
    first, last = torch.triu_indices(30, 30)
    for_each_word = proposer(batch).sigmoid()[0, first, last] / (last - first + 1)
    torch.testing.assert_close(
        (probabilities / (kept.last - kept.first + 1)).sort(descending=True).values,
        for_each_word.topk(120).values,
    )


def test_the_classifier_pools_over_each_candidate(batch):
    classifier = PooledClassifier(SIZES, hidden_width=4, dropout=0.5).eval()
    extents = [(0, 0, 3), (0, 2, 2), (2, 1, 2)]
    logits = classifier(batch, Candidates(*torch.tensor(extents).T))
    for found, (row, first, last) in zip(logits, extents, strict=True):
        states, words = (
            batch.states[row, first : last + 1],
            batch.words[row, first : last + 1],
        )
        attention = (8 * (classifier.attention(states) / 8).tanh()).softmax(dim=0)
        pooled = (attention * torch.cat([states, words], dim=1)).sum(dim=0)
        hidden = gelu(classifier.hidden(torch.cat([states[0], states[-1], pooled])))
        torch.testing.assert_close(found, classifier.output(hidden))
