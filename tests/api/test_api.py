"""The functions behind the commands, on what a notebook has in memory."""

import inspect
import json
import re
from pathlib import Path

import pytest
import spacy
import typer
from helpers import NESTED, TEXT, examples, found, pairs

from spacy_mdrnn import InputError, api
from spacy_mdrnn.cli import app


def test_each_function_is_a_command_with_its_options_and_whole_sentences():
    commands = typer.main.get_command(app).commands
    functions = {name for name in api.__all__ if name.islower()}
    assert {name.replace("-", "_") for name in commands} == functions
    for name, command in commands.items():
        parameters = inspect.signature(getattr(api, name.replace("-", "_"))).parameters
        assert [option.name for option in command.params] == list(parameters)
        for help in (command.help, *(option.help for option in command.params)):
            assert re.fullmatch(r"[A-Z]\S* .+\.", help), (name, help)


def test_convert_gives_docs_for_records(records):
    result = api.convert(records, rename="GPE=LOC")
    assert pairs(result.docs[0].spans["mg"])[1] == ("Ghent", "LOC")
    assert (result.documents, result.labels["LOC"]) == (5, 4)
    assert api.convert(result.docs, "out.spacy").path == Path("out.spacy")
    assert api.inspect("out.spacy").labels == {"out.spacy": result.labels}
    assert api.inspect({"train": result.docs, "dev": records}).component == "span_proposer"


def test_errors_are_rows(models, records):
    nlp = spacy.load(models["span_proposer"])
    records[0]["spans"] = [
        {"start": 0, "end": 18, "label": "PER"},
        {"start": 13, "end": 18, "label": "ORG"},
    ]
    result = api.evaluate(nlp, records, errors="errors.jsonl")
    assert result.recall == pytest.approx(11 / 12) and result.precision == pytest.approx(
        11 / 13
    )
    label, spurious = result.errors
    assert label[:7] == ("doc0", "spans_mg", "label", 13, 18, "Ghent", "ORG")
    assert label.predicted_label == "GPE" and label.score > 0.5
    assert (spurious.error, spurious.gold_text, spurious.predicted_start) == (
        "spurious",
        None,
        23,
    )
    lines = Path("errors.jsonl").read_text().splitlines()
    assert list(map(json.loads, lines)) == [row._asdict() for row in result.errors]


def test_a_loaded_pipeline_is_left_as_it_was(models):
    nlp = spacy.load(models["span_proposer"])
    before = nlp.to_bytes(exclude=["vocab", "tokenizer"])
    assert api.evaluate(nlp, examples(nlp), sweep=True).f1 == 1
    assert api.compare(nlp, models["span_proposer"], examples(nlp)).difference == 0
    assert nlp.to_bytes(exclude=["vocab", "tokenizer"]) == before


def test_predict_in_memory(models):
    nlp = spacy.load(models["span_proposer"])
    result = api.predict(
        nlp, [TEXT, {"id": "b", "text": TEXT}, nlp.make_doc(TEXT), {"x": 1}]
    )
    assert [(s["text"], s["label"]) for s in result.spans] == NESTED * 3
    assert [s["id"] for s in result.spans[2:4]] == [None, "b"]
    assert len(result.rejects) == 1 and "Rejected 1" in str(result)


def test_results_render_a_users_text_as_text(models, records):
    records[0]["spans"][0]["label"] = "<script>"
    result = api.evaluate(models["span_proposer"], records)
    assert "<table>" in result._repr_html_() and "<script>" not in result._repr_html_()
    assert "<script>" in repr(result) == str(result)


def test_extend_a_loaded_pipeline(models, records):
    nlp = spacy.load(models["span_proposer"])
    assert (
        found(api.extend(nlp, records, records, "out", steps=4).load()(TEXT), "mg")
        == NESTED
    )


def test_distill_without_gold(base):
    teacher = spacy.blank("en")
    teacher.add_pipe("entity_ruler").add_patterns([{"label": "TOWN", "pattern": "Ghent"}])
    texts = [f"We left Ghent at {hour}." for hour in range(24)]
    student = api.distill(
        teacher, texts, "out", config="mention_detector", base=base, steps=200
    )
    assert pairs(student.load()("We left Ghent at noon.").ents) == [("Ghent", "TOWN")]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: api.convert([]), "empty"),
        (lambda: api.convert([3]), "Item 1 is of the type int"),
        (lambda: api.convert([{"text": "a"}], offsets="words"), "one of code-points"),
        (lambda: api.predict("model", ["a"], n_process=0), "--n-process must be 1 or more"),
        (lambda: api.distill("model", ["a"]), "OUTPUT alone"),
        (lambda: api.init("absent"), "No config"),
    ],
)
def test_a_fault_is_raised(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_predict_in_memory_writes_no_file(models, monkeypatch):
    nlp, texts = spacy.load(models["span_proposer"]), [TEXT, {"id": 7}, "Rain fell."]
    api.predict(nlp, texts, "out.jsonl")
    monkeypatch.setattr("tempfile.TemporaryDirectory", None)
    result = api.predict(nlp, texts)
    assert result.records == list(
        map(json.loads, Path("out.jsonl").read_text().splitlines())
    )
    assert result.spans and len(result.rejects) == 1
