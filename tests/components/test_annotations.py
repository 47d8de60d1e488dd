"""What the components write to a Doc."""

import pytest
import spacy
from helpers import EXPECTED, FLAT, KEYS, NESTED, TEXT, as_findings, found, pairs, trained
from spacy.tokens import Doc, DocBin, Span

from spacy_mdrnn.spans.records import Scored

TWO_LABELS = "Yesterday Belgium beat the clock makers."


@pytest.fixture
def proposer(models):
    return spacy.load(models["span_proposer"])


def test_every_span_and_entity_has_its_score(nlp, factory):
    doc = nlp(TEXT)
    [stored] = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    for each in (doc, stored):
        group = each.spans[KEYS[factory]]
        assert pairs(group) == EXPECTED[factory]
        assert [span._.mention_score for span in group] == list(group.attrs["scores"])
        assert all(0.5 < span._.mention_score <= 1 for span in [*group, *each.ents])
    assert pairs(doc.ents) == (FLAT if factory == "mention_detector" else [])


def test_no_score_is_better_than_a_wrong_one(nlp, factory):
    doc = nlp(TEXT)
    assert Span(doc, 4, 5, "PER")._.mention_score is None
    group = doc.spans[KEYS[factory]]
    group.append(Span(doc, 4, 5, "PER"))
    assert group[-1]._.mention_score is None
    assert group[0]._.mention_score == group.attrs["scores"][0]


def test_one_extent_takes_two_labels_with_a_score_each(proposer):
    doc = proposer(TWO_LABELS)
    group = doc.spans["mg"]
    assert sorted(pairs(group)[:2]) == [("Belgium", "GPE"), ("Belgium", "ORG")]
    scores = list(group.attrs["scores"])
    assert [span._.mention_score for span in group] == scores
    assert scores[0] > scores[1]
    proposer.get_pipe("span_proposer").multi_label = False
    assert found(proposer(TWO_LABELS), "mg") == [pairs(group)[0], pairs(group)[2]]


def test_each_of_two_components_keeps_its_own_score(models, proposer):
    proposer.add_pipe("mention_detector", source=spacy.load(models["mention_detector"]))
    doc = proposer(TEXT)
    assert (pairs(doc.ents), pairs(doc.spans["mg"])) == (FLAT, NESTED)
    for spans, key in [(doc.ents, "mentions"), (doc.spans["mg"], "mg")]:
        assert [s._.mention_score for s in spans] == list(doc.spans[key].attrs["scores"])


def test_the_threshold_changes_after_training(nlp, factory, models, tmp_path):
    key = KEYS[factory]
    scores = sorted(nlp(TEXT).spans[key].attrs["scores"].tolist())
    threshold = (scores[0] + scores[1]) / 2
    override = f"components.{factory}.threshold"
    nlp.get_pipe(factory).threshold = threshold
    nlp.to_disk(tmp_path)
    overridden = spacy.load(models[factory], config={override: threshold})
    for stricter in (nlp, spacy.load(tmp_path), overridden):
        assert sorted(stricter(TEXT).spans[key].attrs["scores"]) == scores[1:]
    assert (
        spacy.load(tmp_path, config={override: 0.125}).get_pipe(factory).threshold == 0.125
    )
    with pytest.raises(ValueError, match="threshold must be from 0 to 1, not 50"):
        nlp.get_pipe(factory).threshold = 50


@pytest.mark.parametrize(
    "overlap, expected",
    [
        ("any", ["The mayor of Ghent", "Ghent met", "Ghent"]),
        ("nested", ["The mayor of Ghent", "Ghent"]),
        ("flat", ["The mayor of Ghent"]),
    ],
)
def test_overlap_policies(proposer, overlap, expected):
    pipe, doc = proposer.get_pipe("span_proposer"), proposer.make_doc(TEXT)
    pipe.overlap = overlap
    ranked = [Scored(0, 4, 0, 0.9), Scored(3, 5, 0, 0.8), Scored(3, 4, 0, 0.7)]
    pipe.set_annotations([doc], as_findings(ranked))
    assert [span.text for span in doc.spans["mg"]] == expected


def test_the_proposer_fills_ents_on_request(models):
    config = {"components.span_proposer.set_ents": True}
    doc = spacy.load(models["span_proposer"], config=config)(TEXT)
    assert (pairs(doc.ents), pairs(doc.spans["mg"])) == (FLAT, NESTED)
    assert doc.ents[1]._.mention_score == doc.spans["mg"].attrs["scores"][2]


@pytest.mark.parametrize(
    "overwrite, expected",
    [
        (False, [("Ghent", "CITY"), ("met", "VERB"), ("her", "PER")]),
        (["CITY"], [FLAT[0], ("met", "VERB"), ("her", "PER")]),
        (True, FLAT),
    ],
)
def test_earlier_entities_are_kept_unless_overwritten(nlp, factory, overwrite, expected):
    users = spacy.blank("en")
    users.add_pipe("entity_ruler").add_patterns(
        [
            {"label": "CITY", "pattern": "Ghent"},
            {"label": "VERB", "pattern": "met", "id": "v1"},
        ]
    )
    pipe = users.add_pipe(factory, source=nlp)
    pipe.overwrite = overwrite
    if factory == "span_proposer":
        pipe.set_ents = True
    doc = users(TEXT)
    assert pairs(doc.ents) == expected
    assert pairs(doc.spans[KEYS[factory]]) == EXPECTED[factory]
    assert all(ent.id_ == "v1" for ent in doc.ents if ent.label_ == "VERB")


def test_no_span_crosses_a_given_sentence_boundary(nlp, factory):
    words = [token.text for token in nlp.make_doc(TEXT)]
    doc = nlp(Doc(nlp.vocab, words, sent_starts=[i in (0, 2) for i in range(len(words))]))
    assert len(doc.spans[KEYS[factory]])
    assert not any(span.start < 2 < span.end for span in doc.spans[KEYS[factory]])
    assert [len(sentence) for sentence in doc.sents] == [2, 5]


@pytest.mark.parametrize("configured", [0.3, 0.35, 0.7, 0.95])
def test_a_change_is_saved_whatever_the_configs_value(tmp_path, configured):
    nlp = trained("span_proposer", steps=0, threshold=configured)
    nlp.get_pipe("span_proposer").threshold = 0.5
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path).get_pipe("span_proposer").threshold == 0.5


def test_two_labels_with_one_name_give_one_span(nlp, factory):
    pipe, doc = nlp.get_pipe(factory), nlp.make_doc(TEXT)
    pipe.rename = dict.fromkeys(pipe.labels, "ANY")
    pipe.set_annotations(
        [doc], as_findings([Scored(3, 4, 0, 0.75), Scored(3, 4, 1, 0.875)])
    )
    [span] = doc.spans[KEYS[factory]]
    assert (span.text, span.label_, span._.mention_score) == ("Ghent", "ANY", 0.875)
    with pytest.raises(ValueError, match="rename must map labels"):
        pipe.rename = {"PER": None}
