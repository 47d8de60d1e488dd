import json
from pathlib import Path

import pytest
import spacy
from helpers import EXPECTED, FLAT, NESTED, ROOT, TEXT, gold_doc
from spacy.tokens import Doc, DocBin


def records(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").split("\n")[:-1]]


def labelled(spans):
    return [(span["text"], span["label"]) for span in spans]


@pytest.mark.parametrize(
    "command",
    [
        "init",
        "convert",
        "inspect",
        "evaluate",
        "compare",
        "cross-domain",
        "predict",
        "extend",
    ],
)
def test_help(cli, command):
    assert command in cli("--help")
    assert f"Usage: spacy-mdrnn {command}" in cli(command, "--help")


def test_init_writes_each_config_and_overwrites_none(cli):
    for path in (ROOT / "spacy_mdrnn/configs").glob("*.cfg"):
        cli("init", path.stem)
        assert Path(path.name).read_bytes() == path.read_bytes()
    assert "--force" in cli("init", "span_proposer", fails=True)
    assert "Wrote span_proposer.cfg" in cli("init", "span_proposer.cfg", "--force")
    assert "Choose from: basic, bidirect, combined" in cli("init", "typo", fails=True)


def test_evaluate(cli, models, corpus):
    printed = cli("evaluate", models["span_proposer"], corpus, "--output", "scores.json")
    report = json.loads(Path("scores.json").read_text())
    scores = report["scores"]["spans_mg"]
    assert (report["format_version"], scores["f"], scores["gold"]) == (1, 1, 13)
    assert scores["labels"]["GPE"] == {
        "p": 1,
        "r": 1,
        "f": 1,
        "gold": 4,
        "predicted": 4,
        "correct": 4,
        "interval": [1, 1],
    }
    assert "GPE 100.00 100.00 100.00 4 4" in " ".join(printed.split())


def test_evaluate_says_whose_tokens_it_used(cli, models):
    Path("in.conll").write_text(
        "The B-PER\nmayor I-PER\n\nof O\nGhent B-GPE\nmet O\nher. O\n"
    )
    for options, words in [
        ([], "the corpus's tokens and sentences"),
        (["--raw"], "raw text"),
    ]:
        assert words in cli(
            "evaluate",
            models["mention_detector"],
            "in.conll",
            *options,
            "--output",
            "s.json",
        )
    # From raw text, it finds two mentions that the corpus's tokens and sentences rule out.
    scores = json.loads(Path("s.json").read_text())["scores"]["ents"]
    assert (scores["predicted"], scores["correct"]) == (2, 0)


def test_gold_is_stripped_first(cli, corpus):
    """A component that finds nothing, and would leave entities that it was given."""
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "X", "pattern": "absent"}])
    nlp.to_disk("ruler")
    cli("evaluate", "ruler", corpus, "--output", "scores.json")
    assert json.loads(Path("scores.json").read_text())["scores"]["ents"]["predicted"] == 0
    cli("predict", "ruler", corpus, "out.jsonl")
    assert [record["spans"] for record in records("out.jsonl")] == [[]] * 5


def test_evaluate_needs_gold_and_a_model(cli, models, corpus):
    nlp = spacy.blank("en")
    doc = gold_doc(nlp, "[A x]", key="sc")
    doc.spans["other"] = doc.spans["sc"]
    DocBin(docs=[doc, Doc(nlp.vocab)]).to_disk("sc.spacy")
    error = cli("evaluate", models["span_proposer"], "sc.spacy", fails=True)
    assert "sc.spacy: no gold in doc.spans['mg']" in error
    assert "Can't find model 'absent'" in cli("evaluate", "absent", corpus, fails=True)
    Path("bad.spacy").write_text("text")
    assert "not a .spacy file" in cli(
        "evaluate", models["span_proposer"], "bad.spacy", fails=True
    )


def test_predict_keeps_fields_and_order_and_its_output_converts(
    cli, convert, models, factory
):
    given = [
        {"id": 1, "text": TEXT, "meta": {"é": [1]}, "spans": "gold"},
        {"text": ""},
        {"text": "\ud83d"},
    ]
    Path("in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in given))
    cli("predict", models[factory], "in.jsonl", "out.jsonl")
    first, *others = records("out.jsonl")
    assert {**first, "spans": "gold"} == given[0]
    assert [record["text"] for record in others] == ["", "\ud83d"]
    assert labelled(first["spans"]) == EXPECTED[factory]
    for span in first["spans"]:
        assert list(span) == ["start", "end", "text", "label", "score"]
        assert TEXT[span["start"] : span["end"]] == span["text"]
        assert 0.5 < span["score"] <= 1
    docs, _ = convert(Path("out.jsonl"))
    assert len(docs[0].spans["mg"]) == len(EXPECTED[factory])


def test_predict_over_a_folder_of_texts_with_both_components(cli, models):
    nlp = spacy.load(models["span_proposer"])
    nlp.add_pipe("mention_detector", source=spacy.load(models["mention_detector"]))
    nlp.to_disk("both")
    Path("books").mkdir()
    Path("books/a.txt").write_bytes(f"\r\n{TEXT}\r\n".encode())
    for _ in range(2):  # the second run must not read the first's output
        cli("predict", "both", "books", "books/out.jsonl")
    [record] = records("books/out.jsonl")
    assert (record["id"], record["spans"][0]["start"]) == ("a.txt", 2)
    assert (labelled(record["spans"]), labelled(record["ents"])) == (NESTED, FLAT)
