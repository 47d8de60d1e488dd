"""Compressed input, the limits, and formats from other packages."""

import gzip
import io
import json
import sys
import tarfile
import zipfile

import pytest
from helpers import found, write

from spacy_mdrnn.corpus.formats import formats
from spacy_mdrnn.files import limits

COLUMNS = b"Ghent B-GPE\n"


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def tarred():
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("a"))
    return stream.getvalue()


def test_gz_and_zip_in_a_folder(convert, tmp_path):
    members = {
        "x/b.txt": "Ghent",
        "x/b.ann": "T1\tGPE 0 5\tGhent",
        "__MACOSX/x/._b.txt": b"\xff",
    }
    files = {
        "a.conll.gz": gzip.compress(COLUMNS),
        "export": zipped(members),
        "README.md": "Hi",
    }
    docs, printed = convert(write(tmp_path / "in", files))
    assert [(doc.spans["mg"].attrs["id"], doc.text) for doc in docs] == [
        ("a", "Ghent"),
        ("b", "Ghent"),
    ]
    assert "2 files passed over" in printed


def test_an_unknown_file_in_a_folder_is_an_error_until_excluded(convert, tmp_path):
    folder = write(tmp_path / "in", {"a": COLUMNS, "notes/b.py": 'DATA = [("a", {})]'})
    assert "b.py: not in a format" in convert(folder, fails=True)
    assert len(convert(folder, "--exclude", "notes")[0]) == 1


@pytest.mark.parametrize(
    "content, message",
    [
        (lambda: zipped({"../a": COLUMNS}), "points outside the archive"),
        (lambda: zipped({"a.zip": zipped({})}), "an archive in an archive"),
        (lambda: zipped({"[Content_Types].xml": ""}), "Save it as CSV"),
        (lambda: zipped({"a": COLUMNS})[:40], "cannot be unpacked"),
        (lambda: gzip.compress(COLUMNS)[:-9], "cannot be unpacked"),
        (tarred, "Unpack it"),
        (lambda: zipped({"a": b"\n" * 100_000_001}), "over 200 times its size"),
        (lambda: gzip.compress(b"\n" * 100_000_001, 6), "over 200 times its size"),
        (lambda: b'{"a":' * 101 + b"1" + b"}" * 101, "limit of 100 levels"),
        (lambda: b"[" * 100_000, "limit of 100 levels"),
        (lambda: b'[{"text": "a"}, {"text": "b"}', "after record 2, found the end"),
        (lambda: "Ghent B-GPE".encode("utf-16"), "--encoding"),
    ],
)
def test_refusals(convert, tmp_path, content, message):
    error = convert(write(tmp_path, {"input": content()}) / "input", fails=True)
    assert "input" in error
    assert message in error


@pytest.mark.parametrize("content", ["a O\n{} O", '{{"text": "a"}}\n{{"text": "{}"}}'])
def test_the_size_of_a_record(convert, monkeypatch, content):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 100_000)
    assert "line 2: longer than the limit" in convert(
        content.format("a" * 300_000), fails=True
    )


def test_records_across_the_readers_chunks_keep_their_lines(convert):
    records = [
        {"text": "é" * n, "spans": [], "n": [1.5e10, None]} for n in range(2000, 2100)
    ]
    content = json.dumps([*records, {"text": 5}], indent=0)
    line = content.count("\n") - 2
    assert f"line {line}, record 101: expected a string" in convert(content, fails=True)


def test_a_format_from_another_package(convert, tmp_path, monkeypatch):
    module = """
from spacy_mdrnn import Document, Mention

def recognise(source):
    return source.head()[:1] == ["PLACES"]

def read(source):
    for number, line in source.lines():
        if number > 1:
            yield Document(text=line, mentions=[Mention(0, 5, "GPE")])
"""
    files = {
        "places.py": module,
        "places-1.dist-info/METADATA": "Name: places\nVersion: 1\n",
        "places-1.dist-info/entry_points.txt": "[spacy_mdrnn_formats]\nplaces = places\n",
    }
    monkeypatch.syspath_prepend(write(tmp_path / "site", files))
    formats.cache_clear()
    try:
        [doc], printed = convert("PLACES\nGhent won")
        assert found(doc, "mg") == [("Ghent", "GPE")]
        assert "Format: places" in printed
        assert "document 1: 0 to 5 is no stretch" in convert("PLACES\nAy", fails=True)
    finally:
        formats.cache_clear()
        del sys.modules["places"]


def test_a_forced_format(convert):
    assert "choose from spacy, brat" in convert("a O", "--format", "typo", fails=True)
    [doc], _ = convert("Ghent GPE\nIlse PER\n", "--format", "columns")
    assert found(doc, "mg") == [("Ghent", "GPE"), ("Ilse", "PER")]
