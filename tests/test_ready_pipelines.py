"""The packages of the ready pipelines."""

import zipfile
from shutil import copytree, ignore_patterns

import pytest
import spacy
from helpers import ROOT, pairs, python

MEGABYTES = {"de_mg_web": 40, "en_mg_literary": 10, "en_mg_web": 40}
TRIPS = {"de": ("Sie fuhren nach Paris.", "LOC"), "en": ("They went to Paris.", "GPE")}


@pytest.mark.parametrize("name", MEGABYTES)
def test_it_is_small_and_names_no_training_path(name):
    folder = spacy.load(name).path
    size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
    assert size < MEGABYTES[name] * 10**6
    assert not any(spacy.util.load_config(folder / "config.cfg")["paths"].values())


@pytest.mark.slow
@pytest.mark.parametrize("name", MEGABYTES)
def test_its_wheel_is_whole(tmp_path, name):
    built = ignore_patterns("build", "*.egg-info")
    source = copytree(ROOT / "pipelines" / name, tmp_path / "source", ignore=built)
    python("-m", "pip", "wheel", "--no-deps", "-w", tmp_path, source)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    nlp = spacy.load(next(tmp_path.glob(f"site/{name}/{name}-*")))
    text, label = TRIPS[nlp.lang]
    assert pairs(nlp(text).ents) == [("Paris", label)]
