"""`predict` on tables, in a pipe, and into the format that a name asks for."""

import csv
import gzip
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import NESTED, TEXT, write
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from spacy_mdrnn.predict.inputs import find_inputs, read_records


@pytest.fixture
def predict(cli, models):
    return lambda *arguments, **options: cli(
        "predict", models["span_proposer"], *arguments, **options
    )


def fields(name, content):
    write(Path(), {name: content})
    return [
        record.fields
        for record in read_records(find_inputs(Path(name), "utf-8", []), "text")
    ]


@pytest.mark.parametrize(
    "name, content, expected",
    [
        ("a.csv", "Text,Label\nShe left.,good\n", [{"Text": "She left.", "Label": "good"}]),
        ("a.csv", "id,text,,\r\n1,a,,\r\n,,,\r\n", [{"id": "1", "text": "a"}]),
        ("a.csv", ",text\n0,a\n", [{"column 1": "0", "text": "a"}]),
        ("a.jsonl", '{"TEXT": "a"}', [{"TEXT": "a"}]),
        (
            "a.tsv",
            'n\ttext\n1\t"a\n2\tb"\n',
            [{"n": "1", "text": '"a'}, {"n": "2", "text": 'b"'}],
        ),
        ("a.tsv", 'text\n"A," b\n"C."\n', [{"text": '"A," b'}, {"text": '"C."'}]),
        ("a.tsv", 'n\ttext\n1\t"a\n""b"""\n', [{"n": "1", "text": 'a\n"b"'}]),
        ("a.tsv", 'n\ttext\n1\t"a\n', [{"n": "1", "text": '"a'}]),
        ("a.csv", "Text,Tag\nShe,B-PER\nleft,O\n", [{"id": "a", "text": "She left"}]),
    ],
)
def test_tables(cli, name, content, expected):
    assert fields(name, content) == expected


@given(
    st.lists(st.text(' ",;\r\nab', min_size=1).filter(str.strip), min_size=1, max_size=4)
)
def test_what_the_csv_module_writes_comes_back(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("table") / "in.csv"
    with path.open("w", newline="") as stream:
        csv.writer(stream).writerows([("n", "text"), *enumerate(texts)])
    records = read_records(find_inputs(path, "utf-8", []), "text")
    assert [record.document.text for record in records] == texts


def test_a_table_without_the_column_lists_its_own(predict):
    Path("in.csv").write_text("id,body\n1,She left.\n")
    assert "--text-key: id, body" in predict("in.csv", "out.jsonl", fails=True)


def test_an_open_quotation_mark_costs_one_row(predict):
    Path("in.csv").write_text('n,text\n1,"a\n2,b\n3,c\n')
    assert "Wrote 2 records" in predict("in.csv", "out.jsonl")


@pytest.mark.parametrize(
    "content",
    [
        TEXT.encode(),
        f"Text\n{TEXT}\n".encode(),
        gzip.compress(json.dumps({"text": TEXT}).encode(), mtime=0),
    ],
)
def test_standard_input_and_output(predict, content, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    [line] = predict("-", "-").splitlines()
    assert [(span["text"], span["label"]) for span in json.loads(line)["spans"]] == NESTED
    assert os.listdir() == []


def test_in_a_pipe_rejects_go_to_standard_error(models):
    done = subprocess.run(
        [sys.executable, "-m", "spacy_mdrnn", "predict", models["span_proposer"], "-", "-"],
        input='{"text": "Łódź"}\n{"Łódź\n'.encode(),
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        capture_output=True,
        check=True,
    )
    assert json.loads(done.stdout)["text"] == "Łódź"
    assert b"standard input, line 2" in done.stderr and b"Rejected 1 records" in done.stderr


def test_the_suffix_decides_the_format(predict):
    given = [
        {"Text": TEXT, "n": 1, "mixed": "a"},
        {"Text": "\ud83d", "n": 2.5, "mixed": [1]},
    ]
    Path("in.jsonl").write_text("\n".join(map(json.dumps, given)))
    for name in ("o.tsv", "o.gz", "o.csv.gz", "o.parquet", "o.HTM", "o.other"):
        predict("in.jsonl", name)
    rows = list(
        csv.DictReader(Path("o.tsv").read_text("utf-8").splitlines(), delimiter="\t")
    )
    assert [(row["text"], row["label"]) for row in rows][:3] == NESTED
    assert gzip.decompress(Path("o.gz").read_bytes()) == Path("o.other").read_bytes()
    assert gzip.decompress(Path("o.csv.gz").read_bytes()).startswith(
        b"\xef\xbb\xbfrecord,id,"
    )
    assert Path("o.HTM").read_text("utf-8").lower().startswith("<!doctype html")
    first, second = parquet.read_table("o.parquet").to_pylist()
    assert [(span["text"], span["label"]) for span in first["spans"]] == NESTED
    assert (second["text"], second["n"], second["mixed"]) == ("\ufffd", 2.5, "[1]")
    assert not list(Path().glob(".*"))
