"""The binary features, as the network is given them."""

import pytest
import spacy
from helpers import assert_same, examples, fit, from_config, gold_doc
from spacy.cli.train import train
from spacy.tokens import DocBin

from spacy_mdrnn.training.reader import build_corpus


def detector(*features):
    switches = ("capitalisation", "gazetteers", "triggers", "cache")
    settings = {f"features__{switch}": switch in features for switch in switches}
    return from_config(
        "mention_detector", **settings, features__cache_dropout=0.0, encode__hidden_width=16
    )


def seen(nlp, action):
    """The columns that are on, for each word of each segment, the longest segment first."""
    segments = []

    def record(module, arguments):
        [batch] = arguments
        for row, length in zip(batch.features, batch.lengths, strict=True):
            segments.append([word.nonzero().flatten().tolist() for word in row[:length]])

    encoder = nlp.get_pipe("mention_detector").model.shims[0].network.encoder
    with encoder.register_forward_pre_hook(record):
        action()
    return segments


def initialize(nlp, marked=("[PER Ilse] left.",), **lists):
    nlp.get_pipe("mention_detector").initialize(lambda: examples(nlp, marked), **lists)
    return nlp


def test_capitalisation():
    nlp = initialize(detector("capitalisation"))
    assert seen(nlp, lambda: nlp("de Vos NATO eBay 12")) == [[[0], [1], [2], [3], [4]]]
    nlp = initialize(detector())
    nlp.get_pipe("mention_detector").backend = "torch"
    assert seen(nlp, lambda: nlp("de Vos")) == [[[], []]]


def test_the_users_lists_match_whatever_the_case_and_tokens_and_are_stored(tmp_path):
    (folder := tmp_path / "lists").mkdir()
    (folder / "a.txt").write_bytes("\ufeffNew York City\r\n\r\n york \r\n".encode())
    (folder / "b.txt").write_text("Sint-Niklaas\nLie\u0300ge", encoding="utf-8")
    (titles := tmp_path / "titles.txt").write_text("prime minister\n")
    nlp = detector("gazetteers", "triggers")
    initialize(nlp, gazetteers=folder, triggers=[titles]).to_disk(tmp_path / "model")
    for path in (*folder.iterdir(), titles):
        path.unlink()
    nlp = spacy.load(tmp_path / "model")
    assert seen(
        nlp, lambda: nlp("NEW York city Liège Sint-Niklaas Prime Minister New")
    ) == [[[0], [0, 1, 2], [1, 2], [3, 5], [3], [4], [4, 5], [6], [6], []]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Li\xe8ge", r"list.txt, byte 2: not valid utf-8"),
        (b"Ghent\nLille\tGPE\t7", r"list.txt, line 2: has more than a term and a label"),
        (b" \n", r"list.txt: holds no pattern and no term"),
        (None, r"list.txt: no such file"),
    ],
)
def test_a_bad_list_is_named(content, message, tmp_path):
    if content is not None:
        (tmp_path / "list.txt").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        initialize(detector("gazetteers"), gazetteers=tmp_path / "list.txt")


def test_lists_reach_the_default_through_its_config(cli, corpus, tmp_path):
    cli("init", "mention_detector")
    (tmp_path / "places.txt").write_text("Oslo\n")
    overrides = {"paths.train": str(corpus), "paths.dev": str(corpus)}
    overrides |= {"paths.gazetteers": "places.txt", "training.max_steps": 1}
    with pytest.raises(ValueError, match="Set model.features.gazetteers to true"):
        train("mention_detector.cfg", tmp_path, overrides=overrides)
    overrides["components.mention_detector.model.features.gazetteers"] = True
    train("mention_detector.cfg", tmp_path, overrides=overrides)
    (tmp_path / "places.txt").unlink()
    nlp = spacy.load(tmp_path / "model-best")
    assert seen(nlp, lambda: nlp("In Oslo")) == [[[], [0, 2]]]


def cut(nlp, marked, path):
    DocBin(docs=[gold_doc(nlp, text) for text in marked]).to_disk(path)
    return list(build_corpus(path, sentences=1)(nlp))


def test_training_hides_what_only_the_current_document_contributed(tmp_path):
    nlp = detector("gazetteers", "triggers")
    marked = [
        "mayor [PER Ilse] came. mayor [PER Ilse] met [PER Tom].",
        "mayor [PER Tom] left. judge [PER Tom] left.",
        "judge [PER Tom] ran.",
        "judge [PER Tom] sat.",
        "judge [PER Tom] won.",
    ]
    data = cut(nlp, marked, tmp_path / "train.spacy")
    nlp.initialize(lambda: data)
    [in_training] = seen(nlp, lambda: nlp.update([data[1]], sgd=False))
    assert in_training == [[], [], [], [0, 2], []]
    assert seen(nlp, lambda: nlp.update([data[-1]], sgd=False)) == [[[3], [0, 2], [], []]]
    assert seen(nlp, lambda: nlp(data[1].text)) == [[[3], [0, 2], [], [0, 2], []]]


@pytest.mark.parametrize("is_cut", [True, False])
def test_in_training_the_cache_holds_earlier_gold(is_cut, tmp_path):
    nlp = detector("cache")
    marked = ["So [GPE Paris] fell to [PER Paris]. [PER Paris] and [PER Tom] fell.", "Tom."]
    data = cut(nlp, marked, tmp_path / "train.spacy") if is_cut else examples(nlp, marked)
    nlp.get_pipe("mention_detector").initialize(lambda: data, labels=["GPE", "PER"])
    assert seen(nlp, lambda: nlp.update(data[::-1], sgd=False)) == [
        [[]] * 6,
        [[1], [], [], [], []],
        [[], []],
    ]


def test_in_prediction_the_cache_holds_this_documents_predictions():
    nlp = detector("cache")
    data = examples(nlp, ["mayor [PER Lee] spoke.", "town [GPE Lee] grew."])
    fit(nlp, data, 100, rate=0.002)
    texts = ["mayor Lee spoke. Lee spoke again", "town Lee grew. Lee spoke"]
    segments = seen(nlp, lambda: list(nlp.pipe(texts)))
    assert segments == [[[]] * 4, [[]] * 4, [[0], [], []], [[1], []]]
    assert_same(nlp.pipe(texts), map(nlp, texts), "mentions")
