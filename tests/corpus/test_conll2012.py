from unittest.mock import ANY

import pytest
from helpers import found, load, train_briefly, write

from scripts import project


def part(name, number, *rows):
    lines = [
        row and "{} 0 0 {} NN * - - - - {} (ARG0*) (1)".format(name, *row.split())
        for row in rows
    ]
    return "\n".join(
        [f"#begin document ({name}); part {number:03}", *lines, "#end document\n"]
    )


ROWS = ["Ghent (ORG(GPE)", "Port *)", "/. *", "", "She (PER)"]


def test_parts_brackets_and_genres(convert):
    docs, _ = convert(
        part("nw/a", 0, *ROWS) + part("nw/a", 1, "Rain *") + part("pt/b", 0, "Paul *")
    )
    assert [sentence.text for sentence in docs[0].sents] == ["Ghent Port .", "She"]
    assert found(docs[0], "mg") == [("Ghent Port", "ORG"), ("Ghent", "GPE"), ("She", "PER")]
    assert docs[1].spans["mg"].attrs == {
        "mdrnn_version": 2,
        "group": ANY,
        "real_tokens": True,
        "real_text": False,
        "id": "nw/a:001",
        "domain": "nw",
        "unlabelled_links": [[0, 1, "1"]],
    }
    assert not docs[2].spans


@pytest.mark.parametrize(
    "row, message",
    [("[WORD] *", "skeleton"), ("a (X*", "does not close"), ("a *)", "is not open")],
)
def test_a_bad_row_is_named(convert, row, message):
    error = convert(part("nw/a", 0, row), fails=True)
    assert "in.txt, line 2" in error
    assert message in error


def test_the_release(cli, tmp_path):
    files = {}
    for split in ("train", "development", "test"):
        for language in ("english", "arabic"):
            stem = f"v4/data/{split}/data/{language}/annotations/nw/00/a.v4"
            files[f"{stem}_gold_conll"] = files[f"{stem}_auto_conll"] = part(
                "nw/a", 0, *ROWS
            )
            files[f"{stem}_gold_skel"] = part("nw/a", 0, "[WORD] *")
    project.convert("ontonotes", write(tmp_path / "conll-2012", files), tmp_path / "out")
    assert [len(load(f"out/{split}.spacy")) for split in ("train", "dev", "test")] == [
        1
    ] * 3
    assert train_briefly("mention_detector", "out") == ("ORG", "PER")
