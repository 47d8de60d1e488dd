import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_mdrnn.annotations.tokens import TokenTable
from spacy_mdrnn.spans.agreement import COLUMNS, agree
from spacy_mdrnn.spans.records import Scored
from spacy_mdrnn.spans.table import span_table

NLP = spacy.blank("en")
PER, ORG = 0, 1


def agreed(texts, spans, weight):
    table = agree(TokenTable(list(NLP.pipe(texts)), COLUMNS), span_table(spans), weight)
    return [Scored(*row[:3], row[-1]) for row in table.tolist()]


def last_label(text, own):
    """The label that the last word ends with, when all words before it are a sure PER."""
    doc = NLP(text)
    last = len(doc) - 1
    spans = [
        Scored(0, last, PER, 0.99),
        Scored(last, last + 1, ORG, own),
        Scored(last, last + 1, PER, 0.999 - own),
    ]
    return next(span.label for span in agreed([text], spans, 0.6) if span.start == last)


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
    after = [span.score for span in sorted(agreed(["Vos Vos Ghent"], spans, weight))]
    assert sum(after[:2]) == pytest.approx(sum(scores[:2]))
    assert after[4:] == pytest.approx(scores[4:])


def test_a_name_says_nothing_of_another_doc():
    spans = [Scored(0, 1, PER, 1.0), Scored(1, 2, ORG, 0.5), Scored(1, 2, PER, 0.25)]
    assert agreed(["Vos", "Vos"], spans, 0.6) == spans != agreed(["Vos Vos"], spans, 0.6)
