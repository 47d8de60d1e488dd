"""The chains of the ready pipelines, as users read them."""

import json
import pickle
import random

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_mdrnn import replace_pronouns

TEXT = (
    "Angela Merkel visited Siemens on Monday. She said that her government would help "
    "Siemens. Merkel left for Berlin."
)


@pytest.fixture(scope="module")
def web():
    return spacy.load("en_mg_web")


def described(doc):
    return [(c.name, c.label, [s.text for s in c.mentions]) for c in doc._.mention_chains]


def test_the_most_mentioned_comes_first(web):
    doc = web(TEXT)
    assert described(doc)[:2] == [
        ("Angela Merkel", "PER", ["Angela Merkel", "She", "her", "Merkel"]),
        ("Siemens", "ORG", ["Siemens", "Siemens"]),
    ]
    first = doc._.mention_chains[0]
    assert [span._.mention_chain for span in first.mentions] == [first] * 4
    assert first.mentions[1]._.mention_kind == "pronoun"
    assert sum(map(len, doc._.mention_chains)) == len(doc.spans["mg"])


def test_an_entity_has_the_chain_of_the_mention_around_it(web):
    doc = web("The former president Barack Obama spoke 3 times. He was tired.")
    person, number = doc.ents
    assert person._.mention_chain.mentions[-1].text == "He"
    assert person._.mention_chain.name == "Barack Obama"
    assert doc[5:6]._.mention_chain is None and number.label_ == "CARDINAL"


def test_they_survive_what_scores_survive(web):
    doc = web(TEXT)
    as_json = json.dumps(doc.to_json(underscore=["mention_details"]))
    copies = [
        *DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(web.vocab),
        Doc(web.vocab).from_bytes(doc.to_bytes()),
        Doc(web.vocab).from_json(json.loads(as_json)),
        pickle.loads(pickle.dumps(doc)),
        *web.pipe([TEXT, TEXT], n_process=2),
    ]
    assert [described(copy) for copy in copies] == [described(doc)] * len(copies)


def test_joined_docs_keep_their_chains_apart(web):
    docs = list(web.pipe([TEXT, "Tom Hanks smiled. He waved."]))
    assert sorted(described(Doc.from_docs(docs))) == sorted(
        described(docs[0]) + described(docs[1])
    )


def test_the_batch_changes_nothing(web):
    texts = [
        TEXT,
        "",
        '"I left," said Tom. He waved.',
        " ",
        "She waved. Merkel left.",
        TEXT,
    ]
    assert list(map(described, web.pipe(texts))) == [described(web(text)) for text in texts]


def test_it_can_be_left_out():
    doc = spacy.load("en_mg_web", exclude=["mention_linker"])(TEXT)
    assert doc._.mention_chains == [] and doc.ents[0]._.mention_chain is None
    assert replace_pronouns(doc) == TEXT


def test_pronouns_are_replaced(web):
    assert replace_pronouns(web(TEXT)) == TEXT.replace("She", "Angela Merkel").replace(
        "her gov", "Angela Merkel's gov"
    )
    text = "The mayor said that he was late. I agree."
    assert replace_pronouns(web(text)) == text.replace(" he ", " the mayor ")


def test_a_firm_is_never_she(web):
    doc = web("Siemens said that it had hired Ann Lee. She will lead its new lab.")
    assert [span.text for span in doc.ents[0]._.mention_chain.mentions] == [
        "Siemens",
        "it",
        "its",
    ]


def test_a_chain_settles_a_pronouns_label(web):
    doc = web("Nvidia reported record sales on Monday. It said that demand was strong.")
    [it] = [span for span in doc.spans["mg"] if span.text == "It"]
    assert (it.label_, it._.mention_chain.name) == ("ORG", "Nvidia")
    assert it._.mention_score is not None


@pytest.mark.parametrize("name", ["en_mg_web", "en_mg_literary"])
def test_people_keep_their_chains_through_a_book(name):
    rng, nouns = random.Random(0), ["rain", "road", "house", "field", "garden", "village"]
    pages = " ".join(f"A man saw the {rng.choice(nouns)}." for _ in range(2000))
    doc = spacy.load(name)(
        "Dorothea Brooke closed her book. She was tired. Mr. Casaubon took his hat, and "
        f"Mrs. Casaubon took her shawl. {pages} Miss Brooke came home, and Dorothea smiled. "
        "Mrs. Casaubon was ill. Mr. Casaubon was not."
    )

    assert spacy.load(name).max_length > 10**7

    def chain_of(text):
        return {s._.mention_chain.number for s in doc.spans["mg"] if s.text == text}

    assert chain_of("Dorothea Brooke") == chain_of("Miss Brooke") == chain_of("Dorothea")
    assert len(chain_of("Mr. Casaubon")) == len(chain_of("Mrs. Casaubon")) == 1
    assert chain_of("Mr. Casaubon") != chain_of("Mrs. Casaubon")


def chain_by_text(doc):
    return {span.text: span._.mention_chain for span in doc.spans["mg"]}


@pytest.mark.parametrize("both", ["Mr. and Mrs. Holt", "Mr. and\nMrs. Holt"])
def test_a_couple_is_not_the_wife(both):
    text = f"It was late, and the soup had long been cold, when at last {both} came to dinner. "
    chains = chain_by_text(spacy.load("en_mg_literary")(f"{text}Then Mrs. Holt ate."))
    assert (chains[both].name, chains["Mrs. Holt"].name) == (
        "Mr. and Mrs. Holt",
        "Mrs. Holt",
    )


def test_two_people_together_are_not_the_first(web):
    chains = chain_by_text(web("Tom and Mary came to dinner. They sat down, and Tom ate."))
    assert (chains["Tom and Mary"].name, chains["Tom"].name) == ("Tom and Mary", "Tom")


def test_a_middle_name_joins_no_two_people(web):
    chains = chain_by_text(
        web(
            "The letter was from Henry Dalton Price. Henry Price lives in Leeds. "
            "Mr. Dalton has never met Mr. Price."
        )
    )
    assert chains["Mr. Price"].number == chains["Henry Dalton Price"].number
    assert chains["Mr. Dalton"].number != chains["Mr. Price"].number
