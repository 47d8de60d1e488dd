"""Ways of counting, misaligned edges, and the account of every mention."""

import unicodedata

import pytest
from helpers import found
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

COUNTS = {
    "code-points": len,
    "utf-16": lambda text: len(text.encode("utf-16-le")) // 2,
    "bytes": lambda text: len(text.encode()),
}


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    before=st.lists(st.sampled_from(["🙂", "e\u0301", "é", "x", " ", "\n"])).map("".join),
    unit=st.sampled_from(list(COUNTS)),
    stated=st.booleans(),
)
def test_any_unit_is_found_by_the_stated_text_or_named(convert, before, unit, stated):
    name, count = "Lie\u0300ge", COUNTS[unit]
    span = {"start": count(before) + 1, "end": count(f"{before} {name}"), "label": "GPE"}
    record = {
        "text": f"{before} {name} won",
        "spans": [span | ({"text": "Liège"} if stated else {})],
    }
    [doc], _ = convert([record], *([] if stated else ["--offsets", unit]))
    assert found(doc, "mg") == [(name, "GPE")]


@pytest.mark.parametrize("stated", [{}, {"text": "Ghent"}])
@pytest.mark.parametrize("key, start", [("start", 8), ("start_offset", 9)])
def test_accents_that_were_decomposed_after_the_count(convert, key, start, stated):
    span = {key: start, "end": start + 5, "label": "GPE", **stated}
    text = unicodedata.normalize("NFD", "🙂 Liège Ghent")
    [doc], printed = convert([{"text": text, "entities": [span]}])
    assert found(doc, "mg") == [("Ghent", "GPE")]
    assert "and composed accents" in printed


def test_a_unit_that_would_fit_better_is_pointed_out(convert):
    error = convert([{"text": "🙂 in Ghent now", "label": [[5, 10, "GPE"]]}], fails=True)
    assert "would not if offsets counted code points" in error


def test_ends_that_look_inclusive(convert):
    records = [{"text": "Ghent won", "spans": [[0, 4, "GPE"]]}] * 3
    assert "--ends inclusive" in convert(records, fails=True)
    assert found(convert(records, "--ends", "inclusive")[0][0], "mg") == [("Ghent", "GPE")]
    stated = {"start": 0, "end": 4, "label": "GPE", "text": "Ghent"}
    assert "--ends inclusive" in convert([{"text": "Ghent", "spans": [stated]}], fails=True)


RECORD = {"text": "Londoners like Ghent", "spans": [[0, 6, "GPE"], [15, 20, "GPE"]]}


@pytest.mark.parametrize(
    "policy, first, unknown, case",
    [
        ("split", ["London"], [], "'London' (GPE) repaired: a token split"),
        ("expand", ["Londoners"], [], "'Londoners' (GPE) repaired: expanded"),
        ("skip", [], ["Londoners"], "'London' (GPE) skipped: an edge inside"),
    ],
)
def test_an_edge_inside_a_token(convert, policy, first, unknown, case):
    [doc], printed = convert([RECORD], "--misaligned", policy, "--report")
    assert [span.text for span in doc.spans["mg"]] == [*first, "Ghent"]
    assert [span.text for span in doc.spans.get("mg_unknown", ())] == unknown
    assert f"in.txt, line 1, span 1: {case}" in printed


def test_strict_fails_on_a_loss_and_on_nothing_else(convert):
    assert "'London'" in convert([RECORD], "--misaligned", "skip", "--strict", fails=True)
    twice = RECORD | {"spans": [*RECORD["spans"] * 2, [10, 14, "X"]]}
    assert (
        "5 read, 2 kept, 1 repaired, 3 skipped"
        in convert([twice], "--strict", "--drop", "X")[1]
    )


def test_invalid_spans_can_be_skipped(convert):
    record = RECORD | {"spans": [[15, 20, "GPE"], [15, 99, "GPE"]]}
    assert "--skip-invalid" in convert([record], fails=True)
    assert "1 skipped: no stretch of the text" in convert([record], "--skip-invalid")[1]


def test_one_mention_is_enough_to_notice_chinese(convert):
    assert "--lang" in convert(
        [{"text": "我住在北京", "spans": [[3, 5, "GPE"]]}], fails=True
    )
