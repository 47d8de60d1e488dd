import gzip
import json
import random
import struct
import sys
import zipfile

import numpy as np
import pytest
import spacy
from gensim.models import FastText
from gensim.models.fasttext import save_facebook_model
from helpers import python
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from spacy.cli.train import train

from spacy_mdrnn.files import input_file

QUICK = ["--width", 16, "--window", 2, "--subsample", 0]
PETS, TOWNS = ["cat", "dog", "hen"], ["Ghent", "Liège", "Taylor"]


def prose():
    draw = random.Random(0).choice
    return " ".join(
        f"We fed a {draw(PETS)} some corn. Go to {draw(TOWNS)}!--I said."
        for _ in range(600)
    )


@pytest.mark.parametrize("method", ["cbow", "skip-gram", "c-concat"])
def test_trained_vectors_know_alike_words(method, cli, tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/a.txt.gz").write_bytes(gzip.compress(prose().encode()))
    (tmp_path / "texts/b.txt").write_text("\ufeff" + "zebra " * 5, encoding="utf-8")
    assert "Trained " + method in cli("vectors", "texts", "out", "--method", method, *QUICK)
    vocab = spacy.load("out").vocab
    words = {vocab.strings[key] for key in vocab.vectors}
    assert words == {
        "We",
        "fed",
        "a",
        "some",
        "corn",
        ".",
        "Go",
        "to",
        "!",
        "--",
        "I",
        "said",
        "zebra",
        *PETS,
        *TOWNS,
    }
    assert vocab["cat"].similarity(vocab["dog"]) > vocab["cat"].similarity(vocab["Ghent"])


def test_the_output_goes_into_spacy_train(cli, corpus, tmp_path):
    (tmp_path / "a.txt").write_text(prose(), encoding="utf-8")
    cli("vectors", "a.txt", "out", *QUICK, "--epochs", 1)
    cli("init", "mention_detector")
    overrides = {"paths.train": str(corpus), "paths.dev": str(corpus)}
    overrides |= {"paths.vectors": "out", "training.max_steps": 1}
    train("mention_detector.cfg", tmp_path, overrides=overrides)
    saved = json.loads((tmp_path / "model-best/mention_detector/model.json").read_text())
    assert saved["embed"]["carried"]["width"] == 16
    assert "exists already" in cli("vectors", "a.txt", "out", fails=True)


def test_a_config_names_the_tokenizer(cli, tmp_path):
    (tmp_path / "a.txt").write_text(prose(), encoding="utf-8")
    spacy.blank("de").config.to_disk("stock.cfg")
    cli("vectors", "a.txt", "out", *QUICK, "--epochs", 1, "--config", "stock.cfg")
    nlp = spacy.load("out")
    assert nlp.lang == "de"
    assert [token.text for token in nlp("Taylor!--I")] != ["Taylor", "!", "--", "I"]
    assert all(token.has_vector for token in nlp("Taylor!--I"))


ROWS = {"the": [0.5, -1.0, 2e-3], "Liège": [1.0, 0.0, 3.0], "12": [4.0, 5.0, 6.0]}
LINES = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in ROWS.items())
BINARY = b"".join(
    f"{w} ".encode() + struct.pack("<3f", *r) + b"\n" for w, r in ROWS.items()
)


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        ("glove.txt", LINES.encode(), "glove"),
        ("blank.txt", f"{LINES}\n \n".encode(), "glove"),
        ("twice.txt", f"{LINES}the 1.0 1.0 1.0\n".encode(), "glove"),
        ("crlf.vec", f"3 3\n{LINES}".replace("\n", " \r\n").encode(), "word2vec"),
        ("a.vec.gz", gzip.compress(f"3 3\n{LINES}".encode()), "word2vec"),
        ("a.bin", b"3 3\n" + BINARY, "word2vec-binary"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_tools_files_load(name, content, format, cli, tmp_path):
    (tmp_path / name).write_bytes(content)
    assert f"Loaded {format} vectors: 3 words" in cli("vectors", name, "out")
    vocab = spacy.load("out").vocab
    np.testing.assert_allclose([vocab[word].vector for word in ROWS], list(ROWS.values()))


def test_a_fasttext_model_loads(cli):
    model = FastText([PETS] * 5, vector_size=4, min_count=1, bucket=50, workers=1)
    save_facebook_model(model, "model.bin")
    assert "Loaded fasttext" in cli("vectors", "model.bin", "out")
    np.testing.assert_allclose(spacy.load("out").vocab["cat"].vector, model.wv["cat"], 1e-4)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"one two", "fewer than two occur at least 5 times"),
        ("a.txt", b"", "of its 0 words"),
        ("a.txt", b"Li\xe8ge", "--encoding"),
        ("a.gz", b"\x1f\x8b no gzip", "cannot be unpacked"),
        ("a.gz", gzip.compress(prose().encode())[:-30], "ended before"),
        ("a.vec", f"4 3\n{LINES}".encode(), "cannot be read as word2vec"),
        ("a.txt", f"{LINES}short 1.0 2.0\n".encode(), "cannot be read as glove"),
        ("a.txt", f"{LINES}odd 1.0 nan 2.0\n".encode(), "'odd' is not finite"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_named_and_writes_nothing(name, content, message, cli, tmp_path):
    (tmp_path / name).write_bytes(content)
    printed = cli("vectors", name, "out", fails=True)
    assert name in printed and message in printed
    assert [path.name for path in tmp_path.iterdir()] == [name]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(words=st.lists(st.text("aé😀", min_size=1, max_size=4)), size=st.integers(5, 20))
def test_streaming_cuts_no_word(words, size, tmp_path, monkeypatch):
    monkeypatch.setattr(input_file, "_BLOCK_CHARACTERS", size)
    (tmp_path / "a.txt").write_text(" ".join(words), encoding="utf-8")
    blocks = list(input_file.InputFile(tmp_path / "a.txt").blocks())
    assert [word for block in blocks for word in block.split()] == words


def test_gensim_loads_only_when_used_and_is_named_when_missing(cli, monkeypatch):
    assert (
        python("-c", "import spacy_mdrnn.cli, sys; print('gensim' in sys.modules)")
        == "False\n"
    )
    monkeypatch.setitem(sys.modules, "gensim", None)
    assert "pip install gensim" in cli("vectors", "a.txt", "out", fails=True)


def test_a_zip_as_fasttext_publishes_it(cli):
    with zipfile.ZipFile("wiki.vec.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("wiki.vec", "2 3\ncat 0.1 0.2 0.3 \nLiège 1.0 2.0 3.0 \n")
    cli("vectors", "wiki.vec.zip", "out")
    assert spacy.load("out").vocab["Liège"].vector.tolist() == [1, 2, 3]


@pytest.mark.parametrize("name", ["mention_detector", "basic"])
def test_floret_vectors_load_and_train(cli, corpus, tmp_path, name):
    rows = [f"{row} {row % 7 + 0.5} {row % 3 - 1.0} 0.25" for row in range(40)]
    (tmp_path / "v.floret").write_text("\n".join(["40 3 3 4 2 2166136261 < >", *rows]))
    assert "Loaded floret vectors" in cli("vectors", "v.floret", "out")
    assert spacy.load("out").vocab["Unheardof"].vector.any()
    cli("init", name)
    overrides = {
        "paths.train": str(corpus),
        "paths.dev": str(corpus),
        "paths.vectors": "out",
    }
    train(f"{name}.cfg", tmp_path, overrides=overrides | {"training.max_steps": 2})
    assert "mentions" in spacy.load("model-last")("Unheardof left.").spans
