"""From the shards of a teacher's readings to a pipeline with a trained student."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from spacy.language import Language
from spacy.util import load_model_from_config
from spacy.vocab import Vocab
from thinc.api import fix_random_seed

from ...annotations.tokens import token_texts
from ...components.loading import open_base
from ...components.threads import torch_threads
from ...model import bridge
from ...model.shim import NetworkShim, get_shim
from ...model.statistics import CorpusStatistics
from ...progress import progress
from ...teachers.readings import load_readings
from ...teachers.states import STUDENTS_WIDTH
from ...text.segmenter.breaks import Joins
from ...text.tokenizer import LearnedRules, add_learned_rules
from ..plan import load_template
from .student import Student

# A component needs a label. A base that has learned none never gives this one.
_NO_LABEL = "UNTRAINED"
# With millions of words to learn from, most of the noise that a corpus needs only slows.
_EMBED_NOISE = {"dropout": 0.05, "word_dropout": 0.15, "token_dropout": 0.02}
_OTHER_DROPOUT = 0.05
_PEAK_RATE, _RATE_FROM_A_BASE = 0.008, 0.003


@dataclass(frozen=True, kw_only=True)
class NewStudent:
    factory: str
    lang: str
    tokenizer_rules: LearnedRules
    joins: Joins
    vocab: Vocab  # with the word vectors
    hidden_width: int
    depth: int
    base: str | None  # It overrules the vectors and the sizes above.
    bfloat16: bool

    def train(
        self, shards: list[Path], epochs: int, seed: int, checkpoint: Path
    ) -> Language:
        fix_random_seed(seed)
        nlp = self._untrained_pipeline()
        pipe: Any = nlp.get_pipe(self.factory)
        statistics = _survey(shards, nlp, shim := get_shim(pipe.model))
        if not (learns_spans := bool(shim.spec.labels)):
            shim.add_labels([_NO_LABEL])
        base = None if self.base is None else open_base(self.base, 1.0, pipe, nlp)
        shim.set_joins(self.joins | (base.shim.spec.joins if base else frozenset()))
        bridge.initialize(pipe.model, statistics, self.vocab, {}, base)
        pipe.host.update_config(
            pipe, {"model": shim.architecture.config_changes(shim.spec)}
        )
        states: Any = next(load_readings(shards)).states
        student = Student(
            shim,
            nlp,
            state_width=min(states.shape[1], STUDENTS_WIDTH),
            learns_spans=learns_spans,
            bfloat16=self.bfloat16,
            peak_rate=_RATE_FROM_A_BASE if base else _PEAK_RATE,
        )
        with torch_threads(1):
            student.train(shards, epochs=epochs, seed=seed, checkpoint=checkpoint)
        if not learns_spans:
            decoder: Any = shim.network.decoder
            torch.nn.init.zeros_(getattr(decoder, "classifier", decoder).output.weight)
        nlp.meta["pretrained"] = {"tokens": statistics.words.total(), "epochs": epochs}
        return nlp

    def _untrained_pipeline(self) -> Language:
        config = load_template(self.factory, self.lang)
        model = config["components"][self.factory]["model"]
        model["embed"].update(_EMBED_NOISE)
        model["encode"].update(
            hidden_width=self.hidden_width, depth=self.depth, dropout=_OTHER_DROPOUT
        )
        if "classify" in model:
            model["classify"]["dropout"] = _OTHER_DROPOUT
        nlp = load_model_from_config(config, auto_fill=True)
        add_learned_rules(nlp, self.tokenizer_rules)
        return nlp


def _survey(shards: list[Path], nlp: Language, shim: NetworkShim) -> CorpusStatistics:
    """Count the words of the readings, and give the student the labels that they have."""
    statistics = CorpusStatistics(shim.architecture.features)
    labels: set[str] = set()
    name_labels: set[str] = set()
    for shard in progress(shards, "Collecting the words", "shards"):
        with nlp.memory_zone():
            for reading in load_readings([shard]):
                words = token_texts([nlp.make_doc(reading.text)])
                statistics.words.update(word for word in words if not word.isspace())
                labels.update(span.label for span in reading.mentions)
                name_labels.update(span.label for span in reading.names or ())
                statistics.has_kinds |= any(span.kind for span in reading.mentions)
                statistics.has_heads |= any(span.head for span in reading.mentions)
    shim.add_labels(sorted(labels), sorted(name_labels))
    return statistics
