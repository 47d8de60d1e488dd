"""`bootstrap`, `select` and `audit`."""

import json
from pathlib import Path

import numpy as np
import pytest
import spacy
from helpers import TEXT, examples, load, pairs, write
from spacy.language import Language

from spacy_mdrnn import InputError, api
from spacy_mdrnn.annotations.tokens import TokenTable
from spacy_mdrnn.annotations.writing import COLUMNS, write_groups
from spacy_mdrnn.model.shim import get_shim
from spacy_mdrnn.spans.records import Scored
from spacy_mdrnn.spans.table import span_table

SOURCES = {
    "patterns.jsonl": lambda w: json.dumps({"label": "DRUG", "pattern": [{"lower": w}]}),
    "terms.tsv": lambda w: f'"{w.title()}"\t"DRUG"',
    "terms.csv": lambda w: "My drugs\nlabel,term\n" * (w == "aspirin") + f"DRUG, {w}",
}


@pytest.fixture
def texts(words):
    drugs, others = words
    return [f"She took {drug} today." for drug in drugs * 3] + [
        f"{start} the {other} again." for other in others for start in ("We saw", "I lost")
    ]


def test_bootstrap_finds_what_the_source_lacks(words):
    # Only seeded word vectors say which words are alike, so no network's luck does.
    drugs, others = words[0], [a + b for a in words[1] for b in ("al", "er", "ish", "ox")]
    nlp, random = spacy.blank("en"), np.random.default_rng(0)
    for word in [*drugs, *others]:
        vector = random.normal(size=32)
        nlp.vocab.set_vector(
            word, (1 + 0.05 * vector if word in drugs else vector).astype("f")
        )
    nlp.to_disk("vectors")
    texts = [f"She took {drug} today." for drug in drugs * 3]
    texts += [f"We saw the {other} again." for other in others]
    Path("drugs.txt").write_text("\n".join(drugs[:6]))
    result = api.bootstrap(
        "drugs.txt", texts, "out", label="DRUG", vectors="vectors", steps=100
    )
    silver = load("out/model-labelled.spacy")
    # No drug is a negative, and nothing else is a mention.
    assert set(drugs) == {t.text for doc in silver for t in doc if t.ent_iob_ != "O"}
    assert set(drugs) == {ent.text for doc in silver for ent in doc.ents}
    assert pairs(result.load()("She took xanax today.").ents) == [("xanax", "DRUG")]
    assert {term[:3] for term in result.new_terms} == {(w, "DRUG", 3) for w in drugs[6:]}
    again = api.bootstrap("out/new-terms.tsv", texts, "next", vectors="vectors", steps=1)
    assert again.load().meta["bootstrapped"]["source"] == "new-terms.tsv"


@pytest.mark.parametrize("name", SOURCES)
def test_each_kind_of_source_gives_its_matches(base, words, texts, name):
    write(Path(), {name: "\n".join(map(SOURCES[name], words[0]))})
    api.bootstrap(name, texts, "out", base=base, steps=1)
    silver = load("out/model-labelled.spacy")
    assert {doc.spans["mg"].attrs["model_labelled"] for doc in silver} == {name}
    assert {ent.text for doc in silver for ent in doc.ents} == set(words[0])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("aspirin\n", "line 1: has no label"),
        ('{"label": "A", "pattern": [{"colour": "x"}]}', "line 1"),
        ('{"label": "A", "pattern": [{"lemma": "x"}]}', "needs lemmas"),
        ("aspirin\tDRUG\tcommon", "line 1: has more than a term and a label"),
        ("term,label\naspirin", "line 2: expected 2 columns"),
        ('{"label": "A", "pattern": "x"}\n{"label": "A",}', "line 2: not valid JSON"),
        ("absent\tDRUG", "matches nothing"),
    ],
)
def test_a_bad_source(base, texts, content, message):
    write(Path(), {"source.txt": content})
    with pytest.raises(InputError, match=message):
        api.bootstrap("source.txt", texts, "out", base=base)


