from hypothesis import given
from hypothesis import strategies as st
from seqeval.metrics.sequence_labeling import get_entities

from spacy_mdrnn.spans.bio import read_spans

NAMES = ["O", "B-0", "I-0", "B-1", "I-1"]


@given(st.lists(st.tuples(st.integers(0, 4), st.floats(0, 1)), min_size=1))
def test_tags_are_read_as_conlleval_reads_them(words):
    tags, scores = zip(*words, strict=True)
    assert read_spans(tags, scores) == [
        (first, last + 1, int(label), min(scores[first : last + 1]), None, None)
        for label, first, last in get_entities([NAMES[tag] for tag in tags])
    ]
