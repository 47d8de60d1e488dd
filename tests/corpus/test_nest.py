import spacy
from helpers import found, gold_doc, pairs
from spacy.tokens import DocBin


def save(path, *texts):
    DocBin(docs=[gold_doc(spacy.blank("en"), text) for text in texts]).to_disk(path)


def test_inner_mentions_take_the_majority_type_of_the_training_set(cli, tmp_path):
    train = ["[ORG Ghent] left [LOC Ghent] for [LOC New Ghent].", "[LOC Ghent], [PER Vos]"]
    save(tmp_path / "train.spacy", *train)
    save(
        tmp_path / "test.spacy",
        "[ORG New Ghent Bank], [PER Ilse Vos], [PER Ilse], ghent, Vos",
    )
    printed = cli("nest", "test.spacy", "out.spacy", "--train", "train.spacy")
    [doc] = DocBin().from_disk(tmp_path / "out.spacy").get_docs(spacy.blank("en").vocab)
    assert found(doc, "mg") == [
        ("New Ghent Bank", "ORG"),
        ("New Ghent", "LOC"),
        ("Ghent", "LOC"),
        ("Ilse Vos", "PER"),
        ("Vos", "PER"),
        ("Ilse", "PER"),
    ]
    assert [text for text, _ in pairs(doc.ents)] == ["New Ghent Bank", "Ilse Vos", "Ilse"]
    assert "3 read, 3 added, 6 in all\n  2 LOC in ORG\n  1 PER in PER" in printed
    assert "2 added, 5 in all\n  2 LOC in ORG\nAdded" in cli(
        "nest", "test.spacy", "few.spacy", "--train", "train.spacy", "--other-labels"
    )
    assert "6 read, 0 added" in cli(
        "nest", "out.spacy", "again.spacy", "--train", "train.spacy"
    )


def test_a_training_set_without_mentions_is_refused(cli, corpus, tmp_path):
    save(tmp_path / "none.spacy", "Rain fell.")
    error = cli("nest", corpus, "out.spacy", "--train", "none.spacy", fails=True)
    assert "none.spacy: holds no mention" in error
    assert not (tmp_path / "out.spacy").exists()
