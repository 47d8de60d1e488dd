"""Our spans, scores and chains after a Doc has been merged, cut, joined or stored."""

import json

import pytest
import spacy
from helpers import pairs
from spacy.tokens import Doc, DocBin

from spacy_mdrnn import InputError

TEXT = "Maria Lopez Garcia met Bob Stone in New York City. She thanked him for the tour."


@pytest.fixture(scope="module")
def web():
    return spacy.load("en_mg_web")


def described(spans):
    return [(s.text, s.label_, s._.mention_score, s._.mention_chain.name) for s in spans]


@pytest.mark.parametrize("key", ["mg", "names"])
def test_merging_entities_keeps_each_spans_words_and_score(web, key):
    doc = web(TEXT)
    before = described(doc.spans[key])
    spacy.pipeline.merge_entities(doc)
    assert doc[0].text == "Maria Lopez Garcia"
    assert described(doc.spans[key]) == before


def test_a_span_from_before_the_merge_is_an_error(web):
    doc = web(TEXT)
    old = doc.spans["mg"][1]
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:3])
    with pytest.raises(InputError, match="before the Doc's tokens were merged"):
        old._.mention_score  # noqa: B018


def test_splitting_a_token_moves_the_later_spans(web):
    doc = web(TEXT)
    before = pairs(doc.spans["mg"])
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[3], ["m", "et"], heads=[(doc[3], 0)] * 2)
    assert pairs(doc.spans["mg"]) == before


@pytest.mark.parametrize("store_user_data", [True, False])
def test_stored_and_joined_docs_keep_their_scores_or_say_so(web, store_user_data):
    docs = list(web.pipe([TEXT, "Tom Hanks smiled. He waved."]))
    stored = DocBin(docs=docs, store_user_data=store_user_data).to_bytes()
    joined = Doc.from_docs(list(DocBin().from_bytes(stored).get_docs(web.vocab)))
    if store_user_data:
        assert described(joined.spans["mg"]) == [
            row for doc in docs for row in described(doc.spans["mg"])
        ]
    else:
        with pytest.raises(InputError, match="store_user_data=True"):
            described(joined.spans["mg"])


def test_a_part_of_a_doc_has_the_chains_of_that_part(web):
    part = web(TEXT)[4:10].as_doc(copy_user_data=True)
    assert {chain.name for chain in part._.mention_chains} == {"Bob Stone", "New York City"}


@pytest.mark.parametrize("text", ["Hello!", "", TEXT])
def test_any_doc_goes_to_json(web, text):
    doc = web(text)
    written = json.dumps(doc.to_json(underscore=["mention_details"]))
    copy = Doc(web.vocab).from_json(json.loads(written))
    assert described(copy.spans.get("mg", ())) == described(doc.spans["mg"])
