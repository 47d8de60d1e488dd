"""The reader's `swapped_copies`."""

import random
import tempfile
from pathlib import Path

import pytest
import spacy
from helpers import examples, gold_doc, pairs, with_details
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_mdrnn import InputError

NLP = spacy.blank("en")
PIECES = ["[PER Ilse Vos]", "[PER Bo]", "[GPE Ghent]", "[GPE New  York]", "met", ",", "\n"]


def read(docs, copies):
    random.seed(0)
    with tempfile.TemporaryDirectory() as folder:
        DocBin(docs=docs).to_disk(Path(folder, "docs.spacy"))
        reader = spacy.registry.readers.get("spacy-mdrnn.Corpus.v2")
        return [example.reference for example in reader(folder, swapped_copies=copies)(NLP)]


def frame(doc):
    """The text, with each mention's label in its place."""
    text = doc.text
    for ent in reversed(doc.ents):
        text = f"{text[: ent.start_char]}<{ent.label_}>{text[ent.end_char :]}"
    return text


@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1).map(" ".join), min_size=1))
def test_a_copy_differs_only_by_mentions_of_the_same_label(texts):
    docs = [gold_doc(NLP, text) for text in texts]
    copies = read(docs, 2)
    assert [doc.text for doc in copies[: len(docs)]] == [doc.text for doc in docs]
    assert list(map(frame, copies)) == list(map(frame, docs)) * 3
    known = {pair for doc in docs for pair in pairs(doc.ents)}
    for copy in copies:
        assert known >= set(pairs(copy.ents)) == set(pairs(copy.spans["mg"]))


def test_a_mention_brings_its_head_and_keeps_to_its_kind():
    marked = ["[PER Ilse Vos] met [PER her].", "[PER She] saw [PER Bo]."]
    docs = [example.reference for example in with_details(examples(NLP, marked))]
    firsts = set()
    for copy in read(docs, 20)[::2]:
        group = copy.spans["mg"]
        assert group.attrs["kinds"] == ["name", "pronoun"]
        firsts.add((group[0].text, group.attrs["heads"][0]))
    assert firsts == {("Ilse Vos", 1), ("Bo", 0)}


def test_what_was_not_annotated_stays_unknown():
    partial, unknown = (
        gold_doc(NLP, text) for text in ("[PER Bo] left", "[PER Al] met Jo")
    )
    partial.spans["mg"].attrs["covers"] = ["PER"]
    unknown.set_ents(unknown.ents, missing=[unknown[2:]])
    *_, partial_copy, unknown_copy = read([partial, unknown], 1)
    assert partial_copy.spans["mg"].attrs["covers"] == ["PER"]
    assert [token.ent_iob_ for token in unknown_copy] == ["B", "O", ""]


def test_a_negative_number_of_copies():
    with pytest.raises(InputError, match="swapped_copies must be 0 or more"):
        read([], -1)
