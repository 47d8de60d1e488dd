"""Living beside other components and libraries."""

import warnings

import pytest
import spacy
import torch
from helpers import EXPECTED, KEYS, TEXT, as_findings, examples, fit, found, pairs, small

from spacy_mdrnn.spans.records import Scored


@pytest.fixture
def pipe(nlp, factory):
    pipe = nlp.get_pipe(factory)
    if factory == "span_proposer":
        pipe.set_ents = True
    return pipe


def test_blocked_tokens_stay_out_of_the_entities(nlp, pipe):
    doc = nlp.make_doc(TEXT)
    doc.set_ents([], blocked=[doc[5:6]], default="unmodified")
    doc = nlp(doc)
    assert pairs(doc.ents) == [("The mayor of Ghent", "PER")]
    assert (doc[5].ent_iob_, doc[5].ent_type_) == ("B", "")
    assert ("her", "PER") in found(doc, pipe.spans_key)


def test_assigns_names_all_that_is_written(nlp, factory):
    assigned = nlp.analyze_pipes()["summary"][factory]["assigns"]
    assert {"doc.ents", "doc.spans", "span._.mention_head"} <= set(assigned)


@pytest.mark.parametrize("overwrite, count", [(False, 1), ([], 0), (True, 0)])
def test_losing_to_an_earlier_entity_warns_once(nlp, pipe, overwrite, count):
    nlp.add_pipe("entity_ruler", first=True).add_patterns(
        [{"label": "X", "pattern": "met her"}]
    )
    pipe.overwrite = overwrite
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        list(nlp.pipe([TEXT] * 3))
    assert ["overwrite" in str(warning.message) for warning in caught] == [True] * count


def test_a_threshold_for_an_unknown_label_warns(nlp, pipe):
    pipe.label_thresholds = {"PERSON": 0.9}
    with pytest.warns(UserWarning, match="'PERSON', which has no effect.*PER"):
        nlp(TEXT)


def test_agreement_settles_an_unsure_name(nlp, pipe):
    person, place = map(pipe.labels.index, ("PER", "ORG"))
    ranked = [
        Scored(0, 2, person, 0.99),
        Scored(4, 5, place, 0.5),
        Scored(4, 5, person, 0.45),
    ]
    labels = []
    for pipe.agreement in (0.0, 0.6):
        doc = nlp.make_doc("Ehud Barak came. Barak left.")
        pipe.set_annotations([doc], as_findings(ranked))
        labels.append(doc.ents[1].label_)
    assert labels == ["ORG", "PER"]


@pytest.mark.parametrize("backend", ["engine", "torch"])
def test_another_default_dtype_and_autocast(factory, backend):
    torch.set_default_dtype(torch.float64)
    try:
        with torch.autocast("cpu", torch.bfloat16):
            nlp = spacy.blank("en")
            nlp.add_pipe(factory, config=small(backend=backend))
            doc = fit(nlp, examples(nlp), 60)(TEXT)
    finally:
        torch.set_default_dtype(torch.float32)
    assert found(doc, KEYS[factory]) == EXPECTED[factory]


@pytest.mark.parametrize("setting, used", [(None, 1), (3, 3)])
def test_training_takes_one_thread_unless_told_otherwise(nlp, pipe, setting, used):
    pipe.training_threads, seen = setting, []
    encoder = pipe.model.shims[0].network.encoder
    encoder.register_forward_hook(lambda *_: seen.append(torch.get_num_threads()))
    torch.set_num_threads(2)
    try:
        fit(nlp, examples(nlp), 1, initialize=False)
        assert (set(seen), torch.get_num_threads()) == ({used}, 2)
    finally:
        torch.set_num_threads(1)


@pytest.mark.parametrize(
    "order", [["parser", "span_proposer"], ["span_proposer", "parser"]]
)
def test_the_limit_on_length_stays_beside_a_parser(order):
    alone, nlp = spacy.blank("en"), spacy.blank("en")
    limit = nlp.max_length
    for name in order:
        nlp.add_pipe(name)
    for name in ("sentencizer", "span_proposer", "mention_detector"):
        alone.add_pipe(name)
    assert nlp.max_length == limit < alone.max_length
