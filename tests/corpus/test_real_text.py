"""Corpora say whether their spacing is real, and none is invented where a script has none."""

import pytest
from helpers import pairs

UNIVERSAL = """# newdoc id = one
# sent_id = 1
# text = Ilse Vos, of Ghent.
1\tIlse\tB-PER\t-\tann
2\tVos\tI-PER\t-\tann
3\t,\tO\t-\t-
4\tof\tO\t-\t-
5\tGhent\tB-LOC\t-\tann
6\t.\tO\t-\t-

# newdoc id = two
# text = 他在北京。
1\t他\tO\t-\t-
2\t在\tO\t-\t-
3\t北京\tB-LOC\t-\tann
4\t。\tO\t-\t-
"""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_universal_ner(convert, end):
    docs, _ = convert(UNIVERSAL.replace("\n", end))
    assert [doc.text.strip() for doc in docs] == ["Ilse Vos, of Ghent.", "他在北京。"]
    assert pairs(docs[0].ents) == [("Ilse Vos", "PER"), ("Ghent", "LOC")]
    attrs = [doc.spans["mg"].attrs for doc in docs]
    assert [(a["id"], a["real_text"], a["mdrnn_version"]) for a in attrs] == [
        ("one", True, 2),
        ("two", True, 2),
    ]


def test_a_broken_row_of_universal_ner_names_its_line(convert):
    assert "line 7: expected an index" in convert(
        UNIVERSAL.replace("4\tof\t", ""), fails=True
    )


@pytest.mark.parametrize(
    "rows, text, mention",
    [
        ("Ilse\tB-PER\n \tO\nsang\tO\n", "Ilse   sang", "Ilse"),
        ("在 O\n北 B-PER\n京 E-PER\n", "在北京", "北京"),
        ("김\tB-PER\n민\tI-PER\n \tO\n왔\tO\n다\tO\n", "김민 왔다", "김민"),
    ],
)
def test_columns(convert, rows, text, mention):
    [doc], _ = convert(rows)
    assert doc.text.split() == text.split()
    assert pairs(doc.ents) == [(mention, "PER")]
    assert doc.spans["mg"].attrs["real_text"] is False


def test_heads_are_recorded(convert):
    span = {"start": 0, "end": 18, "label": "PER", "head": {"start": 4, "end": 9}}
    [doc], _ = convert([{"text": "The mayor of Ghent left.", "spans": [span]}])
    attrs = doc.spans["mg"].attrs
    assert (attrs["real_text"], list(attrs["heads"])) == (True, [1])


def test_inspect_names_what_cannot_be_learned(convert, cli):
    text = "word " * 400
    convert([{"text": text, "spans": [{"start": 0, "end": len(text) - 1, "label": "X"}]}])
    printed = cli("inspect", "out.spacy")
    assert "400 tokens" in printed and "max_length" in printed


@pytest.mark.slow
@pytest.mark.parametrize("name", ["uner-zh", "ewt", "btc"])
def test_the_public_corpora(shared, convert, name):
    docs, _ = convert(shared / "data" / name)
    assert sum(len(doc.ents) for doc in docs) > 1000