def test_a_pattern_file_is_a_gazetteer():
    patterns = [
        {"label": "PER", "pattern": "Ilse Vos"},
        {
            "label": "GPE",
            "pattern": [{"LOWER": "the", "OP": "?"}, {"TEXT": {"IN": ["Hague"]}}],
        },
    ]
    write(Path(), {"patterns.jsonl": "\n".join(map(json.dumps, patterns))})
    nlp = spacy.blank("en")
    pipe = nlp.add_pipe(
        "mention_detector", config={"model": {"features": {"gazetteers": True}}}
    )
    pipe.initialize(lambda: examples(nlp), gazetteers=Path("patterns.jsonl"))
    lists = get_shim(pipe.model).spec.lists["gazetteers"]
    assert list(map(set, lists)) == [{"thehague", "hague"}, {"ilsevos"}]
    write(Path(), {"patterns.jsonl": '{"label": "A", "pattern": [{"IS_DIGIT": true}]}'})
    with pytest.raises(InputError, match="line 1: a word list can hold only"):
        pipe.initialize(lambda: examples(nlp), gazetteers=Path("patterns.jsonl"))


SCORES = {"Ghent": 0.99, "Zork": 0.5, "Liège": 0.7}


@Language.component("sure_or_not", assigns=["doc.ents"])
def sure_or_not(doc):
    found = [Scored(t.i, t.i + 1, 0, SCORES[t.text]) for t in doc if t.text in SCORES]
    [doc.ents] = write_groups(
        TokenTable([doc], COLUMNS), "mentions", span_table(found), ["GPE"]
    )
    return doc


def test_select_takes_the_unsure_and_varied_and_unlabelled():
    nlp = spacy.blank("en")
    nlp.add_pipe("sure_or_not")
    texts = ["It is Ghent.", "It is Zork.", "Was it Zork?", "It is Liège.", "It is Zork."]
    chosen = api.select(nlp, texts, count=9).passages
    assert [p.text for p in chosen] == [
        "It is Zork.",
        "It is Liège.",
        "Was it Zork?",
        texts[0],
    ]
    done = [{"text": "So. It is Zork.", "spans": []}]
    assert [p.id for p in api.select(nlp, texts, words=4, labelled=done).passages] == [
        "3@0"
    ]
    with pytest.raises(InputError, match="No text is left"):
        api.select(nlp, texts[1:2], labelled=done)


@pytest.mark.parametrize("tool", ["label-studio", "prodigy", "doccano"])
def test_the_corrected_tasks_come_back(cli, models, tool):
    write(
        Path(),
        {"book.txt": "It rained 😀 all through the long night and day. " * 4 + TEXT * 2},
    )
    cli("select", models["span_proposer"], "book.txt", "tasks.json", "--format", tool)
    suggested = api.select(models["span_proposer"], "book.txt").passages
    if tool == "label-studio":
        tasks = json.loads(Path("tasks.json").read_text())
        accepted = [{"data": t["data"], "annotations": t["predictions"]} for t in tasks]
        Path("tasks.json").write_text(json.dumps(accepted))
    docs = api.convert("tasks.json", format=tool, strict=True).docs
    assert len(docs) > 1 and any(doc.spans["mg"] for doc in docs)
    assert [(doc.text, pairs(doc.spans["mg"])) for doc in docs] == [
        (p.text, [(s["text"], s["label"]) for s in p.spans]) for p in suggested
    ]


def test_audit_finds_planted_mistakes(base):
    spans = [
        {"start": 0, "end": 8, "label": "PER"},
        {"start": 14, "end": 19, "label": "GPE"},
    ]
    gold = [
        {"id": n, "text": f"Ilse Vos left Ghent at {n}.", "spans": spans} for n in range(30)
    ]
    gold[3]["spans"] = spans[:1]
    gold[7]["spans"] = [spans[0] | {"end": 4}, spans[1]]
    gold[9]["spans"] = [spans[0], spans[1] | {"label": "PER"}]
    suspects = api.audit(gold, base=base, steps=100, folds=2, output="rows.jsonl").suspects
    assert {(s.document, s.problem, s.suggested_text) for s in suspects[:3]} == {
        ("3", "not labelled", "Ghent"),
        ("7", "wrong extent", "Ilse Vos"),
        ("9", "wrong label", "Ghent"),
    }
    assert len(Path("rows.jsonl").read_text().splitlines()) == len(suspects)
