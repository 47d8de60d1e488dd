import itertools

import pytest
import spacy

BATCHER = spacy.registry.batchers.get("spacy-mdrnn.FittedBatches.v1")(20, 50, 400)


@pytest.mark.parametrize("sentences, words", [(30, 50), (400, 200), (3000, 400)])
def test_the_batch_grows_with_the_corpus_and_loses_nothing(sentences, words):
    items = [[n] * (5 + n % 11) for n in range(sentences)]
    batches = list(BATCHER(items))
    assert sorted(item for batch in batches for item in batch) == items
    assert 0.9 * words <= max(sum(map(len, batch)) for batch in batches) <= words


def test_an_endless_stream_and_an_oversized_example():
    assert next(BATCHER(itertools.repeat("abc")))[0] == "abc"
    assert list(BATCHER(["x" * 9000])) == [["x" * 9000]]
