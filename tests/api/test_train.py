"""`train`, and the runs that go on after a kill."""

import json
import os
from pathlib import Path

import pytest
import spacy
from helpers import NESTED, TEXT, found, load, write
from spacy.cli.train import train as spacy_train

from spacy_mdrnn import InputError, api
from spacy_mdrnn.files.jobs import Job
from spacy_mdrnn.training.run import Run


@pytest.fixture
def export(records):
    """Twenty-five different documents."""
    copies = [
        record | {"id": f"{n}-{record['id']}", "text": record["text"] + " So" * n}
        for n in range(5)
        for record in records
    ]
    return (
        write(Path(), {"export.jsonl": "\n".join(map(json.dumps, copies))}) / "export.jsonl"
    )


def test_one_command_from_an_export_to_a_model(cli, export, base, monkeypatch):
    monkeypatch.setattr("spacy_mdrnn.progress._FIRST_SECONDS", 0)
    printed = cli("train", export, "out", "--base", base, "--steps", 200)
    assert "Component (--component): span_proposer" in printed
    assert "whose licence is CC0" in printed and " left\n" in printed
    nlp = spacy.load("out/model-best")
    assert found(nlp(TEXT), "mg") == NESTED
    train, dev = ({d.text for d in load(f"out/corpus/{s}.spacy")} for s in ("train", "dev"))
    assert dev and len(train | dev) == len(train) + len(dev) == 25
    assert json.loads(Path("out/metrics.json").read_text())["input"] == "raw"
    assert Path("out/report.html").is_file() and not Path("out/.checkpoint").exists()

    spacy_train("out/config.cfg", "again", overrides={"training.max_steps": 1})
    pipe = spacy.load("again/model-best").get_pipe("span_proposer")
    assert pipe.threshold == pytest.approx(nlp.get_pipe("span_proposer").threshold)
    assert f"Threshold (--threshold): {pipe.threshold:.2f}" in printed


def test_one_flat_document_is_cut_for_a_dev_set(base):
    rows = "".join(f"Ghent B-GPE\nwon O\n{n} O\n. O\n\n" for n in range(30))
    result = api.train(
        write(Path(), {"a.conll": rows}) / "a.conll", "out", base=base, steps=4
    )
    assert result.component == "mention_detector"
    sizes = [
        sum(len(d.ents) for d in load(f"out/corpus/{s}.spacy")) for s in ("train", "dev")
    ]
    assert sizes == [27, 3]


def test_a_threshold_of_zero_holds_for_a_detector_with_a_proposer(export, base):
    options = {"component": "mention_detector", "steps": 4, "threshold": 0}
    assert (
        api.train(export, "out", base=base, **options).load().pipeline[0][1].threshold == 0
    )


def test_a_batch_grows_where_mentions_are_rare(base, tmp_path):
    spans = [{"start": 0, "end": 3, "label": "PER"}]
    records = [{"text": f"Ann {n}" + " walked" * 28, "spans": spans} for n in range(20)]
    api.train(records, tmp_path, base=base, steps=4)
    config = spacy.util.load_config(tmp_path / "config.cfg")
    assert config["training"]["batcher"]["min_words"] == 8 * 30


@pytest.mark.parametrize(
    ("component", "has_base", "copies"),
    [("mention_detector", True, 7), ("mention_detector", False, 0), ("auto", True, 0)],
)
def test_a_small_flat_corpus_gets_swapped_copies(export, base, component, has_base, copies):
    api.train(
        export, "out", base=base if has_base else "none", component=component, steps=1
    )
    config = spacy.util.load_config("out/config.cfg")
    assert config["corpora"]["train"]["swapped_copies"] == copies


def test_a_folder_of_splits_keeps_its_test_set_out(export, base):
    api.convert(export, "data", split="50,25,25")
    result = api.train("data", "out", base=base, steps=4, threshold=0.45)
    assert result.load().pipeline[0][1].threshold == pytest.approx(0.45)
    for split in ("train", "dev"):
        ours, given = (
            [d.text for d in load(f"{f}/{split}.spacy")] for f in ("out/corpus", "data")
        )
        assert ours == given


@pytest.mark.parametrize("command", ["train", "extend", "distill"])
def test_a_killed_run_goes_on(cli, export, base, corpus, monkeypatch, command):
    arguments = {
        "train": [export, "out", "--base", base],
        "extend": [base, corpus, corpus, "out"],
        "distill": [base, export, "out", "--base", base],
    }[command]
    save, saved = Run._save, []

    def save_and_stop(run, nlp, settings, checkpoints, state, info):
        save(run, nlp, settings, checkpoints, state, info)
        saved.append((info["step"], max(settings["optimizer"].nr_update.values())))
        if len(saved) == 2:
            raise OSError("killed")

    monkeypatch.setattr(Run, "_save", save_and_stop)
    cli(command, *arguments, "--steps", 8, fails=True)
    assert not list(Path().glob("out/model-*t"))
    assert "from the checkpoint at step 4" in cli(command, *arguments, "--steps", 8)
    # The optimiser has counted on from where it was.
    assert saved == [(2, 3), (4, 5), (6, 8), (8, 10)]
    [best] = Path("out").rglob("model-best")
    assert spacy.load(best).pipe_names == ["span_proposer"]


def test_a_finished_training_is_neither_lost_nor_mistaken_for_another(
    export, records, base, monkeypatch
):
    with monkeypatch.context() as patched, pytest.raises(OSError):
        patched.setattr(Job, "publish", lambda _: os.stat("absent"))
        api.train(export, "out", dev=records, base=base, steps=4)
    assert os.listdir("out") == [".checkpoint"]
    with pytest.raises(InputError, match="another corpus.*--restart"):
        api.train(records, "out", dev=records, base=base, steps=4)
    monkeypatch.delattr(Run, "_learn")
    assert api.train(export, "out", dev=records, base=base, steps=4).load().pipe_names


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"component": "ner"}, "--component must be"),
        ({"base": "absent"}, "no folder and no installed pipeline"),
        ({"swapped_copies": 2}, "do not suit span_proposer"),
        ({"dev_share": 1.5}, "between 0 and 1"),
        ({"dev": [{"text": "Rain.", "spans": []}]}, "no mention to learn from"),
    ],
)
def test_bad_choices(records, options, message):
    with pytest.raises(InputError, match=message):
        api.train(records, "out", **options)
    assert not Path("out").exists()
