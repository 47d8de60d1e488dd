"""`spacy train`, from our configs and from spaCy's own."""

import json

import pytest
import spacy
from helpers import EXPECTED, KEYS, TEXT, found, weights
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.util import load_config

SCORES = {"mention_detector": "ents_f", "span_proposer": "spans_mg_f"}


def run(config, corpus, output, steps=60, **overrides):
    settings = {"paths.train": str(corpus), "paths.dev": str(corpus)}
    settings |= {"training.max_steps": steps, "training.eval_frequency": steps}
    train(config, output, overrides=settings | overrides)
    return spacy.load(output / "model-best")


def test_a_shipped_config(cli, factory, corpus, tmp_path):
    cli("init", factory)
    quick = {"training.optimizer.learn_rate.warmup_steps": 5, "nlp.lang": "de"}
    nlp = run(f"{factory}.cfg", corpus, tmp_path / "out", 100, **quick)
    assert found(nlp(TEXT), KEYS[factory]) == EXPECTED[factory]
    assert nlp.meta["performance"][SCORES[factory]] > 0.9
    assert nlp.lang == "de"
    assert [token.text for token in nlp("Taylor!--I")] == ["Taylor", "!", "--", "I"]


def test_the_shipped_configs_are_the_defaults(cli, factory):
    cli("init", factory)
    nlp = spacy.blank("en")
    nlp.add_pipe(factory)
    shipped = load_config(f"{factory}.cfg")["components"][factory]
    default = json.loads(json.dumps(nlp.config["components"][factory]))
    assert default["model"].pop("tok2vec") is None
    assert default == shipped


def test_spacy_init_config_with_the_stock_reader(factory, corpus, tmp_path):
    init_config(pipeline=[factory], silent=True).to_disk(tmp_path / "stock.cfg")
    nlp = run(tmp_path / "stock.cfg", corpus, tmp_path / "out", 200)
    assert nlp.meta["performance"][SCORES[factory]] > 0.8


def test_a_sourced_component_trains_on_beside_a_frozen_one(cli, models, corpus, tmp_path):
    cli("init", "span_proposer")
    config = load_config("span_proposer.cfg")
    config["nlp"]["pipeline"] = list(models)
    config["components"] = {name: {"source": str(path)} for name, path in models.items()}
    config["training"]["frozen_components"] = ["mention_detector"]
    config.to_disk("more.cfg", interpolate=False)
    run("more.cfg", corpus, tmp_path / "out", 4)
    last = spacy.load(tmp_path / "out/model-last")
    unchanged = [
        weights(last.get_pipe(name)) == weights(spacy.load(path).get_pipe(name))
        for name, path in models.items()
    ]
    assert unchanged == [True, False]
    assert found(last(TEXT), "mg") == EXPECTED["span_proposer"]


def test_a_wrong_key_stops_training(cli, corpus, tmp_path):
    cli("init", "span_proposer")
    with pytest.raises(
        ValueError, match=r"no gold in doc.spans\['sc'\].*doc.spans\['mg'\]"
    ):
        run(
            "span_proposer.cfg",
            corpus,
            tmp_path,
            **{"components.span_proposer.spans_key": "sc"},
        )
