import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_mdrnn.spans.biluo import best_spans, count_tags, span_tags


def legal_paths(start, length, labels):
    """Every set of flat spans, with its tags."""
    if start == length:
        yield [], []
        return
    for spans, tags in legal_paths(start + 1, length, labels):
        yield spans, [0, *tags]
    for end in range(start + 1, length + 1):
        for label in range(labels):
            for spans, tags in legal_paths(end, length, labels):
                yield [(start, end, label), *spans], span_tags(end - start, label) + tags


@given(
    lengths=st.lists(st.integers(1, 5), min_size=1, max_size=3),
    labels=st.integers(1, 2),
    seed=st.integers(0, 1000),
    pull=st.sampled_from([0, 2, 9]),
)
def test_viterbi_finds_the_best_of_all_legal_paths(lengths, labels, seed, pull):
    shape = (len(lengths), max(lengths), count_tags(labels))
    random = np.random.default_rng(seed)
    scores = random.normal(size=shape).astype("f")
    for row, length in enumerate(lengths):  # towards a legal path, as a trained model's are
        paths = list(legal_paths(0, length, labels))
        scores[row, range(length), paths[random.integers(len(paths))][1]] += pull
    found = best_spans(scores, lengths)
    for row, length in enumerate(lengths):
        paths = list(legal_paths(0, length, labels))
        best = np.argmax([scores[row, range(length), tags].sum() for _, tags in paths])
        assert sorted(span[1:] for span in found if span[0] == row) == paths[best][0]
