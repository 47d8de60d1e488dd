"""Folders, lists of ids, encodings, and the real corpora."""

import json
import re

import pytest
from helpers import ROOT, found, load

from scripts import project


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in" / "deeper").mkdir(parents=True)
    for name in ("a.tsv", "b.tsv", "deeper/c.tsv"):
        (tmp_path / "in" / name).write_text(f"{name}\tB-X\n")
    for name in (".DS_Store", "Thumbs.db"):
        (tmp_path / "in" / name).write_bytes(b"\xff\x00")
    return tmp_path / "in"


def test_a_folder(convert, folder):
    docs, printed = convert(folder)
    assert [doc.spans["mg"].attrs["id"] for doc in docs] == ["a", "b", "c"]
    assert "2 files passed over" in printed


@pytest.mark.parametrize(
    "content, ids",
    [
        ("c.tsv\r\na\r\n\r\nz\r\n", "ids"),
        ("## dev\n * b\n## test\n * a\n * c\n * z", "ids#test"),
    ],
)
def test_a_list_of_ids(convert, folder, tmp_path, content, ids):
    (tmp_path / "ids").write_bytes(content.encode())
    docs, printed = convert(folder, "--ids", ids)
    assert [doc.text for doc in docs] == ["a.tsv", "deeper/c.tsv"]
    assert "1 documents are not in the list" in printed
    assert "1 ids in the list match no document" in printed


def test_a_list_that_picks_nothing(convert, folder, tmp_path):
    (tmp_path / "ids").write_text("# dev\nx\n# test\ny")
    assert "with one of: dev, test" in convert(folder, "--ids", "ids", fails=True)
    assert "none of its 3 documents" in convert(folder, "--ids", "ids#dev", fails=True)


def test_another_encoding(convert, tmp_path):
    (path := tmp_path / "old").write_bytes("Liège B-LOC\n".encode("latin-1"))
    assert re.search("old, byte 2: not valid utf-8.*--encoding", convert(path, fails=True))
    assert convert(path, "--encoding", "latin-1")[0][0].text == "Liège"
    assert "no such encoding" in convert(path, "--encoding", "nope", fails=True)


def test_inputs_that_give_nothing(convert, cli, tmp_path):
    assert "no such file" in convert(tmp_path / "missing", fails=True)
    assert "holds no document" in convert("\n", fails=True)
    assert "not in a format" in convert("Just some prose.\n", fails=True)
    assert "--allow-empty" in convert("Rain O\n", fails=True)
    assert "must end in .spacy" in cli("convert", "in.txt", "in.txt", fails=True)


def test_a_failure_leaves_the_earlier_output(cli, folder, tmp_path):
    cli("convert", folder, "kept.spacy")
    before = (tmp_path / "kept.spacy").read_bytes()
    (folder / "z.tsv").write_text("a\tO\nb\tO\nc\n")
    assert "z.tsv, line 3" in cli("convert", folder, "kept.spacy", fails=True)
    assert (tmp_path / "kept.spacy").read_bytes() == before


def test_users_files(convert, shared):
    inputs = shared / "inputs"
    expected = json.loads((inputs / "expected.json").read_text("utf-8"))
    assert len(expected) == 21
    for name, mentions in expected.items():
        options = ["--encoding", "latin-1"] if "latin" in name else []
        docs, _ = convert(inputs / name, "--strict", *options)
        assert sorted(list(p) for doc in docs for p in found(doc, "mg")) == mentions, name


# Documents, sentences, tokens and mentions.
COUNTS = {
    ("dutch", "train"): (287, 15_806, 202_644, 13_344),
    ("dutch", "dev"): (74, 2_895, 37_687, 2_616),
    ("dutch", "test"): (119, 5_195, 68_787, 3_941),
    ("conll2003", "train"): (946, 14_041, 203_621, 23_499),
    ("conll2003", "dev"): (216, 3_250, 51_362, 5_942),
    ("conll2003", "test"): (231, 3_453, 46_435, 5_648),
    ("litbank", "train"): (80, 6_892, 168_787, 11_164),
    ("litbank", "dev"): (10, 852, 20_802, 1_422),
    ("litbank", "test"): (10, 818, 20_943, 1_326),
    ("litbank-mentions", "train"): (80, 6_892, 168_787, 23_401),
    ("litbank-mentions", "dev"): (10, 852, 20_802, 2_753),
    ("litbank-mentions", "test"): (10, 818, 20_943, 2_949),
    ("gum", "train"): (177, 10_224, 177_410, 49_649),
    ("gum", "dev"): (30, 1_575, 28_119, 7_897),
    ("gum", "test"): (30, 1_464, 28_397, 7_927),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", dict.fromkeys(name for name, _ in COUNTS))
def test_real_corpora(shared, tmp_path, name):
    project.convert(name, shared / "data", tmp_path)
    for split in ("train", "dev", "test"):
        docs = load(tmp_path / f"{split}.spacy")
        sizes = [(1, len(list(doc.sents)), len(doc), len(doc.spans["mg"])) for doc in docs]
        assert tuple(map(sum, zip(*sizes, strict=True))) == COUNTS[name, split]
    if name == "litbank-mentions":
        assert set(docs[0].spans["mg"].attrs["kinds"]) == {"name", "nominal", "pronoun"}


@pytest.mark.slow
def test_litbank_as_brat_and_as_columns(convert, shared):
    def mentions(form, *options):
        docs, printed = convert(shared / "data/litbank/entities" / form, *options)
        return printed, {
            (doc.spans["mg"].attrs["id"], span.start_char, span.end_char, span.label_)
            for doc in docs
            for span in doc.spans["mg"]
        }

    (_, columns), (printed, brat) = mentions("tsv"), mentions("brat", "--pretokenized")
    assert len(columns) == len(brat) == 13_912
    assert len(brat - columns) == 21
    assert "21 repaired: a token split" in printed


def test_the_sample(convert):
    docs, printed = convert(
        "".join(p.read_text("utf-8") for p in (ROOT / "assets/sample").glob("*.jsonl"))
    )
    assert len({doc.spans["mg"].attrs["domain"] for doc in docs}) == 4
    assert len({doc.text for doc in docs}) == 48
    assert "3,317 read, 3,317 kept, 0 repaired, 0 skipped" in printed
