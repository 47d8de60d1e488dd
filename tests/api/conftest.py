import numpy as np
import pytest
import spacy
from helpers import MARKED, fit, gold_doc, small, with_names

DRUGS = [
    "aspirin",
    "codeine",
    "heroin",
    "ketamine",
    "morphine",
    "valium",
    "xanax",
    "fentanyl",
]
OTHERS = [a + b + "on" for a in "bdfgklmnprst" for b in ("al", "er", "ix", "ub", "oz")]


@pytest.fixture(autouse=True)
def in_a_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def base(tmp_path_factory):
    """A small base, in whose word vectors the drugs lie together."""
    nlp, random = spacy.blank("en"), np.random.default_rng(0)
    centre = random.normal(size=16)
    for word in [*DRUGS, *OTHERS]:
        vector = (
            random.normal(size=16) * 0.1 + centre
            if word in DRUGS
            else random.normal(size=16)
        )
        nlp.vocab.set_vector(word, vector.astype("f"))
    nlp.add_pipe("span_proposer", config=small())
    nlp.meta.update(name="tiny", license="CC0")
    fit(nlp, with_names(nlp), 30).to_disk(folder := tmp_path_factory.mktemp("base"))
    return folder


@pytest.fixture
def words():
    return DRUGS, OTHERS


@pytest.fixture
def records():
    """The tiny corpus, as a user's records."""
    nlp = spacy.blank("en")
    return [
        {
            "id": f"doc{number}",
            "text": doc.text,
            "spans": [
                {"start": s.start_char, "end": s.end_char, "label": s.label_}
                for s in doc.spans["mg"]
            ],
        }
        for number, doc in enumerate(gold_doc(nlp, marked) for marked in MARKED)
    ]
