import json
from pathlib import Path

from helpers import write

TEXT = "The mayor of Ghent met Londoners"


def lines(*records):
    return "\n".join(json.dumps({"text": text, "spans": spans}) for text, spans in records)


def test_all_that_it_finds(cli):
    nested = [
        [0, 18, "PER"],
        [13, 18, "GPE"],
        [13, 18, "ORG"],
        [13, 22, "X"],
        [23, 29, "GPE"],
    ]
    files = {
        "train.jsonl": lines((TEXT, nested), ("Rain", []), ("Sun", None)),
        "dev.jsonl": lines((TEXT.lower(), nested[:1])),
    }
    printed = " ".join(cli("inspect", write(Path("data"), files)).split())
    for line in [
        "documents 3 1",
        "unannotated documents 1 0 documents without a mention 1 0",
        "GPE 2 0",
        "Span length in words train.jsonl dev.jsonl 1 3 0 2 1 0 3 to 5 1 1",
        "Nesting depth train.jsonl dev.jsonl 1 3 1 2 2 0",
        "crossing spans: 1 'The mayor of Ghent' and 'Ghent met'",
        "two labels: 1 'Ghent' GPE and ORG",
        "Documents or sentences labelled in two ways: 1",
        "Mention texts labelled in two ways: 1 'Ghent' GPE 1, ORG 1",
        "cannot reach in raw text: 1 'London' in 'Londoners'",
        "Leaks: documents in both train.jsonl and dev.jsonl: 1",
        "dev.jsonl has no GPE, ORG, X",
        "Use span_proposer",
    ]:
        assert line in printed


def test_a_flat_corpus_and_a_converted_one(cli, corpus):
    Path("flat").write_text("Ghent B-GPE\n")
    assert "Use mention_detector" in cli("inspect", "flat")
    assert "Use span_proposer: 4 of 13" in cli("inspect", corpus)
