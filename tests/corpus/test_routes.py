"""Every route to the same gold gives the same documents, groups and splits."""

import json
import tempfile
from pathlib import Path

import pytest
import spacy
from helpers import load, write
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_mdrnn import InputError, api
from spacy_mdrnn.corpus.loader import load_gold
from spacy_mdrnn.corpus.splitting import Entry, deal_folds, hold_out, whole_documents
from spacy_mdrnn.evaluation.domains import cells
from spacy_mdrnn.text.tokenizer import blank

NLP = blank("en")
ROWS = st.lists(
    st.tuples(
        st.sampled_from(["Ann", "Bo Li", "Zoë"]),
        st.sampled_from([" rang.", "rang.", " left\nearly.", ""]),
        st.sampled_from([None, "doc_id", "id"]),
        st.integers(0, 3),
    ),
    min_size=2,
    max_size=12,
)


def record(name, rest, **fields):
    spans = [{"start": 0, "end": len(name), "label": "PER"}]
    return {"text": name + rest, "spans": spans, **fields}


def lines(records):
    return "".join(json.dumps(each) + "\n" for each in records)


def as_split(docs):
    entries = list(map(Entry.of, docs))
    return {
        "texts": [[token.text_with_ws for token in doc] for doc in docs],
        "gold": [[(s.start, s.end, s.label_) for s in doc.spans["mg"]] for doc in docs],
        "groups": [entry.group for entry in entries],
        "dev": hold_out(entries, 0.3),
        "folds": deal_folds(whole_documents(entries), 2),
    }


@settings(max_examples=15)
@given(ROWS)
def test_a_file_its_copy_a_folder_and_docs_agree(rows):
    records = [
        record(name, rest, **({key: f"d{number}"} if key else {}))
        for name, rest, key, number in rows
    ]
    records += [record("Cy", f" rang {n}.") for n in range(len(rows))]
    with tempfile.TemporaryDirectory() as scratch:
        folder = write(Path(scratch), {"raw/gold.jsonl": lines(records)})
        raw, converted = folder / "raw/gold.jsonl", folder / "gold.spacy"
        api.convert(raw, converted)
        api.convert(converted, folder / "again.spacy")
        write(folder, {"raw/copy.spacy": converted.read_bytes()})
        routes = [
            converted,
            folder / "again.spacy",
            folder / "raw",
            load(converted),
            records,
        ]
        expected = as_split(load_gold(raw, NLP))
        for route in routes:
            assert as_split(load_gold(route, NLP)) == expected


def test_a_stale_converted_file_hides_no_document(tmp_path):
    first, later = (
        [record(name, f" rang {n} times.") for n in range(count)]
        for name, count in (("Ann", 3), ("Bo", 50))
    )
    write(tmp_path, {"a.jsonl": lines(first)})
    api.convert(tmp_path, tmp_path / "all.spacy")
    write(tmp_path, {"b.jsonl": lines(later)})
    assert len(load_gold(tmp_path, NLP)) == len(api.convert(tmp_path).docs) == 53


@pytest.fixture
def sentences(tmp_path):
    """Twenty-four documents, each cut into its four sentences. The first word names it."""
    text = "".join(
        "-DOCSTART- O\n\n"
        + "".join(f"Ann{d} B-PER\nsaid O\n{'abcd'[s]}{d} O\n. O\n\n" for s in range(4))
        for d in range(24)
    )
    write(tmp_path, {"in.conll": text})
    return api.convert(tmp_path / "in.conll", tmp_path / "cut.spacy", sentences=1).path


def documents(docs):
    return {doc[0].text for doc in docs}


def test_the_pieces_of_a_document_stay_on_one_side(sentences, tmp_path):
    api.convert(sentences, tmp_path / "split", split="50,25,25")
    splits = [documents(load(path)) for path in (tmp_path / "split").glob("*.spacy")]
    assert all(splits) and sum(map(len, splits)) == 24

    api.train(sentences, tmp_path / "model", steps=1, base="none")
    train, dev = (
        documents(load(tmp_path / f"model/corpus/{n}.spacy")) for n in ("train", "dev")
    )
    assert dev and not train & dev

    for cell in cells({"news": load(sentences)}, ["news"], 3, 0):
        parts = [documents(docs) for docs in (cell.train, cell.dev, *cell.tests.values())]
        assert sum(map(len, parts)) == len(set().union(*parts)) == 24


def test_gold_with_offsets_gives_the_model_no_hint_of_its_edges():
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "PER", "pattern": "Ann"}])
    records = [record("Ann", "rang."), record("Ann", " left."), record("Ann", " sat.")]
    for gold in (records, api.convert(records).docs):
        assert api.evaluate(nlp, gold).recall == 2 / 3


@pytest.mark.parametrize(
    "unit, codec, width", [("utf-16", "utf-16-le", 2), ("bytes", "utf-8", 1)]
)
def test_offsets_in_another_unit_never_become_halves_of_words(unit, codec, width):
    text, names = (
        "😀😀 Laura Whitfield met Carl Jones at noon today.",
        ["Laura Whitfield", "Carl Jones"],
    )
    starts = [len(text[: text.index(name)].encode(codec)) // width for name in names]
    spans = [
        {"start": at, "end": at + len(name), "label": "PER"}
        for at, name in zip(starts, names, strict=True)
    ]
    records = [
        {"text": text, "spans": spans},
        *(record("Ann", f" rang {n}.") for n in range(20)),
    ]
    with pytest.raises(InputError, match=f"--offsets {unit}"):
        api.convert(records)
    doc = api.convert(records, offsets=unit).docs[0]
    assert [span.text for span in doc.spans["mg"]] == names
