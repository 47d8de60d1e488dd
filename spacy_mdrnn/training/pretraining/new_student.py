"""From a teacher's shards to a pipeline with a trained student."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from spacy.language import Language
from spacy.util import load_model_from_config
from spacy.vocab import Vocab
from thinc.api import fix_random_seed

from ...components.threads import torch_threads
from ...model import bridge
from ...model.architecture import Spec
from ...model.shim import get_shim
from ...model.statistics import CorpusStatistics
from ...model.warm_start import Base
from ..plan import load_template
from .student import Student
from .teacher_outputs import OutputShard, read_words

# A component needs a label. A base that has learned none never gives this one.
_NO_LABEL = "UNTRAINED"
# With millions of words to learn from, most of the noise that a corpus needs only slows.
_EMBED_NOISE = {"dropout": 0.05, "word_dropout": 0.15, "token_dropout": 0.02}
_OTHER_DROPOUT = 0.05
_PEAK_RATE, _RATE_FROM_A_BASE = 0.008, 0.005


@dataclass(frozen=True, kw_only=True)
class NewStudent:
    factory: str
    known: Spec | None  # the teacher's labels and joins, if it finds spans
    vocab: Vocab  # with the word vectors
    lang: str
    hidden_width: int
    depth: int
    bfloat16: bool
    base: Base | None = None  # It overrules the vectors and the sizes above.

    def train(
        self, shards: list[Path], epochs: int, seed: int, checkpoint: Path
    ) -> Language:
        """A shard that is listed twice is seen twice in each epoch."""
        fix_random_seed(seed)
        words = Counter(word for path in dict.fromkeys(shards) for word in read_words(path))
        nlp = self._pipeline(words)
        pipe: Any = nlp.get_pipe(self.factory)
        student = Student(
            shim := get_shim(pipe.model),
            nlp.vocab,
            state_width=OutputShard.read(shards[0]).states.shape[1],
            learns_spans=self.known is not None,
            bfloat16=self.bfloat16,
            peak_rate=_RATE_FROM_A_BASE if self.base else _PEAK_RATE,
        )
        with torch_threads(1):
            student.train(shards, epochs=epochs, seed=seed, checkpoint=checkpoint)
        if self.known is None:
            decoder: Any = shim.network.decoder
            torch.nn.init.zeros_(decoder.output.weight)
        nlp.meta["pretrained"] = {"tokens": words.total(), "epochs": epochs}
        return nlp

    def _pipeline(self, words: Counter[str]) -> Language:
        config = load_template(self.factory, self.lang)
        model = config["components"][self.factory]["model"]
        model["embed"].update(_EMBED_NOISE)
        model["encode"].update(
            hidden_width=self.hidden_width, depth=self.depth, dropout=_OTHER_DROPOUT
        )
        if "classify" in model:
            model["classify"]["dropout"] = _OTHER_DROPOUT
        nlp = load_model_from_config(config, auto_fill=True)
        pipe: Any = nlp.get_pipe(self.factory)
        shim = get_shim(pipe.model)
        statistics = CorpusStatistics(shim.architecture.features)
        statistics.words = words
        if (known := self.known) is None:
            shim.add_labels([_NO_LABEL])
        else:
            shim.spec = replace(known, contextual_width=0, embed=None)
            statistics.has_kinds, statistics.has_heads = known.has_kinds, known.has_heads
        bridge.initialize(pipe.model, statistics, self.vocab, {}, self.base)
        return nlp
