"""A tiny nested corpus, and quick ways to train on it and to look at results."""

import configparser
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import spacy
from spacy.cli.train import train
from spacy.lang.en import English
from spacy.tokens import DocBin
from spacy.training import Example
from spacy.util import filter_spans, fix_random_seed, load_config, load_model_from_config
from spacy.vocab import create_vocab
from thinc.api import Adam

from spacy_mdrnn.spans.records import Findings
from spacy_mdrnn.spans.table import span_table

ROOT = Path(__file__).parent.parent
FACTORIES = ["mention_detector", "span_proposer"]
KEYS = {"mention_detector": "mentions", "span_proposer": "mg"}

TEXT = "The mayor of Ghent met her."
NESTED = [("The mayor of Ghent", "PER"), ("Ghent", "GPE"), ("her", "PER")]
FLAT = [("The mayor of Ghent", "PER"), ("her", "PER")]
EXPECTED = {"mention_detector": FLAT, "span_proposer": NESTED}
MARKED = [
    "[PER The mayor of [GPE Ghent]] met [PER her].",
    "[PER Ilse Vos] chairs [ORG the [GPE Ghent] Harbour Board].",
    "[PER She] thanked [PER [PER her] brother] in [GPE Liège].",
    "Rain fell all night.",
    "Yesterday [ORG [GPE Belgium]] beat [PER the clock makers].",
]


def gold_doc(nlp, marked, key="mg"):
    """A Doc from text such as "[PER The mayor of [GPE Ghent]]", with `ents` too."""
    text, opened, spans = "", [], []
    for piece in re.split(r"(\[\w+ |\])", marked):
        if piece.startswith("["):
            opened.append((len(text), piece[1:-1]))
        elif piece == "]":
            start, label = opened.pop()
            spans.append((start, len(text), label))
        else:
            text += piece
    doc = nlp.make_doc(text)
    doc.spans[key] = [doc.char_span(*span) for span in spans]
    doc.ents = filter_spans(doc.spans[key])
    return doc


def examples(nlp, marked=MARKED, key="mg"):
    docs = [gold_doc(nlp, text, key) for text in marked]
    return [Example(nlp.make_doc(doc.text), doc) for doc in docs]


def small(*, noise=False, **settings):
    """A component's config with a small model, by default without any random noise."""
    rates = [
        "dropout",
        "word_dropout",
        "vector_dropout",
        "token_dropout",
        "lower_case",
        "upper_case",
    ]
    model = {
        "embed": {
            "width": 32,
            "hidden_width": 32,
            "char_width": 16,
            **dict.fromkeys([] if noise else rates, 0.0),
        },
        "encode": {"hidden_width": 24, **({} if noise else {"dropout": 0.0})},
        **settings.pop("model", {}),
    }
    return {"model": model, **settings}


def fit(nlp, data, steps=100, *, rate=0.01, initialize=True, **options):
    fix_random_seed(0)
    if initialize:
        nlp.initialize(lambda: data)
    optimizer = Adam(rate, use_averages=False)
    for _ in range(steps):
        nlp.update(data, sgd=optimizer, **options)
    return nlp


def trained(factory, steps=100, nlp=None, **settings):
    nlp = nlp or spacy.blank("en")
    nlp.add_pipe(factory, config=small(**settings))
    return fit(nlp, examples(nlp), steps)


def with_vectors(seed):
    nlp = spacy.blank("en")
    rows = np.random.default_rng(seed).normal(size=(4, 8)).astype("f")
    for word, row in zip(["mayor", "Ghent", "her", "brother"], rows, strict=True):
        nlp.vocab.set_vector(word, row)
    return nlp


def pairs(spans):
    return [(span.text, span.label_) for span in spans]


def found(doc, key):
    return pairs(doc.spans[key])


def load(path):
    vocab = create_vocab("en", English.Defaults)  # a tokenizer takes longer than most tests
    return list(DocBin().from_disk(path).get_docs(vocab))


def write(folder, files):
    """Each file's content is text or bytes. Gives the folder."""
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def weights(pipe):
    return pipe.model.shims[0].files()["model.safetensors"]


