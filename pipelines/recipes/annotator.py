"""The annotator: a span_proposer that learns the gold from the reader's stored states.

It adds what en_core_web_trf does not find, which is whole mentions, and gives a second
opinion on names. As the transformer does not run again, it trains in minutes.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from numpy.typing import NDArray
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from spacy_mdrnn.annotations.gold import has_bare_names
from spacy_mdrnn.corpus.pieces import cut_gold
from spacy_mdrnn.training.plan import load_template
from spacy_mdrnn.training.run import Run

from .readings import Reading
from .web_gold import read_gold

_BATCH_WORDS, _DROPOUT = 1200, 0.25
# Names are learned sooner than whole mentions, so GUM gets most of the time.
_COPIES_OF_MENTIONS = 4


def with_states(doc: Doc, reading: Reading, offset: int = 0) -> Doc:
    """Give each token the state of the word that holds its start, as `doc.tensor`."""
    starts = np.array([token.idx + offset for token in doc])
    doc.tensor = reading.states[(reading.starts.searchsorted(starts, "right") - 1).clip(0)]
    return doc


@spacy.registry.architectures("recipes.StoredStates.v1")
def build_stored_states() -> Model:
    return Model("stored_states", _stored_states)


def _stored_states(
    model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[NDArray[Any]], Callable[[Any], None]]:
    # A few of RoBERTa's features are many times larger than the rest.
    return [2 * doc.tensor.astype(np.float32).clip(-2, 2) for doc in docs], lambda _: None


@spacy.registry.readers("recipes.ReadGold.v1")
def build_read_gold(path: Path, sentences: int) -> Callable[[Language], Iterator[Example]]:
    return partial(_examples, Path(path), sentences)


def _examples(folder: Path, sentences: int, nlp: Language) -> Iterator[Example]:
    for gold, reading in read_gold(folder, nlp.vocab):
        offset, is_mentions = 0, not has_bare_names(gold)
        for piece in cut_gold(gold, sentences, raw=True) if sentences else [gold]:
            example = Example(with_states(nlp.make_doc(piece.text), reading, offset), piece)
            offset += len(piece.text)
            if sentences:
                yield from [example] * (_COPIES_OF_MENTIONS if is_mentions else 1)
            elif is_mentions:
                yield example


def train_annotator(gold: Path, output: Path, steps: int) -> Path:
    """Gives the folder of the model."""
    config = load_template("span_proposer_trf")
    component = config["components"]["span_proposer"]
    component["segmenter"] = load_template("span_proposer")["components"]["span_proposer"][
        "segmenter"
    ]
    component["model"]["tok2vec"] = {"@architectures": "recipes.StoredStates.v1"}
    for split, sentences in (("train", 1), ("dev", 0)):
        config["corpora"][split] = {
            "@readers": "recipes.ReadGold.v1",
            "path": str((gold / split).resolve()),
            "sentences": sentences,
        }
    training = config["training"]
    training.update(max_steps=steps, eval_frequency=steps // 2, dropout=_DROPOUT)
    training["batcher"].update(min_words=_BATCH_WORDS, max_words=_BATCH_WORDS)
    training["optimizer"] = load_template("span_proposer")["training"]["optimizer"]
    training["optimizer"]["learn_rate"]["initial_rate"] = 0.002
    output.mkdir(parents=True, exist_ok=True)
    return Run(config=config, corpora={}).train_in(output)
