import pytest
import spacy
import torch
from helpers import NESTED, ROOT, TEXT, examples, fit, found, from_whole_config, small_mgepn
from spacy.cli.train import train

from spacy_mdrnn.model.transformer.frozen_mix import mix


def slot(nlp):
    return nlp.get_pipe("span_proposer").model.get_ref("tok2vec")


@pytest.fixture
def passages(bert, monkeypatch):
    """The passages that any transformer reads during the test."""
    from spacy_mdrnn.model.transformer.shim import TransformerShim

    read, original = [], TransformerShim.word_vectors

    def record(self, passages, **options):
        read.extend(" ".join(passage.words) for passage in passages)
        return original(self, passages, **options)

    monkeypatch.setattr(TransformerShim, "word_vectors", record)
    return read


@pytest.fixture
def run(bert, corpus, tmp_path):
    def train_and_load(name="out", **settings):
        overrides = {
            **small_mgepn(bert),
            "paths__train": str(corpus),
            "paths__dev": str(corpus),
            "training__max_steps": 6,
            "training__eval_frequency": 3,
            **{f"training__before_update__{key}": value for key, value in settings.items()},
        }
        overrides = {key.replace("__", "."): value for key, value in overrides.items()}
        train(ROOT / "spacy_mdrnn/configs/mgepn.cfg", tmp_path / name, overrides=overrides)
        return spacy.load(tmp_path / name / "model-last")

    return train_and_load


def test_the_mix_against_a_loop():
    layers, weights, scales = (
        torch.randn(4, 3, 5),
        torch.randn(2, 3),
        torch.tensor([3.35, 3.05]),
    )
    expected = [
        scale * sum(share * layers[:, at] for at, share in enumerate(u.softmax(dim=0)))
        for scale, u in zip(scales, weights, strict=True)
    ]
    torch.testing.assert_close(mix(layers, weights, scales), torch.cat(expected, dim=1))


def test_both_mixes_learn_and_the_transformer_does_not(bert, tmp_path):
    nlp = from_whole_config("mgepn", **small_mgepn(bert))
    fit(nlp, examples(nlp), 0)
    transformer = slot(nlp).shims[0].transformer
    before = [parameter.clone() for parameter in transformer.parameters()]
    fit(nlp, examples(nlp), 100, initialize=False)
    assert all(map(torch.equal, before, transformer.parameters()))
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert slot(loaded).get_param("W").shape == (2, 3)
    assert slot(loaded).get_param("W").all()
    assert found(loaded(TEXT), "mg") == NESTED


def test_training_reads_each_passage_once_and_the_pipeline_has_no_cache(
    run, passages, tmp_path
):
    nlp = run(folder=str(tmp_path / "cache"))
    assert (
        len(passages)
        == len(set(passages))
        == len(list((tmp_path / "cache").iterdir()))
        == 5
    )
    assert not list((tmp_path / "out").rglob("*.layers"))
    nlp(TEXT), nlp(TEXT)
    assert len(passages) == 7
    run("again", folder=str(tmp_path / "cache"))
    assert len(passages) == 7


def test_a_full_cache_stops_growing_and_changes_no_result(run, tmp_path):
    with pytest.warns(UserWarning, match="reached its max_gb"):
        bounded = run("bounded", folder=str(tmp_path / "cache"), max_gb=4e-6)
    assert 0 < sum(file.stat().st_size for file in (tmp_path / "cache").iterdir()) <= 4000
    assert (slot(bounded).get_param("W") == slot(run()).get_param("W")).all()


def test_a_damaged_entry_is_computed_again(run, passages, tmp_path):
    run(folder=str(tmp_path / "cache"))
    next((tmp_path / "cache").iterdir()).write_bytes(b"\0" * 9)
    run("again", folder=str(tmp_path / "cache"))
    assert len(passages) == 6