def assert_same(docs, others, key):
    """The same spans, with the same scores to 1e-4."""
    for doc, other in zip(docs, others, strict=True):
        groups = doc.spans[key], other.spans[key]
        offsets = [[(s.start, s.end, s.label_) for s in group] for group in groups]
        assert offsets[0] == offsets[1]
        np.testing.assert_allclose(*(group.attrs["scores"] for group in groups), atol=1e-4)


def python(*arguments, executable=sys.executable, timeout=300, **options):
    """Run Python in a process of its own, and return what it printed."""
    command = [executable, *map(str, arguments)]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=timeout, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def setup_option(name):
    """The entries of a list under `[options]` in setup.cfg."""
    setup = configparser.ConfigParser()
    setup.read(ROOT / "setup.cfg")
    return setup["options"][name].split()


def copy_of_the_source(folder):
    """What a clone would have, with the changes that are not yet committed."""
    listed = subprocess.check_output(
        ["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True
    )
    for name in listed.splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    return folder


CELLS = ["elman", "jordan", "elman_gru", "jordan_gru"]


def from_config(name, nlp=None, **settings):
    """A pipeline with a shipped config's detector. `encode__cell=` is `model.encode.cell`."""
    prefix = "components.mention_detector.model."
    overrides = {prefix + key.replace("__", "."): value for key, value in settings.items()}
    config = load_config(ROOT / f"spacy_mdrnn/configs/{name}.cfg", overrides=overrides)
    nlp = nlp or spacy.blank("en")
    component = config["components"]["mention_detector"]
    nlp.add_pipe(component.pop("factory"), config=component)
    return nlp


def from_whole_config(name, **overrides):
    """An untrained pipeline from a shipped config. `a__b=` overrides `a.b`."""
    overrides = {key.replace("__", "."): value for key, value in overrides.items()}
    config = load_config(
        ROOT / f"spacy_mdrnn/configs/{name}.cfg", overrides, interpolate=True
    )
    return load_model_from_config(config, auto_fill=True)


def small_mgepn(transformer=None, **settings):
    """The overrides of a narrow MGEPN without dropout. `a__b=` is its `model.a.b`."""
    sizes = {
        "embed": ["char_width", "hidden_width"],
        "encode": ["word_width", "sentence_width"],
        "classify": ["entity_width", "context_width", "hidden_width"],
    }
    model = {f"{stage}__{name}": 24 for stage, names in sizes.items() for name in names}
    model |= {f"{stage}__dropout": 0.0 for stage in sizes}
    model |= {"propose__samples_per_sentence": 99, "tok2vec__max_pieces": 16, **settings}
    overrides = {f"components__span_proposer__model__{k}": v for k, v in model.items()}
    return {**overrides, "paths__transformer": transformer and str(transformer)}


def train_briefly(name, corpus):
    """Trains a converted corpus's config for two steps, and gives the model's labels."""
    overrides = {f"paths.{split}": f"{corpus}/{split}.spacy" for split in ("train", "dev")}
    overrides |= {"training.max_steps": 2, "training.eval_frequency": 2}
    train(f"{corpus}/{name}.cfg", f"{corpus}/model", overrides=overrides)
    return spacy.load(f"{corpus}/model/model-best").get_pipe(name).labels


def with_details(data):
    """Gives each gold mention a kind by its form, and its first noun-like word as its head."""
    for example in data:
        group = example.reference.spans["mg"]
        group.attrs["kinds"] = [
            "pronoun"
            if len(s) == 1 and s[0].is_stop
            else "nominal"
            if s[0].is_stop
            else "name"
            for s in group
        ]
        group.attrs["heads"] = [int(len(span) > 1) for span in group]
    return data


def with_names(nlp):
    """The tiny corpus, and then its texts again as a corpus of bare names."""
    names = examples(
        nlp,
        [
            "The mayor of [LOC Ghent] met her.",
            "[PER Ilse Vos] chairs the [ORG Ghent Harbour Board].",
            "She thanked her brother in [LOC Liège].",
        ],
    )
    for example in names:
        example.reference.spans["mg"].attrs["bare_names"] = True
    return [*examples(nlp), *names]


def as_findings(mentions):
    """Scored spans, as a component's `set_annotations` takes them."""
    return Findings(mentions, [], []).map(span_table)
