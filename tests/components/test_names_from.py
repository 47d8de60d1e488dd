"""Names in doc.ents that are the outermost mentions, under other labels."""

import pytest
import spacy
from helpers import NESTED, TEXT, examples, fit, found, pairs, small
from spacy.tokens import DocBin

CLUB = "Yesterday Belgium beat the clock makers."


def load(models, **settings):
    config = {f"components.span_proposer.{key}": value for key, value in settings.items()}
    return spacy.load(models["span_proposer"], config=config)


def test_they_have_new_labels_and_their_scores(models):
    nlp = load(models, names_from={"PER": "PERSON", "GPE": "MISC"})
    [doc] = DocBin(docs=[nlp(TEXT)]).get_docs(nlp.vocab)
    assert found(doc, "mg") == NESTED
    assert pairs(doc.ents) == found(doc, "names")
    assert pairs(doc.ents) == [("The mayor of Ghent", "PERSON"), ("her", "PERSON")]
    assert doc.ents[0]._.mention_score == doc.spans["mg"][0]._.mention_score > 0.5


def test_a_label_that_is_left_out_hides_nothing(models):
    assert pairs(load(models, names_from={"GPE": "LOC"})(TEXT).ents) == [("Ghent", "LOC")]


@pytest.mark.parametrize("order", [["ORG", "GPE"], ["GPE", "ORG"]])
def test_of_one_extent_the_first_label_wins_after_saving_too(order, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("span_proposer", config=small(names_from={k: k for k in order}))
    fit(nlp, examples(nlp)).to_disk(tmp_path)
    for doc in (nlp(CLUB), spacy.load(tmp_path)(CLUB)):
        assert {("Belgium", "ORG"), ("Belgium", "GPE")} <= set(found(doc, "mg"))
        assert pairs(doc.ents) == [("Belgium", order[0])]


def test_the_thresholds_and_rename_reach_them(models):
    nlp = load(models, names_from={"PER": "A", "GPE": "B"})
    pipe = nlp.get_pipe("span_proposer")
    doc = nlp(TEXT)
    over_the_mayor = (1 + doc.ents[0]._.mention_score) / 2
    pipe.label_thresholds = {"PER": over_the_mayor}
    assert pairs(nlp(TEXT).ents)[0] == ("Ghent", "B")
    pipe.label_thresholds, pipe.threshold, pipe.rename = None, over_the_mayor, {"A": "C"}
    assert "The mayor of Ghent" not in dict(pairs(nlp(TEXT).ents))
    pipe.names_threshold = 0.5
    assert pairs(nlp(TEXT).ents) == [("The mayor of Ghent", "C"), ("her", "C")]
    assert "The mayor of Ghent" not in dict(found(nlp(TEXT), "mg"))


def test_an_unknown_label_is_an_error(models):
    with pytest.raises(ValueError, match="names_from has the label 'CITY'"):
        load(models, names_from={"CITY": "LOC"})(TEXT)
