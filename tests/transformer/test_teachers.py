"""Teachers from outside spaCy: Hugging Face taggers, and GLiNER."""

import json
import shutil
from pathlib import Path

import pytest
import spacy
import torch
from helpers import FLAT, TEXT, examples, fit, from_whole_config, pairs

from spacy_mdrnn import InputError, api

SENTENCE = "Yesterday Quentin met the mayor of Xanten, and they talked about the port. "


@pytest.fixture(scope="module")
def tagger(bert, tmp_path_factory):
    """It tags the words that start with Q as PER, and those with X as LOC."""
    transformers = pytest.importorskip("transformers")
    shutil.copytree(bert, folder := tmp_path_factory.mktemp("models") / "tagger")
    tags = dict(enumerate(["O", "U-PER", "B-LOC"]))
    model = transformers.AutoModelForTokenClassification.from_pretrained(
        bert, id2label=tags
    )
    letters = transformers.AutoTokenizer.from_pretrained(bert).convert_tokens_to_ids(
        ["Q", "X"]
    )
    with torch.no_grad():
        model.classifier.weight.zero_()
        model.classifier.bias[:] = torch.tensor([10.0, 0.0, 0.0])
        for feature, letter in enumerate(letters):
            model.get_input_embeddings().weight[letter, feature] = 100
            model.classifier.weight[feature + 1, feature] = 2.5
    model.save_pretrained(folder)
    (folder / "README.md").write_text("---\nlicense: apache-2.0\n---\nA tagger.")
    return folder


def labelled(folder):
    lines = Path(folder, "model-labelled.jsonl").read_text("utf-8").splitlines()
    return [(record["text"], record["spans"]) for record in map(json.loads, lines)]


def test_distill_needs_no_gold_and_reads_long_text_whole(tagger, cli):
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("🙂 " + SENTENCE.replace(". ", ",\n  ") * 40, "utf-8")
    cli("distill", tagger, "texts", "out", "--base", "none", "--steps", 4)
    found = [
        (text[span["start"] : span["end"]], span["label"], 0.5 < span["score"] < 1)
        for text, spans in labelled("out")
        for span in spans
    ]
    assert found == [("Quentin", "PER", True), ("Xanten", "LOC", True)] * 40
    student = spacy.load("out/mention_detector/model-best")
    assert student.meta["distilled"]["teacher"].startswith("tagger ")
    assert student.meta["distilled"]["license"] == "apache-2.0"


def test_a_model_without_a_head_is_refused(bert, tmp_path):
    with pytest.raises(InputError, match="has no head for token classification"):
        api.distill(bert, [SENTENCE], tmp_path / "out")


def test_labels_are_for_gliner_alone(models, tmp_path):
    with pytest.raises(InputError, match="--labels are for a GLiNER model"):
        api.distill(models["span_proposer"], [SENTENCE], tmp_path / "out", labels="drug")
    with pytest.raises(InputError, match="GLiNER needs --labels"):
        api.distill("urchade/gliner_small", [SENTENCE], tmp_path / "out")


def test_pretrain_learns_a_taggers_spans(tagger, tmp_path):
    texts = [SENTENCE * 5] * 60
    base = api.pretrain(texts, tmp_path, teacher=tagger, epochs=40, hidden_width=16).load()
    assert [(e.text, e.label_) for e in base(SENTENCE).ents] == [
        ("Quentin", "PER"),
        ("Xanten", "LOC"),
    ]
    assert base.meta["pretrained"]["teacher_license"] == "apache-2.0"


def test_bootstrap_starts_from_a_tagger(tagger, tmp_path):
    model = api.bootstrap(tagger, [SENTENCE * 5] * 10, tmp_path, steps=8).load()
    assert model.get_pipe("mention_detector").labels == ("LOC", "PER")
    assert model.meta["bootstrapped"]["source"] == "tagger"


def test_gliner_finds_labels_by_name(bert, cli):
    import gliner

    config = {"model_name": str(bert), "hidden_size": 16, "max_len": 12, "max_width": 2}
    torch.manual_seed(0)
    gliner.GLiNER.from_config(config).save_pretrained("gliner")
    Path("a.txt").write_text("We saw a big old port and a bay, " * 20)
    options = "--labels", "drug,side effect", "--sure", 0.01, "--unsure", 0.01
    cli("distill", "gliner", "a.txt", "out", *options, "--base", "none", "--steps", 4)
    [(text, spans)] = labelled("out")
    assert all(text[span["start"] : span["end"]] == span["text"] for span in spans)
    assert spans[-1]["end"] > len(text) - 10  # far past what it reads at once
    labels = (
        spacy.load("out/mention_detector/model-best").get_pipe("mention_detector").labels
    )
    assert labels and set(labels) <= {"drug", "side effect"}


@pytest.mark.parametrize(
    ("kind", "sizes"),
    [
        ("xlnet", {"d_model": 16, "n_layer": 2, "n_head": 2, "d_inner": 16}),
        ("t5", {"d_model": 16, "num_layers": 2, "num_heads": 2, "d_ff": 16, "d_kv": 8}),
    ],
)
def test_encoders_with_relative_positions(bert, tmp_path, kind, sizes):
    transformers = pytest.importorskip("transformers")
    transformers.AutoTokenizer.from_pretrained(bert).save_pretrained(tmp_path / "model")
    config = transformers.AutoConfig.for_model(kind, vocab_size=200, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path / "model")
    settings = {"components__mention_detector__model__tok2vec__frozen_layers": 1}
    nlp = from_whole_config(
        "mention_detector_trf", paths__transformer=str(tmp_path / "model"), **settings
    )
    fit(nlp, examples(nlp), 40).to_disk(tmp_path / "trained")
    assert pairs(spacy.load(tmp_path / "trained")(TEXT).ents) == FLAT


def with_tags(tagger, folder, tags):
    shutil.copytree(tagger, folder)
    config = json.loads((folder / "config.json").read_text())
    config |= {"id2label": dict(enumerate(tags)), "label2id": None}
    (folder / "config.json").write_text(json.dumps(config))
    return folder


def taught(teacher, text, folder):
    api.distill(teacher, [text], folder, base=None, steps=1)
    return [
        (span["text"], span["label"]) for _, spans in labelled(folder) for span in spans
    ]


@pytest.mark.parametrize(
    "tags", [("B_PER", "I_PER"), ("PER-B", "PER-I"), ("B-PER", "I-PER")]
)
def test_any_spelling_of_tags_gives_whole_names(tagger, tmp_path, tags):
    teacher = with_tags(tagger, tmp_path / "teacher", ["O", *tags])
    text = "We met <b>Quincy</b> Xu there. " * 9 + "To:\n\nQuinn\n\nXavier\n\nand more."
    assert [words for words, _ in taught(teacher, text, tmp_path / "out")] == [
        *["Quincy</b> Xu"] * 9,
        *("Quinn", "Xavier"),
    ]


def test_a_roberta_without_a_stated_limit_reads_long_text(tagger, tmp_path):
    import transformers

    shutil.copytree(tagger, teacher := tmp_path / "teacher")
    settings = transformers.AutoConfig.from_pretrained(tagger).to_dict()
    del settings["model_type"]
    config = transformers.RobertaConfig(**settings | {"pad_token_id": 1})
    model = transformers.RobertaForTokenClassification(config)
    with torch.no_grad():
        model.classifier.bias[:] = torch.tensor([0.0, 20.0, 0.0])
    model.save_pretrained(teacher)
    assert len(taught(teacher, "we met them and " * 40, tmp_path / "out")) == 160
