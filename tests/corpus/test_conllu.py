from unittest.mock import ANY

import pytest
from helpers import found


def conllu(*rows):
    """Rows of "index word misc"; comments and empty lines stay as they are."""
    lines = [
        row if row[:1] in "#" else "{}\t{}\t_\t_\t_\t_\t0\t_\t_\t{}".format(*row.split())
        for row in rows
    ]
    return "\n".join(lines) + "\n"


def test_brackets_spacing_and_documents(convert):
    docs, printed = convert(
        conllu(
            "# newdoc id = first",
            "# global.Entity = GRP-infstat-etype",
            "# meta::genre = news",
            "1-2 Ghent's _",
            "1 Ghent Entity=(1-new-person(2-new-place)",
            "2 's _",
            "2.1 ghost _",
            "3 mayor Entity=1)|SpaceAfter=No",
            "4 . _",
            "",
            "1 Yes _",
            "",
            "# newdoc id = second",
            "1 She Entity=(1-giv-person)",
        )
    )
    assert [sentence.text for sentence in docs[0].sents] == ["Ghent's mayor.", "Yes"]
    assert found(docs[0], "mg") == [("Ghent's mayor", "person"), ("Ghent", "place")]
    assert found(docs[1], "mg") == [("She", "person")]
    assert docs[0].spans["mg"].attrs == {
        "mdrnn_version": 2,
        "group": ANY,
        "real_tokens": True,
        "id": "first",
        "domain": "news",
        "real_text": True,
        "chains": ["1", "2"],
        "heads": [0, 0],
        "head_extents": [[0, 1], [0, 1]],
    }
    assert "Format: conllu" in printed


def test_mentions_that_cross_nest_in_themselves_or_span_sentences(convert):
    [doc], _ = convert(
        conllu(
            "1 a Entity=(e1-A",
            "2 b Entity=(e2-B(e1-A)",
            "3 c Entity=e1)",
            "",
            "1 d Entity=e2)",
        )
    )
    assert found(doc, "mg") == [("a b c", "A"), ("b c d", "B"), ("b", "A")]


def test_what_is_no_stretch_of_text_is_counted_and_unknown(convert):
    [doc], printed = convert(
        conllu(
            "1 a Entity=(e1[1/2]-A)",
            "1.1 _ Entity=(e2-B)",
            "2 b Entity=(e3-C)",
            "3 c Entity=(e1[2/2]-A)",
        )
    )
    assert found(doc, "mg") == [("b", "C")]
    assert found(doc, "mg_unknown") == [("a", "A"), ("c", "A")]
    assert [token.ent_iob_ for token in doc] == ["", "B", ""]
    assert "4 read, 1 kept" in printed
    assert "2 skipped: part of a discontinuous" in printed
    assert "1 skipped: on an empty node" in printed


@pytest.mark.parametrize(
    "row, message",
    [
        (conllu("2 b Entity=(e1-A"), "the mention (e1 never closes"),
        (conllu("2 b Entity=e1)"), "e1) closes a mention that is not open"),
        (conllu("2 b Entity=e1"), "cannot read Entity=e1"),
        ("2\tb\t_\n", "expected an index, a word and eight more columns"),
    ],
)
def test_a_bad_row_is_named(convert, row, message):
    assert f"in.txt, line 2: {message}" in convert(conllu("1 a _") + row, fails=True)


@pytest.mark.parametrize("key", ["name", "NE", "ner"])
def test_tags_under_a_misc_key(convert, key):
    rows = [f"1 Ilse {key}=B-PER", f"2 Vos SpaceAfter=No|{key}=I-PER", "3 . _", ""]
    [doc], _ = convert(conllu(*rows, f"1 She {key}=I-PER"))
    assert (doc.text, found(doc, "mg")) == (
        "Ilse Vos. She",
        [("Ilse Vos", "PER"), ("She", "PER")],
    )
