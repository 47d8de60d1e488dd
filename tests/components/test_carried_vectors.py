import numpy as np
import pytest
import spacy
from helpers import KEYS, TEXT, assert_same, examples, fit, small, trained, with_vectors
from spacy.vectors import Vectors

from spacy_mdrnn.model.carried_vectors import ARRAYS, compress


def test_it_runs_in_any_pipeline(factory, tmp_path):
    with_vectors(0).to_disk(tmp_path / "vectors")
    nlp = spacy.blank("en")
    nlp.add_pipe(factory, config=small())
    nlp.config["initialize"]["components"][factory] = {"vectors": str(tmp_path / "vectors")}
    fit(nlp, examples(nlp), 30).to_disk(tmp_path / "model")
    source = spacy.load(tmp_path / "model")
    assert not source.vocab.vectors.size
    host = with_vectors(1)
    host.add_pipe(factory, source=source)
    assert_same([host(TEXT)], [nlp(TEXT)], KEYS[factory])
    # The vectors are read: without them, the same training gives other scores.
    docs = host(TEXT), trained(factory, 30)(TEXT)
    assert len({tuple(doc.spans[KEYS[factory]].attrs["scores"]) for doc in docs}) == 2


def test_merging_entities_changes_nothing():
    nlp = trained("mention_detector", nlp=with_vectors(0))
    nlp.add_pipe("merge_entities")
    for _ in range(2):
        assert [token.text for token in nlp(TEXT)][:2] == ["The mayor of Ghent", "met"]


@pytest.mark.parametrize("megabytes, all_are_kept", [(0.1, True), (0.02, False)])
def test_it_fits_its_size_and_keeps_the_directions(megabytes, all_are_kept):
    table = np.random.default_rng(0).normal(size=(3000, 25)).astype("f")
    words = [f"word{row}" for row in range(len(table))]
    carried = compress(Vectors(data=table, keys=words), megabytes)
    assert sum(getattr(carried, name).nbytes for name in ARRAYS[:3]) <= megabytes * 1e6
    vectors, found = carried.find([*words, "unknown"])
    assert found[:1000].all() and found[:-1].all() == all_are_kept and not found[-1]
    units = [x[:1000] / np.linalg.norm(x[:1000], axis=1)[:, None] for x in (table, vectors)]
    assert np.multiply(*units).sum(axis=1).mean() > (0.99 if all_are_kept else 0.85)


def test_floret_vectors_are_carried():
    table = np.random.default_rng(0).normal(size=(500, 8)).astype("f")
    floret = Vectors(data=table, mode="floret", minn=3, maxn=4, hash_count=2)
    vectors, found = compress(floret, 1).find(["Ghentish"])
    assert found.all()
    np.testing.assert_allclose(vectors, floret.get_batch(["Ghentish"]), atol=0.15)


def test_a_source_without_vectors_gives_a_warning(tmp_path):
    spacy.blank("en").to_disk(tmp_path)
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe("span_proposer")
    with pytest.warns(UserWarning, match="has no word vectors"):
        pipe.initialize(lambda: examples(nlp), vectors=str(tmp_path))
