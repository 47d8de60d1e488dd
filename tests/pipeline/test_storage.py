import json
import pickle
import shutil

import pytest
import safetensors
import spacy
from helpers import KEYS, TEXT, assert_same, small


def test_weights_are_safetensors_with_a_version(models, factory):
    folder = models[factory] / factory
    assert {path.name for path in folder.iterdir()} == {
        "cfg",
        "model.json",
        "model.safetensors",
    }
    assert json.loads((folder / "model.json").read_text())["format_version"] == 2
    with safetensors.safe_open(folder / "model.safetensors", "pt") as weights:
        assert weights.metadata() == {"format_version": "2"}
        assert "embed.project.weight" in list(weights.keys())


def test_bytes_and_pickles_round_trip(nlp, factory):
    blank = spacy.blank("en")
    blank.add_pipe(factory, config=small())
    untrained = blank.to_bytes()
    assert blank.from_bytes(untrained).to_bytes() == untrained
    for copy in (blank.from_bytes(nlp.to_bytes()), pickle.loads(pickle.dumps(nlp))):
        assert_same([copy(TEXT)], [nlp(TEXT)], KEYS[factory])
        assert copy.get_pipe(factory).model.shims[0].to_bytes() == (
            nlp.get_pipe(factory).model.shims[0].to_bytes()
        )


@pytest.mark.parametrize(
    "file, damage, message",
    [
        (
            "model.json",
            lambda data: data.replace(b'_version":2', b'_version":9'),
            "version 9",
        ),
        ("model.json", lambda data: data.replace(b'"PER"', b'"PER","X"'), "do not fit"),
        ("model.safetensors", lambda data: data[:-9], "weights are damaged"),
        ("model.safetensors", None, "'model.safetensors' is missing"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(models, tmp_path, file, damage, message):
    shutil.copytree(models["span_proposer"], tmp_path / "model")
    path = tmp_path / "model" / "span_proposer" / file
    if damage:
        path.write_bytes(damage(path.read_bytes()))
    else:
        path.unlink()
    with pytest.raises(ValueError, match=f"Cannot load .*span_proposer: .*{message}"):
        spacy.load(tmp_path / "model")
