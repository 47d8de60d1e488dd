"""What `predict` writes, and the way back through `convert`."""

import csv
import json
from pathlib import Path

import pytest
import spacy
from helpers import NESTED, TEXT, found, load, write
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from spacy.language import Language
from spacy.tokens import Span

SPANS = {}


@Language.factory("told", assigns=["doc.spans"], default_config={"spans_key": "mg"})
def make_told(nlp, name, spans_key):
    """Predicts what a test has put in SPANS."""

    def told(doc):
        doc.spans[spans_key] = [Span(doc, *span) for span in SPANS[doc.text]]
        return doc

    return told


@pytest.fixture
def told(cli, monkeypatch):
    nlp = spacy.blank("xx")
    nlp.add_pipe("told")
    spacy.blank("xx").to_disk("told")
    monkeypatch.setattr(spacy, "load", lambda name: nlp)
    return nlp


def accept(path):
    tasks = json.loads(Path(path).read_text("utf-8"))
    tasks = [{"data": task["data"], "annotations": task["predictions"]} for task in tasks]
    Path(path).write_text(json.dumps(tasks))


WORDS = [
    "Ghent",
    "🙂",
    "👩‍🔬",
    "e\u0301",
    "北京",
    "\\n",
    "=1",
    " ",
    "\n",
    "\r\n",
    "\t",
    "\u2028",
    "\ufeff",
]


@pytest.mark.parametrize("format", ["jsonl", "spacy", "brat", "label-studio"])
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_out_and_back(cli, told, tmp_path_factory, format, data):
    words = st.lists(st.sampled_from(WORDS), min_size=1, max_size=8).map(" ".join)
    if format == "brat":  # At the start of a file, the mark is no part of the text.
        words = words.filter(lambda text: not text.startswith("\ufeff"))
    texts = data.draw(st.lists(words, min_size=1, max_size=3, unique=True))
    for text in texts:
        solid = [
            token.i for token in told.make_doc(text) if token.text.strip().strip("\ufeff")
        ]
        extents = [(start, end + 1) for start in solid for end in solid if start <= end]
        spans = [(*extent, label) for extent in extents for label in ("A", "É-1")]
        SPANS[text] = (
            data.draw(st.sets(st.sampled_from(spans), max_size=6)) if spans else ()
        )
    Path("in.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    output = tmp_path_factory.mktemp("back") / "out"
    cli("predict", "told", "in.jsonl", output, "--format", format)
    if format == "label-studio":
        accept(output)
    cli("convert", output, "back.spacy", "--lang", "xx", "--allow-empty", "--strict")

    def content(docs):
        return [
            (
                doc.text,
                sorted((s.start_char, s.end_char, s.label_) for s in doc.spans["mg"]),
            )
            for doc in docs
        ]

    assert content(load("back.spacy")) == content(told.pipe(texts))


def test_brat_counts_one_byte_order_mark(cli, told):
    SPANS[text := "\ufeffMira met Tom"] = [(2, 3, "A")]
    Path("in.jsonl").write_text(json.dumps({"id": "a", "text": text}))
    cli("predict", "told", "in.jsonl", "out", "--format", "brat")
    assert Path("out/a.txt").read_text("utf-8") == text
    assert Path("out/a.ann").read_text() == "T1\tA 10 13\tTom\n"
    cli("convert", "out", "back.spacy")
    [doc] = load("back.spacy")
    assert [span.text for span in doc.spans["mg"]] == ["Tom"]


def test_csv_has_a_row_for_each_mention_and_no_formula(cli, told):
    SPANS["=A1 é"] = [
        (0, 1, "@X"),
        (len(told.make_doc("=A1")), len(told.make_doc("=A1 é")), "Y"),
    ]
    Path("in.jsonl").write_text(json.dumps({"id": "+7", "text": "=A1 é"}))
    cli("predict", "told", "in.jsonl", "out.csv")
    first, second = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    assert (first["id"], first["text"][:2], first["label"]) == ("'+7", "'=", "'@X")
    assert (second["start"], second["end"], second["text"]) == ("4", "5", "é")


def test_label_studio_tasks_keep_their_data_and_get_their_lowest_score(cli, models):
    Path("in.json").write_text(json.dumps([{"id": 4, "data": {"text": TEXT, "page": 9}}]))
    cli(
        "predict",
        models["span_proposer"],
        "in.json",
        "out.json",
        "--format",
        "label-studio",
    )
    [task] = json.loads(Path("out.json").read_text())
    [prediction] = task["predictions"]
    assert task["data"] == {"id": "4", "text": TEXT, "page": 9}
    assert [
        (r["value"]["text"], *r["value"]["labels"]) for r in prediction["result"]
    ] == NESTED
    assert prediction["score"] == min(result["score"] for result in prediction["result"])


def test_brat_names_stay_in_the_folder_and_apart(cli, models):
    ids = ["../a", "A", "a", None]
    Path("in.jsonl").write_text(
        "\n".join(json.dumps({"id": id, "text": TEXT}) for id in ids)
    )
    command = "predict", models["span_proposer"], "in.jsonl", "out", "--format", "brat"
    cli(*command)
    assert len({path.name.lower() for path in Path("out").glob("*.ann")}) == 4
    assert "may hold corrections" in cli(*command, fails=True)
    assert "Wrote 4 records" in cli(
        "predict", models["span_proposer"], "out", "again.jsonl"
    )


def test_a_flat_pipelines_docs_are_a_corpus_too(cli, models):
    write(Path(), {"a.txt": TEXT})
    cli("predict", models["mention_detector"], "a.txt", "out.spacy")
    [doc] = load("out.spacy")
    assert found(doc, "mg") == [NESTED[0], NESTED[2]]
    assert doc.spans["mg"].attrs["id"] == "a.txt"
