"""spaCy's commands and `TrainablePipe`'s methods, on pipelines from the shipped configs."""

import json
import sys

import pytest
import spacy
from helpers import (
    KEYS,
    MARKED,
    ROOT,
    TEXT,
    examples,
    found,
    gold_doc,
    load,
    small,
)
from spacy.cli import setup_cli
from spacy.cli.train import train
from spacy.tokens import DocBin
from thinc.api import Adam

STEPS = 150


@pytest.fixture(scope="module", params=KEYS)
def run(request, tmp_path_factory):
    """The factory's name, and a folder with its data and its `model-last`."""
    factory, folder = request.param, tmp_path_factory.mktemp("run")
    docs = [gold_doc(spacy.blank("en"), text) for text in MARKED]
    DocBin(docs=docs).to_disk(folder / "data.spacy")
    overrides = {f"paths.{split}": str(folder / "data.spacy") for split in ("train", "dev")}
    overrides |= {"training.max_steps": STEPS, "training.eval_frequency": STEPS}
    overrides |= {
        f"components.{factory}.model.{stage}.{name}": value
        for stage, settings in small()["model"].items()
        for name, value in settings.items()
    }
    train(ROOT / f"spacy_mdrnn/configs/{factory}.cfg", folder, overrides=overrides)
    return factory, folder


@pytest.fixture
def command(run, monkeypatch, capsys):
    monkeypatch.chdir(run[1])

    def call(line):
        monkeypatch.setattr(sys, "argv", ["spacy", *line.split()])
        with pytest.raises(SystemExit) as stop:
            setup_cli()
        printed = capsys.readouterr().out
        assert not stop.value.code, printed
        return printed

    return call


@pytest.mark.parametrize(
    "line, printed",
    [
        ("debug config model-last/config.cfg", "Config is valid"),
        ("debug model model-last/config.cfg {}", "Successfully ended analysis"),
        ("init fill-config model-last/config.cfg -", "[components."),
        ("init labels model-last/config.cfg labels", "Saving label data"),
        ("benchmark accuracy model-last data.spacy --spans-key mg", "SPEED"),
        ("benchmark speed model-last data.spacy --batches 30 -w 1", "words/s"),
        ("info model-last", "pipeline"),
    ],
)
def test_commands(run, command, line, printed):
    assert printed in command(line.format(run[0]))


def test_debug_data(run, command):
    docs = [gold_doc(spacy.blank("en"), text) for text in MARKED]
    DocBin(docs=docs * 24).to_disk(run[1] / "more.spacy")
    printed = command("debug data model-last/config.cfg --paths.train more.spacy")
    assert "120 training docs" in printed


def test_apply_and_find_threshold(run, command):
    factory, folder = run
    (folder / "in.jsonl").write_text(json.dumps({"text": TEXT}))
    command("apply model-last in.jsonl out.spacy")
    assert ("her", "PER") in found(load(folder / "out.spacy")[0], KEYS[factory])
    score = "ents_f" if factory == "mention_detector" else "spans_mg_f"
    line = f"find-threshold model-last data.spacy {factory} threshold {score} -n 2"
    assert "Best threshold" in command(line)


def test_training_goes_on_in_python(run):
    factory, folder = run
    nlp = spacy.load(folder / "model-last")
    data = examples(nlp, [*MARKED, "[PER She] boarded [VEH the Mayflower]."])
    for _ in range(120):
        nlp.update(data)
    assert ("the Mayflower", "VEH") in found(nlp(data[-1].text), KEYS[factory])
    nlp.initialize(lambda: examples(nlp))
    assert nlp.evaluate(examples(nlp))["token_acc"] == 1


def test_the_schedule_follows_max_steps(run, tmp_path):
    nlp = spacy.load(run[1] / "model-last")
    nlp.resume_training()
    nlp.to_disk(tmp_path)
    config = spacy.util.load_config(
        tmp_path / "config.cfg", {"training.max_steps": 7}, True
    )
    assert config["training"]["optimizer"]["learn_rate"]["total_steps"] == 7
    optimizer, rates = nlp.resume_training(), []
    for _ in range(STEPS):
        optimizer.step_schedules()
        rates.append(optimizer.learn_rate)
    assert (rates[0], max(rates), rates[-1]) == pytest.approx((0.00004, 0.004, 0))


def test_rehearsing_brings_back_what_was_forgotten(run):
    factory, folder = run
    nlp = spacy.load(folder / "model-last")
    known = found(nlp(TEXT), KEYS[factory])
    with pytest.warns(UserWarning, match="until nlp.resume_training"):
        nlp.rehearse(examples(nlp), sgd=Adam())
    nlp.resume_training()
    optimizer, denials = Adam(0.01), examples(nlp, [TEXT, "[PER Ilse] left."])
    for _ in range(40):
        nlp.update(denials, sgd=optimizer)
    assert found(nlp(TEXT), KEYS[factory]) != known
    for _ in range(60):
        assert nlp.rehearse(examples(nlp), sgd=optimizer)[factory] > 0
    assert found(nlp(TEXT), KEYS[factory]) == known


def test_the_other_methods(run):
    factory, folder = run
    nlp = spacy.load(folder / "model-last")
    pipe = nlp.get_pipe(factory)
    assert pipe.is_trainable and pipe.is_resizable
    assert isinstance(pipe.create_optimizer(), type(Adam()))
    assert pipe.label_data == list(pipe.labels)
    pipe.set_output(len(pipe.labels))
    with pytest.raises(ValueError, match="add_label makes it grow"):
        pipe.set_output(99)
    with pytest.raises(NotImplementedError, match="sgd=False"):
        pipe.get_loss(examples(nlp), pipe.predict([nlp.make_doc(TEXT)]))
    assert pipe.update(examples(nlp), sgd=False)[factory] > 0
