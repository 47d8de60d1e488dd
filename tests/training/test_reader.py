import pytest
import spacy
from helpers import MARKED, found, gold_doc, pairs
from spacy.tokens import Doc, DocBin

NLP = spacy.blank("en")


@pytest.fixture
def read(tmp_path):
    def run(*docs, **settings):
        DocBin(docs=docs).to_disk(tmp_path / "docs.spacy")
        return list(
            spacy.registry.readers.get("spacy-mdrnn.Corpus.v1")(tmp_path, **settings)(NLP)
        )

    return run


def test_cuts_keep_their_gold_their_document_and_their_place(read):
    doc = gold_doc(NLP, " ".join(MARKED))
    doc.spans["mg"].attrs["id"] = "tiny"
    examples = read(doc, sentences=2)
    assert "".join(example.text for example in examples) == doc.text
    assert [pair for eg in examples for pair in found(eg.reference, "mg")] == found(
        doc, "mg"
    )
    assert [pair for eg in examples for pair in pairs(eg.reference.ents)] == pairs(doc.ents)
    assert [eg.reference.spans["mg"].attrs for eg in examples] == [
        {"id": "tiny", "place": place} for place in range(3)
    ]
    assert not any(eg.predicted.spans or eg.predicted.ents for eg in examples)
    assert len(read(doc, sentences=1, limit=4)) == 4


def test_no_cut_falls_inside_gold(read):
    examples = read(gold_doc(NLP, "See [ORG Yes. No] now. Then go."), sentences=1)
    assert [example.text for example in examples] == ["See Yes. No now. ", "Then go."]


def test_the_corpus_gives_tokens_and_sentences_unless_raw(read):
    doc = Doc(
        NLP.vocab, ["well-known", "a", "b"], sent_starts=[True, False, True], ents=["O"] * 3
    )
    [given], [raw] = read(doc), read(doc, raw=True)
    assert [[t.text for t in s] for s in given.predicted.sents] == [
        ["well-known", "a"],
        ["b"],
    ]
    assert (len(raw.predicted), raw.predicted.has_annotation("SENT_START")) == (5, False)


def test_cuts_keep_what_other_components_learn_from(read):
    doc = Doc(
        NLP.vocab, list("abcd"), tags=list("WXYZ"), heads=[1, 1, 2, 2], deps=list("xRRy")
    )
    last = read(doc, sentences=1)[1].reference
    assert [(t.tag_, t.head.text, t.dep_) for t in last] == [
        ("Y", "c", "R"),
        ("Z", "c", "y"),
    ]


def test_either_layer_stands_in_for_the_other(read):
    only_ents = Doc(NLP.vocab, ["Ghent", "or", "Liège"], ents=["B-GPE", "O", None])
    only_spans = NLP.make_doc("Ghent Port")
    only_spans.spans["mg"] = [
        only_spans.char_span(0, 5, "GPE"),
        only_spans.char_span(0, 10, "FAC"),
    ]
    first, second = (example.reference for example in read(only_ents, only_spans))
    assert (found(first, "mg"), found(first, "mg_unknown")) == (
        [("Ghent", "GPE")],
        [("Liège", "")],
    )
    assert pairs(second.ents) == [("Ghent Port", "FAC")]


def test_a_newer_corpus_is_refused(read):
    doc = gold_doc(NLP, MARKED[0])
    doc.spans["mg"].attrs["mdrnn_version"] = 3
    with pytest.raises(ValueError, match="docs.spacy: has format version 3"):
        read(doc)
