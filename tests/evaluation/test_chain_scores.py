"""MUC, B³ and CEAF, against the public scorer scorch."""

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scorch import scores as scorch

from spacy_mdrnn.evaluation.chain_scores import chain_scores

# For each of some mentions, the number of its chain.
NUMBERS = st.dictionaries(st.integers(0, 40), st.integers(0, 7), min_size=12)


def as_chains(numbers):
    chains = ({(m, m + 1) for m in numbers if numbers[m] == n} for n in {*numbers.values()})
    return [chain for chain in chains if len(chain) > 1]


@given(NUMBERS, NUMBERS)
def test_one_document(gold, predicted):
    gold, predicted = as_chains(gold), as_chains(predicted)
    assume(gold and predicted)
    ours = chain_scores([(gold, [*predicted, {(99, 100)}])])
    metrics = {"muc": scorch.muc, "b_cubed": scorch.b_cubed, "ceaf": scorch.ceaf_e}
    for name, metric in metrics.items():
        assert [ours[name][key] for key in "rpf"] == pytest.approx(metric(gold, predicted))
    assert ours["mean"]["f"] == pytest.approx(scorch.conll2012(gold, predicted))


def test_documents_are_pooled_and_not_averaged():
    right, missed = [{(0, 1), (1, 2), (2, 3), (3, 4)}], [{(0, 1), (1, 2)}]
    scores = chain_scores([(right, right), (missed, [])])
    assert (scores["muc"]["r"], scores["muc"]["p"], scores["ceaf"]["r"]) == (0.75, 1, 0.5)
