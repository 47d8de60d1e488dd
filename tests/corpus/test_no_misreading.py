"""A table is read by what it holds, and what nobody labelled is no negative."""

import csv
import io
import json
from pathlib import Path

import pytest
from helpers import found, load
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spacy_mdrnn.corpus.splitting import split_by_shares

BOTH = [("Ilse Vos", "PER"), ("Ghent", "LOC")]
TEXT = "Ilse Vos left Ghent"


def as_csv(*rows, **dialect):
    csv.writer(stream := io.StringIO(), **dialect).writerows(rows)
    return stream.getvalue()


@pytest.mark.parametrize(
    "content, reading",
    [
        (
            f"text,start,end,label\n{TEXT},0,8,PER\nNo.,,,\n{TEXT},14.0,19,LOC\n",
            "a mention a row",
        ),
        (
            f"Entity;Begin;End;Type;Sentence\nIlse Vos;0;8;PER;{TEXT}\nGhent;14;19;LOC;{TEXT}\n",
            "in the text under 'Sentence'",
        ),
        (f"text,labels\n{TEXT},B-PER I-PER O B-LOC\n", "a sentence a row"),
        (f'sentence,word_labels\n{TEXT},"B-PER,I-PER,O,B-LOC"\n', "a sentence a row"),
        (
            "text,start,end,tag\nIlse,0,4,B-PER\nVos,5,8,I-PER\nGhent,9,14,B-LOC\n",
            "a word a row",
        ),
        ("s1,Ilse,B-PER\ns1,Vos,I-PER\ns1,left,O\ns2,Ghent,I-LOC\n", "id in column 1"),
        ("1\t1\tIlse\tB-PER\n1\t2\tVos\tI-PER\n2\t1\tGhent\tB-LOC\n", "word in column 3"),
        ("Ilse, B-PER\nVos, I-PER\nGhent, B-LOC\n", "word in column 1"),
        ("t1 Ilse B-PER\nt2 Vos I-PER\nt3 Ghent B-LOC\n", "word in column 2"),
        ("Ilse NNP B-PER\nVos NNP I-PER\nGhent NNP B-LOC\n", "word in column 1"),
        (as_csv(["text", "spans"], [TEXT, '[[0, 8, "PER"], [14, 19, "LOC"]]']), "Format: "),
    ],
)
def test_a_table_is_read_by_what_it_holds(convert, content, reading):
    docs, printed = convert(content)
    assert found(docs[0], "mg") == BOTH
    assert reading in printed


@pytest.mark.parametrize(
    "content, message",
    [
        ("Text,Label\nIlse left Ghent.,positive\n", "may be a text with its class"),
        ("text,label\nGhent,LOC\nIlse,PER\n", "pass --format spreadsheet"),
        ("id,start,end,label,text\n1,14,19,LOC,Ghent\n", "each mention's own words"),
        (f"text,tags\n{TEXT},B-PER I-PER O\n", "line 2: has 4 words but 3 tags"),
        (f"text,start,end,label\n{TEXT},0,99,PER\n", "line 2: 0 to 99 is no stretch"),
    ],
)
def test_a_doubtful_table_is_refused(convert, content, message):
    assert message in convert(content, fails=True)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(' ",;\r\nab😀[', max_size=12), st.sampled_from(",;\t"))
def test_any_text_in_a_cell_keeps_its_offsets(convert, before, separator):
    text = f"{before} Ghent"
    rows = ["text", "start", "end", "label"], [text, len(before) + 1, len(text), "LOC"]
    [doc], _ = convert(as_csv(*rows, delimiter=separator))
    assert (doc.text, found(doc, "mg")) == (text, [("Ghent", "LOC")])


