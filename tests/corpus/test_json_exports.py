"""The JSON of annotation tools, of datasets and of spaCy."""

import json

import pytest
import spacy
from helpers import found, gold_doc
from spacy.tokens import DocBin

TEXT = "🙂 The mayor of Liège left."
WORDS = ["🙂", "The", "mayor", "of", "Liège", "left", "."]
MENTIONS = [("The mayor of Liège", "PER"), ("Liège", "GPE")]
CHARACTERS = [[2, 20, "PER"], [15, 20, "GPE"]]
UTF16 = [[3, 21, "PER"], [16, 21, "GPE"]]
INCLUSIVE = [[1, 4, "PER"], [4, 4, "GPE"]]
EXCLUSIVE = [[1, 5, "PER"], [4, 5, "GPE"]]


def objects(spans, keys="start end label"):
    return [dict(zip(keys.split(), span, strict=True)) for span in spans]


def values(spans, mentions=MENTIONS):
    return [
        {"start": start, "end": end, "text": text, "labels": [label]}
        for (start, end, label), (text, _) in zip(spans, mentions, strict=False)
    ]


def annotation(spans, **fields):
    return {"result": [{"type": "labels", "value": v} for v in values(spans)], **fields}


RECORDS = [
    ("jsonl", {"Text": TEXT, "Entities": objects(CHARACTERS, "start end type")}),
    ("jsonl", {"text": TEXT, "tokens": WORDS, "entities": objects(CHARACTERS)}),
    ("label-studio", {"data": {"text": TEXT}, "annotations": [annotation(CHARACTERS)]}),
    ("label-studio", {"data": {"body": TEXT, "n": 1}, "completions": [annotation(UTF16)]}),
    ("label-studio", {"id": 1, "text": TEXT, "ner": values(CHARACTERS)}),
    ("doccano", {"data": TEXT, "label": UTF16}),
    ("doccano", {"text": TEXT, "labels": UTF16, "cats": ["news"]}),
    (
        "doccano",
        {
            "text": TEXT,
            "label": ["a"],
            "entities": objects(UTF16, "start_offset end_offset label"),
        },
    ),
    ("prodigy", {"text": TEXT, "spans": objects(CHARACTERS), "answer": "accept"}),
    ("dygie", {"sentences": [WORDS[:1], WORDS[1:]], "ner": [[], INCLUSIVE]}),
    ("gliner", {"tokenized_text": WORDS, "ner": INCLUSIVE}),
    (
        "token-spans",
        {
            "ltokens": ["x"],
            "tokens": WORDS,
            "entities": objects(EXCLUSIVE, "start end type"),
        },
    ),
    (
        "token-spans",
        {"tokens": WORDS, "entity_mentions": objects(EXCLUSIVE, "start end entity_type")},
    ),
    (
        "huggingface",
        {
            "words": WORDS,
            "pos_tags": [1] * 7,
            "ner_tags": ["O", "B-PER", "I-PER", "I-PER", "I-PER", "O", "O"],
            "nested_ner_tags": ["O", "O", "O", "O", "B-GPE", "O", "O"],
        },
    ),
    ("spacy-json", [TEXT, {"entities": CHARACTERS}]),
    (
        "spacy-json",
        {"classes": [], "annotations": [None, [TEXT, {"entities": CHARACTERS}]]},
    ),
    (
        "spacy-json",
        {
            "text": TEXT,
            "ents": objects(CHARACTERS[:1]),
            "spans": {"sc": objects(CHARACTERS)},
        },
    ),
]
SAVED = {
    "lines": lambda record: f"\ufeff{json.dumps(record)}\r\n\r\n" * 2,
    "array": lambda record: json.dumps([record] * 2, indent=2, ensure_ascii=False),
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("format, record", RECORDS)
def test_each_shape(convert, format, record, saved):
    docs, printed = convert(SAVED[saved](record), "--strict")
    assert f"Format: {format} " in printed
    assert {tuple(found(doc, "mg")) for doc in docs} == {tuple(MENTIONS)}


def mutations(value):
    """The value with each of its parts in turn of another type."""
    yield from (None, -7, "x", [[]], {"a": 1})
    keys = (
        value
        if isinstance(value, dict)
        else range(len(value))
        if isinstance(value, list)
        else ()
    )
    for key in list(keys)[:4]:
        for changed in mutations(value[key]):
            copy = value.copy()
            copy[key] = changed
            yield copy


@pytest.mark.parametrize("format, record", RECORDS)
def test_a_damaged_record_gives_a_message_and_never_a_crash(tmp_path, format, record):
    from spacy_mdrnn.corpus.loader import GoldLoader

    nlp, path = spacy.blank("xx"), tmp_path / "in.json"
    for damaged in mutations(record):
        path.write_text(json.dumps([record, damaged]))
        try:
            assert list(GoldLoader(data=path, make_nlp=lambda: nlp).docs())
        except ValueError as error:
            assert str(error).startswith(str(path)), damaged


def test_label_studio_joins_its_annotations(convert):
    both, outer = annotation(CHARACTERS), annotation(CHARACTERS[:1])
    tasks = [
        [
            both | {"updated_at": "2024-02", "completed_by": 1},
            outer | {"updated_at": "2024-01", "completed_by": 1},
        ],
        [outer | {"ground_truth": True}, both],
        [both, outer | {"was_cancelled": True}],
        [both | {"completed_by": 1}, outer | {"completed_by": 2}],
        [annotation([])],
        [],
    ]
    records = [
        {"data": {"text": TEXT}, "annotations": a, "predictions": [both]} for a in tasks
    ]
    docs, printed = convert(records)
    assert [found(doc, "mg") for doc in docs[:5]] == [*[MENTIONS, MENTIONS[:1]] * 2, []]
    assert not docs[5].spans
    assert [len(doc.spans.get("mg_unknown", ())) for doc in docs[:4]] == [0, 0, 0, 1]
    assert (
        "1 skipped: overruled" in printed
        and "1 skipped: the annotators disagree" in printed
    )


def test_label_studio_min_has_a_record_for_each_annotation(convert):
    records = [
        {"id": 1, "text": TEXT, "annotation_id": 1, "label": values(CHARACTERS[:1])},
        {"id": 1, "text": TEXT, "annotation_id": 2, "label": values(CHARACTERS)},
        {"id": 2, "text": "Rain.", "annotation_id": 3},
        {"id": 3, "text": "Ghent."},
    ]
    docs, _ = convert(records)
    mentions = [found(doc, "mg") if doc.spans else None for doc in docs]
    assert mentions == [MENTIONS[:1], [], None]


def test_label_studio_html_is_refused(convert):
    value = {"start": "/p[1]", "startOffset": 0, "hypertextlabels": ["PER"]}
    task = {"data": {"html": "<p>She</p>"}, "annotations": [{"result": [{"value": value}]}]}
    assert "HTML" in convert([task], fails=True)


def test_prodigy_keeps_its_tokens_and_only_what_was_accepted(convert):
    tokens = objects([["New York", 0, 8], ["rains", 10, 15]], "text start end")
    span = {"token_start": 0, "token_end": 0, "label": "GPE"}
    record = {"text": "New York  rains\n", "tokens": tokens, "spans": [span]}
    docs, printed = convert(
        [
            record | {"answer": "accept"},
            record | {"answer": "reject"},
            {"text": "Rain", "answer": "accept"},
            record | {"answer": "accept", "_view_id": "ner"},
        ]
    )
    assert [token.text for token in docs[0]] == ["New York", " ", "rains", "\n"]
    assert [found(doc, "mg") for doc in docs] == [
        [("New York", "GPE")],
        [],
        [("New York", "GPE")],
    ]
    assert [doc[-1].ent_iob_ for doc in docs] == ["O", "O", ""]
    assert "1 records were rejected" in printed


def test_numbered_labels_are_asked_for(convert):
    tagged = [{"tokens": ["Ghent", "", "rains"], "ner_tags": [1, 0, 0]}]
    doccano = [
        {"text": "Ghent", "annotations": [{"start_offset": 0, "end_offset": 5, "label": 7}]}
    ]
    for records, names in [(tagged, "O,B-GPE"), (doccano, "7=GPE")]:
        assert "--label-names" in convert(records, fails=True)
        assert found(convert(records, "--label-names", names)[0][0], "mg") == [
            ("Ghent", "GPE")
        ]


@pytest.mark.parametrize(
    "record, message",
    [
        ({"tokens": ["It", "rains"], "pos_tags": ["PRP", "VBZ"]}, "keys tokens, pos_tags"),
        ({"tokens": ["It", "rains"], "tags": ["PRP", "VBZ"]}, "parts of speech"),
        ({"tokens": ["It", "rains"], "tags": ["O"]}, "2 tokens but 1 tags"),
        ({"tokens": ["It"], "entities": objects([[0, 0, "X"]])}, "--ends inclusive"),
        ({"tokenized_text": ["It"], "ner": [[0, 1, "X"]]}, "--ends exclusive"),
        (
            {"sentences": [["a"], ["b"]], "ner": [[], [[0, 0, "X"]]]},
            "over the whole document",
        ),
        ({"text": "a", "spans": {"sc": [], "coref": []}}, "--spans-key: sc, coref"),
    ],
)
def test_what_is_ambiguous_is_refused(convert, record, message):
    assert message in convert([record], fails=True)


def test_other_keys(convert):
    record = {"body": TEXT, "gold": objects(CHARACTERS)}
    [doc], _ = convert([record], "--text-key", "body", "--spans-key", "gold")
    assert found(doc, "mg") == MENTIONS


def test_spacy_pairs_tell_negative_from_unannotated(convert):
    docs, _ = convert(
        [[TEXT, {"entities": CHARACTERS}], ["a", {"entities": []}], ["b", {}]]
    )
    assert ["mg" in doc.spans for doc in docs] == [True, True, False]


def test_a_spacy_file_and_doc_to_json(convert, tmp_path):
    doc = gold_doc(spacy.blank("en"), "🙂 [PER The mayor of [GPE Liège]] left.", key="sc")
    DocBin(docs=[doc]).to_disk(tmp_path / "in.spacy")
    for content in (tmp_path / "in.spacy", [doc.to_json()]):
        [converted], printed = convert(content)
        assert found(converted, "mg") == MENTIONS
        assert "2 read, 2 kept" in printed
