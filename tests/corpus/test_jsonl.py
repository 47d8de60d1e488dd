import pytest
from helpers import found
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st


def record(text, *spans, **fields):
    keys = ("start", "end", "label", "text")
    return {
        "text": text,
        "spans": [dict(zip(keys, s, strict=False)) for s in spans],
        **fields,
    }


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    text=st.text("ab é🙂.\n-\u2028", min_size=1, max_size=20),
    edges=st.lists(
        st.tuples(st.integers(0, 19), st.integers(1, 8), st.sampled_from("XY")), max_size=6
    ),
)
def test_any_offsets_come_back_trimmed(convert, text, edges):
    spans = [(s, s + n, label) for s, n, label in edges if s + n <= len(text)]
    [doc], _ = convert([record(text, *spans)], "--allow-empty", "--ends", "exclusive")
    expected = {
        (end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip()), label)
        for start, end, label in spans
        if text[start:end].strip()
    }
    assert doc.text == text
    assert sorted((s.start_char, s.end_char, s.label_) for s in doc.spans["mg"]) == sorted(
        expected
    )


def test_repairs_are_counted(convert):
    spans = [(0, 6, "GPE"), (0, 5, "GPE"), (5, 6, "GPE"), (6, 13, "LOC")]
    [doc], printed = convert([record("Ghent harbours \ud83d", *spans, id=7)])
    assert found(doc, "mg") == [("Ghent", "GPE"), ("harbour", "LOC")]
    assert (doc.text, doc.spans["mg"].attrs["id"]) == ("Ghent harbours \ufffd", "7")
    for line in [
        "4 read, 2 kept",
        "1 repaired: whitespace",
        "1 repaired: a token split",
        "1 skipped: duplicate",
        "1 skipped: only whitespace",
    ]:
        assert line in printed


def test_no_spans_is_unannotated_and_an_empty_list_is_a_negative(convert):
    docs, printed = convert(
        [record("Ghent", (0, 5, "GPE")), record("Rain"), {"text": "Liège"}]
    )
    assert ["mg" in doc.spans for doc in docs] == [True, True, False]
    assert [doc[0].ent_iob_ for doc in docs] == ["B", "O", ""]
    assert "1 documents have no" in printed


@pytest.mark.parametrize(
    "bad, message",
    [
        (record("Ghent", (0, 9, "GPE")), "span 1: 0 to 9 is no stretch of a text of 5"),
        (record("Ghent", (3, 1, "GPE")), "span 1: 3 to 1 is no stretch"),
        (record("Ghent", ("x", 5, "GPE")), 'a whole number under "start"'),
        (record("Ghent", (0, 5)), "the label must be a name"),
        (record("Ghent", (0, 4, "GPE", "Ghent")), "is 'Ghen', but the span says 'Ghent'"),
        ({"text": "Ghent", "spans": ["GPE"]}, "expected an object"),
        ({"text": "Ghent", "found": [{"start": 0, "end": 5}]}, "--spans-key found"),
        ({"body": "Ghent"}, 'a string under "text"'),
    ],
)
def test_a_bad_record_is_named(convert, bad, message):
    error = convert([record("Liège", (0, 5, "GPE")), bad], fails=True)
    assert "in.txt, line 2" in error
    assert message in error


def test_broken_json_is_named(convert):
    assert "line 2: not valid JSON" in convert('{"text": "a"}\n{"text": \n', fails=True)


def test_the_wrong_tokenizer_is_noticed(convert):
    records = [record("我住在北京", (3, 5, "GPE"))] * 10
    assert "--lang" in convert(records, fails=True)
    docs, _ = convert(records, "--lang", "zh")
    assert found(docs[0], "mg") == [("北京", "GPE")]
