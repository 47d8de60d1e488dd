"""The recurrent paper's stages against plain loops over its equations."""

from dataclasses import replace
from itertools import product

import pytest
import torch
from helpers import CELLS

from spacy_mdrnn.model.recurrent.memm_decoder import MemmDecoder
from spacy_mdrnn.model.recurrent.recurrent_decoder import RecurrentDecoder
from spacy_mdrnn.model.recurrent.window_encoder import WindowEncoder
from spacy_mdrnn.nn.batch import Batch
from spacy_mdrnn.nn.stages import Sizes
from spacy_mdrnn.spans.bio import read_spans
from spacy_mdrnn.spans.records import Labelled, Target

SIZES = Sizes(words=3, contextual=0, features=2, states=6, labels=2)
HIDDEN, TAGS, LENGTHS = 4, 5, [5, 1, 3]
GOLD = [
    Target([Labelled(0, 2, 1), Labelled(4, 5, 0)], unknown=[(2, 3)], kinds=[]),
    Target([], unknown=[], kinds=[]),
    Target([Labelled(1, 3, 0)], unknown=[], kinds=[]),
]
GOLD_TAGS = [[3, 4, None, 0, 1], [0], [0, 1, 2]]


@pytest.fixture
def batch():
    torch.manual_seed(0)
    names = ("words", "contextual", "features", "states")
    vectors = {name: torch.randn(3, 5, getattr(SIZES, name)) for name in names}
    return Batch(lengths=torch.tensor(LENGTHS), **vectors)


def scrambled(module):
    for parameter in module.parameters():
        torch.nn.init.normal_(parameter)
    return module.requires_grad_(False)


def run(name, cell, weight, bias, xs):
    """Equations 1 to 4, a word at a time. Gives the states and the outputs."""
    h, o = torch.zeros(HIDDEN), torch.zeros(TAGS)
    states, outputs = [], []
    for x in xs:
        if name in ("elman", "jordan"):
            fed = h if name == "elman" else o
            h = torch.sigmoid(weight @ x + bias + cell.recur.weight @ fed)
        else:
            (W_z, W_r, W_h), (b_z, b_r, b_h) = weight.chunk(3), bias.chunk(3)
            (U_z, U_r), U_h = cell.gates.weight.chunk(2), cell.recur.weight
            past = h if name == "elman_gru" else cell.lift.weight @ o
            z = torch.sigmoid(W_z @ x + b_z + U_z @ past)
            r = torch.sigmoid(W_r @ x + b_r + U_r @ past)
            h = z * torch.sigmoid(W_h @ x + b_h + U_h @ (r * past)) + (1 - z) * past
        if hasattr(cell, "output"):
            o = torch.softmax(cell.output.weight @ (4 * h - 2) + cell.output.bias, dim=0)
        states.append(h)
        outputs.append(o)
    return torch.stack(states), torch.stack(outputs)


def windows(encoder, batch, row):
    words = list(torch.cat([batch.words, batch.features], dim=2)[row, : LENGTHS[row]])
    padded = [encoder.padding] * 2 + words + [encoder.padding] * 2
    return [torch.stack(padded[i : i + 5], dim=1).flatten() for i in range(len(words))]


def test_a_window_is_a_radius_with_learned_padding(batch):
    encoder = scrambled(WindowEncoder(SIZES, context_window=2, cell=None, hidden_width=4))
    for row, length in enumerate(LENGTHS):
        expected = torch.stack(windows(encoder, batch, row))
        torch.testing.assert_close(encoder(batch)[row, :length], expected)


@pytest.mark.parametrize("name", CELLS)
def test_an_encoder_emits_both_directions(name, batch):
    encoder = scrambled(
        WindowEncoder(SIZES, context_window=2, cell=name, hidden_width=HIDDEN)
    )
    weights, biases = encoder.project.weight.chunk(2), encoder.project.bias.chunk(2)
    emitted = int(name.startswith("jordan"))
    for row, length in enumerate(LENGTHS):
        xs = windows(encoder, batch, row)
        left = run(name, encoder.forwards, weights[0], biases[0], xs)[emitted]
        right = run(name, encoder.backwards, weights[1], biases[1], xs[::-1])[emitted]
        found = encoder(batch)[row, :length] / 4 + (0 if emitted else 0.5)
        torch.testing.assert_close(found[:, 0::2], left)
        torch.testing.assert_close(found[:, 1::2], right.flip(0))


def decode(name, decoder, xs):
    return run(name, decoder.cell, decoder.project.weight, decoder.project.bias, xs)[1]


@pytest.mark.parametrize(("name", "window"), list(product(CELLS, [0, 2, 9])))
def test_local_training_judges_the_last_step_of_each_window(name, window, batch):
    decoder = scrambled(
        RecurrentDecoder(SIZES, cell=name, hidden_width=HIDDEN, decoding_window=window)
    )
    expected = -sum(
        decode(name, decoder, batch.states[row, max(0, i - window) : i + 1])[-1, tag].log()
        for row, tags in enumerate(GOLD_TAGS)
        for i, tag in enumerate(tags)
        if tag is not None
    )
    torch.testing.assert_close(decoder.loss(batch, GOLD), expected)


def assert_spans(found, tags, probabilities):
    expected = read_spans(tags, probabilities)
    assert [span[:3] for span in found] == [span[:3] for span in expected]
    assert [s.score for s in found] == pytest.approx([s.score for s in expected], abs=1e-5)


@pytest.mark.parametrize("name", CELLS)
def test_inference_runs_over_the_whole_sentence(name, batch):
    decoder = scrambled(
        RecurrentDecoder(SIZES, cell=name, hidden_width=HIDDEN, decoding_window=1)
    )
    found = decoder.predict(batch)
    assert any(found)
    for row, length in enumerate(LENGTHS):
        best = decode(name, decoder, batch.states[row, :length]).max(dim=1)
        assert_spans(found[row], best.indices.tolist(), best.values.tolist())


def local_probabilities(memm, xs, tags):
    priors = [memm.start, *(memm.transitions[tag] for tag in tags[:-1])]
    rows = zip(memm.output(xs), priors, tags, strict=True)
    return torch.stack([(score + prior).softmax(dim=0)[tag] for score, prior, tag in rows])


def test_the_memm_loss_skips_the_word_after_an_unknown_one(batch):
    memm = scrambled(MemmDecoder(SIZES))
    paths = [[3, 4, 0, 0, 1], [0], [0, 1, 2]]
    local = [
        local_probabilities(memm, batch.states[row, : len(path)], path)
        for row, path in enumerate(paths)
    ]
    expected = -torch.cat([local[0][[0, 1, 4]], *local[1:]]).log().sum()
    torch.testing.assert_close(memm.loss(batch, GOLD), expected)


@pytest.mark.parametrize("seed", range(3))
def test_the_memm_finds_the_best_path(seed, batch):
    torch.manual_seed(seed)
    memm = scrambled(MemmDecoder(SIZES))
    memm.transitions *= 3
    batch = replace(batch, lengths=torch.tensor([4, 1, 3]))
    for row, found in enumerate(memm.predict(batch)):
        xs = batch.states[row, : batch.lengths[row]]
        paths = product(range(TAGS), repeat=len(xs))
        best = max(
            paths, key=lambda path, xs=xs: local_probabilities(memm, xs, path).prod()
        )
        assert_spans(found, best, local_probabilities(memm, xs, best).tolist())
