import json
from pathlib import Path

import pytest
from helpers import found, load


def export(texts):
    records = ({"text": text, "spans": [[0, 5, "GPE"]]} for text in texts)
    Path("in.jsonl").write_text("\n".join(map(json.dumps, records)))


def texts(split):
    return {doc.text for doc in load(f"out/{split}.spacy")}


def test_a_split_is_stable_and_keeps_duplicates_together(cli):
    old = [f"Ghent {n}" for n in range(200)]
    export(old)
    assert "Documents: train 1" in cli("convert", "in.jsonl", "out", "--split", "80,10,10")
    test = texts("test")
    assert 10 < len(test) < 30
    assert sum(len(texts(split)) for split in ("train", "dev", "test")) == 200
    export(
        [*(f"Liège {n}" for n in range(50)), *(t.upper() + " " for t in old), *old[::-1]]
    )
    assert "Replaced out" in cli("convert", "in.jsonl", "out", "--split", "70,20,10")
    assert {t for t in texts("test") if t[0] == "G"} == test | {
        t.upper() + " " for t in test
    }


def test_one_document_is_cut_before_it_is_split(cli):
    Path("in").write_text("".join(f"Ghent B-GPE\n{n} O\n\n" for n in range(60)))
    assert "--sentences" in cli("convert", "in", "out", "--split", "2,1,1", fails=True)
    assert not Path("out").exists()
    cli("convert", "in", "out", "--split", "2,1,1", "--sentences", "2")
    docs = [doc for split in ("train", "dev", "test") for doc in load(f"out/{split}.spacy")]
    assert {doc.text for doc in docs} == {
        f"Ghent {n} Ghent {n + 1}" for n in range(0, 60, 2)
    }
    assert {tuple(found(doc, "mg")) for doc in docs} == {(("Ghent", "GPE"),) * 2}


def test_shards_keep_the_order_and_replace_only_shards(cli):
    export(given := [f"Ghent {n}" for n in range(10)])
    for words, count in [(4, 5), (10, 2)]:
        cli("convert", "in.jsonl", "out", "--shard-words", words)
        shards = sorted(Path("out").iterdir())
        assert len(shards) == count
        assert [doc.text for shard in shards for doc in load(shard)] == given
    Path("out/notes.txt").write_text("mine")
    assert "holds notes.txt" in cli("convert", "in.jsonl", "out", fails=True)
    assert "is the input, or holds it" in cli("convert", "out/notes.txt", "out", fails=True)


COLUMNS = "She B-PRON_PER\nIlse B-PROP_PER\nit B-PRON_FAC\nIlse B-Ilse-1\n"


@pytest.mark.parametrize(
    "options, labels",
    [
        ("--rename *_PER=PER --rename PRON_FAC=FAC", "PER PER FAC Ilse-1"),
        ("--keep PRO*_* --rename PRON_*=*,PROP_*=*", "PER PER FAC"),
        ("--rename *_PER=PER --keep PER", "PER PER"),
        ("--drop PRON_*,*-1", "PROP_PER"),
    ],
)
def test_labels(convert, options, labels):
    [doc], printed = convert(COLUMNS, *options.split())
    assert [span.label_ for span in doc.spans["mg"]] == labels.split()
    assert f"4 read, {len(labels.split())} kept" in printed
    assert "mg_unknown" not in doc.spans


def test_kinds_coverage_and_slips(convert):
    options = ["--keep", "PRON_*,typo", "--kind", "PRON_*=pronoun"]
    [doc], printed = convert(COLUMNS, *options, "--covers", "PRON_PER,PRON_FAC,X")
    assert doc.spans["mg"].attrs["kinds"] == ["pronoun"] * 2
    assert doc.spans["mg"].attrs["covers"] == ["PRON_FAC", "PRON_PER", "X"]
    assert "no label matches 'typo'" in printed
    assert "line 1: has the label 'PRON_PER'" in convert(
        COLUMNS, "--covers", "X", fails=True
    )
    assert "PATTERN=NAME" in convert(COLUMNS, "--rename", "PER", fails=True)


def test_an_id_that_names_one_file_does_not_take_its_namesake(convert, tmp_path):
    (tmp_path / "ned").mkdir()
    for name in ("testa", "testb"):
        (tmp_path / f"ned/ned.{name}").write_text(f"{name} B-X\n")
    (tmp_path / "ids").write_text("ned.testa")
    assert [doc.text for doc in convert(tmp_path / "ned", "--ids", "ids")[0]] == ["testa"]
