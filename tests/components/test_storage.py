import json
import pickle
import shutil

import numpy as np
import pytest
import safetensors
import safetensors.numpy
import spacy
from helpers import KEYS, TEXT, assert_same, small


def test_weights_are_safetensors_with_a_version(models, factory):
    folder = models[factory] / factory
    assert {path.name for path in folder.iterdir()} == {
        "cfg",
        "model.json",
        "model.safetensors",
    }
    assert json.loads((folder / "model.json").read_text())["format_version"] == 4
    with safetensors.safe_open(folder / "model.safetensors", "pt") as weights:
        assert weights.metadata() == {"format_version": "4"}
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
            lambda data: data.replace(b'_version":4', b'_version":9'),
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


@pytest.mark.parametrize("has_checksum", [True, False])
def test_a_nan_in_the_weights_is_an_error_on_loading(nlp, factory, tmp_path, has_checksum):
    nlp.to_disk(tmp_path)
    file, description = (
        tmp_path / factory / f"model.{end}" for end in ("safetensors", "json")
    )
    arrays = safetensors.numpy.load_file(file)
    arrays["embed.char_filters.bias"][0] = np.nan
    safetensors.numpy.save_file(arrays, file)
    if not has_checksum:  # as an earlier release saved it
        description.write_text(
            json.dumps(json.loads(description.read_text()) | {"checksums": {}})
        )
    with pytest.raises(ValueError, match="the weights are damaged"):
        spacy.load(tmp_path)
