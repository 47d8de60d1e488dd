"""Term lists as people save them."""

import gzip
import unicodedata
from pathlib import Path

import pytest
from helpers import write

from spacy_mdrnn import InputError
from spacy_mdrnn.labelling.new_terms import NewTerm, write_terms
from spacy_mdrnn.labelling.sources import read_source


def matched(name, content, label, text):
    find = read_source(write(Path(), {name: content}) / name, "en", label, "utf-8")
    [matches] = find([text])
    return [(text[start:end], found) for start, end, found in matches]


@pytest.mark.parametrize(
    ("name", "content", "text", "expected"),
    [
        ("a.csv", "Vos, Ilse\n2,4-D\n", "Vos, Ilse has 2 of 2,4-D", ["Vos, Ilse", "2,4-D"]),
        ("a.csv", '"Vos, Ilse"\r\n"Oz, Bo"\r\n', "Vos and Oz, Bo", ["Oz, Bo"]),
        ("a.csv", "\ufeffName\ncodeine\n", "Its name is codeine", ["codeine"]),
        ("a.csv", "Drug,Category\ncodeine,X\n", "The drug is Codeine", ["Codeine"]),
        ("a.csv", "Mittel;Art\ncodeine;X\nxanax;X\n", "Mittel xanax", ["xanax"]),
        (
            "a.txt",
            "hay fever\n",
            "hay\nfever, hay\xa0fever",
            ["hay\nfever", "hay\xa0fever"],
        ),
        ("a.txt", "Bell’s palsy\n", "Bell's palsy", ["Bell's palsy"]),
        ("a.txt", "Bell's palsy\n", "Bell’s palsy", ["Bell’s palsy"]),
        ("a.txt", unicodedata.normalize("NFD", "Sjögren"), "Sjögren", ["Sjögren"]),
        ("a.txt", "WHO\n", "who is the WHO", ["WHO"]),
    ],
)
def test_a_list_matches_what_it_means(name, content, text, expected):
    assert matched(name, content, "X", text) == [(term, "X") for term in expected]


def test_a_row_that_looks_like_a_header_is_a_term_if_others_share_its_label():
    content = "int\tTYPE\ntext\tTYPE\nblob\tTYPE\n"
    assert len(matched("a.tsv", content, None, "int text blob")) == 3


def test_a_comma_that_may_part_columns_is_refused():
    with pytest.raises(
        InputError, match="a.csv, line 1: the ',' may be a part of the term"
    ):
        matched("a.csv", "Vos,Ilse\nOz,Bo\n", "X", "Vos")


def test_new_terms_hold_no_formula_and_are_read_back():
    fields = dict.fromkeys(NewTerm._fields, "=1+1") | {"label": "X", "score": 0.5}
    write_terms(path := Path("new-terms.tsv"), [NewTerm(**fields | {"term": "@sam"})])
    row = path.read_text("utf-8-sig").splitlines()[1].split("\t")
    assert row[0] == "'@sam" and "=1+1" not in row
    assert matched("again.tsv", path.read_bytes(), None, "Ask @sam") == [("@sam", "X")]


def test_a_list_obeys_the_limit_on_archives():
    block = gzip.compress(b"codeine\tX\n" * 1_000_000)
    with pytest.raises(InputError, match="a.tsv.gz"):
        matched("a.tsv.gz", block * 30, None, "codeine")
