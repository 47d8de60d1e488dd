"""We replace none of spaCy's methods, but for the one in components/patches.py."""

import pytest
import spacy
from helpers import examples, fit, from_whole_config, small, trained, with_vectors
from spacy.util import load_config


def replaced_methods(nlp):
    return {name for name in vars(nlp) if callable(getattr(type(nlp), name, None))}


def test_a_pipeline_keeps_spacys_methods():
    assert replaced_methods(trained("span_proposer", steps=1)) == set()
    assert replaced_methods(spacy.load("en_mg_web")) == set()


def test_the_patch_is_there_only_for_a_schedule_and_is_still_needed():
    """tests/test_installs.py runs this with the oldest spaCy that we allow, too."""
    nlp = from_whole_config("span_proposer")
    nlp.initialize(lambda: examples(nlp))
    assert replaced_methods(nlp) == {"create_optimizer"}
    assert nlp.resume_training().learn_rate > 0
    del nlp.create_optimizer
    nlp._optimizer = None
    try:
        rate = nlp.resume_training().learn_rate
    except ValueError:
        rate = 0
    assert rate == 0


def test_a_changed_setting_is_in_the_config_before_saving(nlp, factory, tmp_path):
    nlp.get_pipe(factory).threshold = 0.125
    assert nlp.config["components"][factory]["threshold"] == 0.125
    nlp.to_disk(tmp_path)
    assert load_config(tmp_path / "config.cfg")["components"][factory]["threshold"] == 0.125


@pytest.mark.parametrize("value", [-1, 1.5, "high"])
def test_a_bad_setting_is_named(nlp, factory, value):
    with pytest.raises(ValueError, match="threshold"):
        nlp.get_pipe(factory).threshold = value


def test_frozen_vectors_are_the_same_file_after_more_training(factory, tmp_path):
    with_vectors(0).to_disk(tmp_path / "vectors")
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe(factory, config=small())
    pipe.initialize(lambda: examples(nlp), nlp=nlp, vectors=str(tmp_path / "vectors"))
    files = []
    for name in ("first", "second"):
        fit(nlp, examples(nlp), 2, initialize=False).to_disk(tmp_path / name)
        nlp = spacy.load(tmp_path / name)
        folder = tmp_path / name / factory
        files.append(
            [(folder / f"{n}.safetensors").read_bytes() for n in ("vectors", "model")]
        )
    assert [first == second for first, second in zip(*files, strict=True)] == [True, False]
