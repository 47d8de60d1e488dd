"""A span's score, kind and head stay with it, whatever users do to the Doc."""

import json

import pytest
import spacy
from helpers import KEYS, TEXT, examples, fit, small, with_details
from spacy.tokens import Doc, DocBin, Span


@pytest.fixture(scope="module", params=KEYS)
def detailed(request):
    nlp = spacy.blank("en")
    nlp.add_pipe(request.param, config=small())
    return fit(nlp, with_details(examples(nlp))), KEYS[request.param]


def details(spans):
    return {
        (s.text, s.label_): (s._.mention_score, s._.mention_kind, str(s._.mention_head))
        for s in spans
        if s.label_ != "OTHER"
    }


def filtered(doc, key):
    doc.spans[key] = [span for span in doc.spans[key] if span.label_ == "PER"]
    return doc


def appended(doc, key):
    doc.spans[key].append(Span(doc, 4, 5, "OTHER"))
    return doc


def resorted(doc, key):
    doc.spans[key] = sorted(doc.spans[key], key=len)
    return doc


def joined(doc, key):
    return Doc.from_docs([Doc(doc.vocab, words=["First", "."]), doc])


def stored(doc, key, **options):
    packed = DocBin(docs=[doc], **options).to_bytes()
    return next(DocBin(**options).from_bytes(packed).get_docs(doc.vocab))


def all_in_a_row(doc, key):
    for change in (filtered, appended, resorted, joined):
        doc = change(doc, key)
    return stored(doc, key, store_user_data=True)


def through_json(doc, key):
    written = json.dumps(doc.to_json(underscore=["mention_details"]))
    return Doc(doc.vocab).from_json(json.loads(written))


@pytest.mark.parametrize(
    "change", [filtered, appended, resorted, joined, stored, all_in_a_row, through_json]
)
def test_details_survive(detailed, change):
    nlp, key = detailed
    doc = nlp(TEXT)
    before = details(doc.spans[key])
    doc = change(doc, key)
    after = details(doc.spans[key])
    assert after["The mayor of Ghent", "PER"][1:] == ("nominal", "mayor")
    assert after["her", "PER"][1:] == ("pronoun", "her")
    assert after.items() <= before.items()
    assert not any(span.id or span.kb_id for span in doc.spans[key])


def test_a_span_of_the_users_has_none(detailed):
    nlp, _ = detailed
    span = Span(nlp(TEXT), 0, 4, "OTHER")
    assert (span._.mention_score, span._.mention_kind, span._.mention_head) == (None,) * 3


def test_no_head_is_made_up(nlp, factory):
    doc = nlp(TEXT)
    assert {span._.mention_head for span in doc.spans[KEYS[factory]]} == {None}
