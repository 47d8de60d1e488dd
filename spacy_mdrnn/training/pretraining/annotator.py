"""The annotator: a span_proposer that learns the gold's mentions from a teacher's stored states.

So a teacher that knows only entities, or none, can label whole mentions. As its transformer
does not run again, the annotator trains in minutes.
"""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import spacy
from numpy.typing import NDArray
from spacy.attrs import IDX
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ...components.loading import our_components
from ...corpus.docbin import read_converted, write_docbin
from ...files.writing import write_json
from ...model.request import Request
from ...teachers.readings import Reading, TeacherSpan, by_character, load_readings
from ...teachers.transformer_pipelines import FAINT
from ..plan import load_template, set_steps
from ..run import Run

_STATES, _READER = "spacy_mdrnn_stored_states", "spacy_mdrnn_read_gold"
_BATCH_WORDS, _DROPOUT, _LEARN_RATE = 1200, 0.25, 0.002
_DEV_PASSAGES = 100


def train_annotator(
    gold: list[Doc], shards: list[Path], folder: Path, *, lang: str, steps: int, gpu_id: int
) -> Path:
    """Gives the folder of the model. Each reading's id is the index of its gold Doc."""
    write_docbin(folder / "gold.spacy", gold)
    write_json(folder / "shards.json", [str(shard.resolve()) for shard in shards])
    config, default = (
        load_template(name, lang) for name in ("span_proposer_trf", "span_proposer")
    )
    config["components"]["span_proposer"]["model"]["tok2vec"] = {"@architectures": _STATES}
    for split, limit in (("train", 0), ("dev", _DEV_PASSAGES)):
        config["corpora"][split] = {
            "@readers": _READER,
            "folder": str(folder),
            "limit": limit,
        }
    config["initialize"]["tokenizer"] = {"learn": False}
    training = config["training"]
    training.update(dropout=_DROPOUT, optimizer=default["training"]["optimizer"])
    training["batcher"].update(min_words=_BATCH_WORDS, max_words=_BATCH_WORDS)
    training["optimizer"]["learn_rate"]["initial_rate"] = _LEARN_RATE
    training["score_weights"]["spans_mg_f"] = (
        0.0  # So the last model is taken for the best.
    )
    set_steps(config, steps)
    return Run(config=config, corpora={}, gpu_id=gpu_id).train_in(folder)


class Annotator:
    def __init__(self, folder: Path, base: str | None) -> None:
        """Load a trained annotator. A base with the same labels gives a second opinion.

        On GUM's dev set, the mean of the two is one or two points better than either.
        """
        self._nlp = spacy.load(folder)
        own: Any = self._nlp.get_pipe("span_proposer")
        others = our_components(spacy.load(base)).values() if base else ()
        self._pipes = [own, *(pipe for pipe in others if {*pipe.labels} == {*own.labels})]

    def mentions(self, readings: list[Reading]) -> Iterator[list[TeacherSpan]]:
        """Gives each text's possible mentions, with the mean of the opinions as their scores."""
        docs = [_with_states(self._nlp.make_doc(r.text), r) for r in readings]
        request = Request(docs=docs, with_runners_up=True, least_score=FAINT)
        opinions = [
            by_character(docs, pipe.model.predict(request).mentions, pipe.labels)
            for pipe in self._pipes
        ]
        for of_a_text in zip(*opinions, strict=True):
            means: dict[tuple[Any, ...], Any] = {}
            for span in (span for spans in of_a_text for span in spans):
                earlier = means.get(span[:3], span._replace(score=0.0))
                means[span[:3]] = earlier._replace(
                    score=earlier.score + span.score / len(opinions)
                )
            yield [span for span in means.values() if span.score >= FAINT]


def _with_states(doc: Doc, reading: Reading) -> Doc:
    doc.tensor = reading.states_at(doc.to_array(IDX).astype(np.int64))
    return doc


@spacy.registry.architectures(_STATES)
def _build_stored_states() -> Model:
    return Model("stored_states", _stored_states)


def _stored_states(
    model: Model, docs: list[Doc], is_train: bool
) -> tuple[list[NDArray[Any]], Callable[[Any], None]]:
    return [doc.tensor.astype(np.float32) for doc in docs], lambda _: None


@spacy.registry.readers(_READER)
def _build_reader(folder: Path, limit: int) -> Callable[[Language], Iterator[Example]]:
    return partial(_examples, Path(folder), limit)


def _examples(folder: Path, limit: int, nlp: Language) -> Iterator[Example]:
    gold = list(read_converted(folder / "gold.spacy", nlp.vocab))
    shards = map(Path, json.loads((folder / "shards.json").read_text("utf-8")))
    for count, reading in enumerate(load_readings(shards), 1):
        reference = gold[int(reading.id)]
        yield Example(_with_states(nlp.make_doc(reference.text), reading), reference)
        if count == limit:
            return
