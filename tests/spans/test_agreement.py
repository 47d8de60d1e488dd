import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_mdrnn.spans.agreement import agree
from spacy_mdrnn.spans.records import Scored

NLP = spacy.blank("en")
PER, ORG = 0, 1


def last_label(text, own):
    """The label that the last word ends with, when all words before it are a sure PER."""
    doc = NLP(text)
    last = len(doc) - 1
    spans = [
        Scored(0, last, PER, 0.99),
        Scored(last, last + 1, ORG, own),
        Scored(last, last + 1, PER, 0.999 - own),
    ]
    return next(span.label for span in agree(doc, spans, 0.6) if span.start == last)


@pytest.mark.parametrize(
    "text, own, label",
    [
        ("Barak BARAK", 0.6, PER),
        ("Ehud\nBarak Barak", 0.8, PER),
        ("Ehud Barak Barak", 0.998, ORG),
        ("Ehud Olmert Barak", 0.6, ORG),
        ("The mayor of Ghent Ghent", 0.6, ORG),
        ("They They", 0.6, ORG),
    ],
)
def test_only_an_unsure_name_follows_its_other_occurrences(text, own, label):
    assert last_label(text, own) == label


@given(
    scores=st.lists(st.floats(0.001, 0.5), min_size=6, max_size=6), weight=st.floats(0, 1)
)
def test_an_extent_keeps_its_total_and_a_lone_name_its_scores(scores, weight):
    spans = [Scored(i // 2, i // 2 + 1, i % 2, score) for i, score in enumerate(scores)]
    agreed = [span.score for span in sorted(agree(NLP("Vos Vos Ghent"), spans, weight))]
    assert sum(agreed[:2]) == pytest.approx(sum(scores[:2]))
    assert agreed[4:] == scores[4:]