def jsonl(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def prodigy(text, *spans, **keys):
    spans = [dict(zip(("start", "end", "label"), span, strict=True)) for span in spans]
    return {
        "text": text,
        "spans": spans,
        "answer": "accept",
        "_view_id": "ner_manual",
    } | keys


def test_prodigy_passes(convert):
    passes = prodigy(TEXT, (0, 8, "PER")), prodigy("Bo saw Oslo", (0, 2, "PER"))
    docs, printed = convert([*passes, prodigy(TEXT, (14, 19, "LOC"))])
    assert {
        doc.text: (found(doc, "mg"), doc.spans["mg"].attrs.get("covers")) for doc in docs
    } == {
        TEXT: (BOTH, None),
        "Bo saw Oslo": ([("Bo", "PER")], ["PER"]),
    }
    assert "1 texts missed a pass" in printed


def test_a_repeated_record_leaves_negatives_as_they_are(convert):
    docs, _ = convert([prodigy(TEXT, (0, 8, "PER")), prodigy("Rain."), prodigy(TEXT)])
    assert [doc.spans["mg"].attrs.get("covers") for doc in docs] == [None, None]


@pytest.mark.parametrize("view", ["ner", "spans", None])
def test_an_accepted_suggestion_denies_nothing(convert, view):
    record = prodigy(TEXT, (0, 8, "PER"), _view_id=view)
    record["spans"][0]["answer"] = "accept"
    [doc], printed = convert([record])
    assert [token.ent_iob_ for token in doc] == ["B", "I", "", ""]
    assert "--fully-labelled" in printed
    [doc], _ = convert([record], "--fully-labelled")
    assert [token.ent_iob_ for token in doc] == ["B", "I", "O", "O"]


def task(data, *results):
    values = [
        {"to_name": name, "value": {"start": start, "end": end, "labels": [label]}}
        for name, start, end, label in results
    ]
    return {"id": 1, "data": data, "annotations": [{"result": values}]}


def test_label_studio_fields_keep_their_own_spans(convert):
    data = {"title": "Oslo news", "text": TEXT, "author": "Bo"}
    record = task(data, ("text", 0, 8, "PER"), ("title", 0, 4, "LOC"))
    docs, _ = convert([record])
    assert [found(doc, "mg") for doc in docs] == [[("Ilse Vos", "PER")], [("Oslo", "LOC")]]
    [doc], _ = convert([record], "--text-key", "title")
    assert found(doc, "mg") == [("Oslo", "LOC")]


@pytest.mark.parametrize(
    "address", ["/data/upload/3/a.txt", "https://example.org/letters/7"]
)
def test_label_studio_addresses_are_no_texts(convert, address):
    record = task({"text": address}, ("text", 1, 5, "PER"))
    assert "a file's address" in convert([record], fails=True)


def test_label_studio_csv(convert):
    spans = [{"start": 0, "end": 8, "text": "Ilse Vos", "labels": ["PER"]}]
    header = ["annotation_id", "id", "label", "text"]
    docs, _ = convert(
        as_csv(header, [5, 1, json.dumps(spans), f"{TEXT}\n[1]"], [6, 2, "", "No."])
    )
    assert [found(doc, "mg") for doc in docs] == [[("Ilse Vos", "PER")], []]


@pytest.mark.parametrize("key", ["id", "doc_id"])
def test_a_split_keeps_a_documents_records_together(cli, key):
    spans = [{"start": 0, "end": 4, "label": "X"}]
    records = [{key: n // 5, "text": f"Part {n}", "spans": spans} for n in range(100)]
    records += [{key: f"own{n}", "text": f"Lone {n}", "spans": spans} for n in range(50)]
    Path("in.jsonl").write_text(jsonl(*records))
    cli("convert", "in.jsonl", "out", "--split", "40,30,30")
    by_text, sides = split_by_shares("40,30,30"), {}
    for split in ("train", "dev", "test"):
        for doc in load(f"out/{split}.spacy"):
            kind, number = doc.text.split()
            assert kind == "Part" or by_text(doc) == split
            sides.setdefault((kind, int(number) // 5), set()).add(split)
    parts = [found for (kind, _), found in sides.items() if kind == "Part"]
    assert {len(found) for found in parts} == {1} and len(set().union(*parts)) == 3
