import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_mdrnn.spans.overlap import inner, outermost, select
from spacy_mdrnn.spans.records import Labelled, Scored
from spacy_mdrnn.spans.table import span_table, without_conflicts

SPANS = st.lists(
    st.builds(
        lambda start, length, label: Labelled(start, start + length, label),
        *(st.integers(0, 10), st.integers(1, 6), st.integers(0, 1)),
    ),
    max_size=12,
    unique=True,
)
CONFLICTS = {
    "any": lambda a, b: False,
    "flat": lambda a, b: a.start < b.end and b.start < a.end,
    "nested": lambda a, b: (
        a.start < b.start < a.end < b.end or b.start < a.start < b.end < a.end
    ),
}


@pytest.mark.parametrize("overlap", CONFLICTS)
@given(spans=SPANS)
def test_select_equals_a_greedy_loop(overlap, spans):
    kept = []
    for span in spans:
        if not any(CONFLICTS[overlap](span, other) for other in kept):
            kept.append(span)
    assert select(spans, overlap) == sorted(kept, key=lambda span: (span.start, -span.end))


def test_the_flat_layer_takes_the_longest_then_the_leftmost():
    spans = [Labelled(1, 2, 0), Labelled(2, 5, 0), Labelled(0, 3, 0), Labelled(4, 5, 0)]
    assert outermost(spans) == [(0, 3, 0), (4, 5, 0)]


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(1, 4))))
def test_inner_spans_lie_inside_a_longer_one(sizes):
    spans = [Labelled(start, start + length, 0) for start, length in sizes]
    assert sorted(inner(spans)) == sorted(
        a
        for a in spans
        if any(b.start <= a.start and a.end <= b.end and a != b for b in spans)
    )


@pytest.mark.parametrize("overlap", CONFLICTS)
@given(spans=SPANS)
def test_a_table_keeps_what_select_does(overlap, spans):
    table = span_table(Scored(*span, 1 / rank) for rank, span in enumerate(spans, 1))
    kept = without_conflicts(table, overlap).tolist()
    assert [row[:3] for row in kept] == select(spans, overlap)
