"""`distill` for a mention_linker."""

import pytest
import spacy
import srsly
from helpers import examples

from spacy_mdrnn import InputError, api

STORY = (
    "[PER Ilse Vos] chairs [ORG the [GPE Ghent] Harbour Board]. "
    "[PER She] thanked [PER [PER her] brother] in [GPE Liège]."
)


@pytest.fixture
def gold():
    [example] = examples(spacy.blank("en"), [STORY])
    group = example.reference.spans["mg"]
    group.attrs["chains"] = [
        "Ilse" if s.text in ("Ilse Vos", "She", "her") else None for s in group
    ]
    return [example.reference]


def test_a_teacher_learns_the_chains_and_links_the_text(bert, models, gold, tmp_path):
    texts = [f"{gold[0].text} Page {n}." for n in range(3)]
    dev = api.convert(
        [
            {
                "text": "Tom left.",
                "spans": [{"start": 0, "end": 3, "label": "PER", "chain": 1}],
            }
        ]
    ).docs
    options = {"config": "mention_linker", "base": models["span_proposer"], "steps": 60}
    nlp = api.distill(bert, texts, gold, dev, tmp_path, **options).load()
    assert [s.text for s in nlp(gold[0].text)._.mention_chains[0].mentions] == [
        *("Ilse Vos", "She", "her")
    ]
    [labelled] = tmp_path.glob("model-labelled-*.jsonl")
    records = list(srsly.read_jsonl(labelled))
    assert {record["text"] for record in records} == set(texts)
    for record in records:
        chains = {
            record["text"][s["start"] : s["end"]]: s["chain"] for s in record["spans"]
        }
        assert chains["Ilse Vos"] == chains["She"] != chains["Liège"]

    written = labelled.stat().st_mtime_ns
    api.distill(bert, texts, gold, dev, tmp_path, **options)
    assert labelled.stat().st_mtime_ns == written


def test_it_says_what_it_lacks(bert, models, gold, corpus, tmp_path):
    def message(*arguments, base=models["span_proposer"]):
        with pytest.raises(InputError) as error:
            api.distill(*arguments, tmp_path / "out", config="mention_linker", base=base)
        return str(error.value)

    assert "learns from gold" in message(bert, ["Text."])
    assert "has no chains" in message(bert, ["Text."], corpus, corpus)
    assert "is an encoder" in message(models["span_proposer"], ["Text."], gold, gold)
    assert "span_proposer" in message(bert, ["Text."], gold, gold, base="none")
