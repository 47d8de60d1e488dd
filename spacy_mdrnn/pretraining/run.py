"""The whole of `pretrain`: passages, the teacher's pass, the student's, and the saved base."""

import hashlib
import json
import random
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import spacy
import torch
from spacy.language import Language
from spacy.training.batchers import minibatch_by_words
from spacy.util import load_model_from_config
from spacy.vocab import Vocab
from thinc.api import Config, fix_random_seed

from ..batch.inputs import find_inputs
from ..corpus.docbin import read_gold
from ..errors import InputError
from ..files.writing import folder_written_whole
from ..labelling.held_out import HeldOut
from ..labelling.passages import Sample
from ..models import bridge
from ..models.shim import NetworkShim, get_shim
from ..models.survey import Survey
from ..pipeline.threads import torch_threads
from ..pipeline.tokenizer import blank
from .lessons import Shard, read_words
from .student import Student
from .teacher import Teacher
from .teaching import Teaching

BASE, LESSONS = "base", "lessons"
_SHARD_WORDS = 40_000
# A component needs a label. A base that has learned none never gives this one.
_NO_LABEL = "UNTRAINED"
# With millions of words to learn from, most of the noise that a corpus needs only slows.
_EMBED_NOISE = {"dropout": 0.05, "word_dropout": 0.15, "token_dropout": 0.02}
_OTHER_DROPOUT = 0.05


@dataclass(frozen=True, kw_only=True)
class Pretraining:
    """docs/base.md describes the settings, as options of `pretrain`."""

    text: Path
    output: Path
    teacher: str
    configs: dict[str, Config]  # the default one of each component
    lang: str
    vectors: str | None
    words: int | None
    epochs: int
    hidden_width: int
    depth: int
    held_out: list[Path]
    license: str
    seed: int
    encoding: str
    text_key: str
    processes: int
    bfloat16: bool
    gpu_id: int
    report: Callable[[str], None]

    def run(self) -> Path:
        """Gives the folder of the base."""
        if not hasattr(torch.optim, "Muon"):
            raise ImportError(
                "pretrain needs torch 2.9 or later. Run: pip install -U torch"
            )
        vocab = (
            blank(self.lang) if self.vectors is None else spacy.load(self.vectors)
        ).vocab
        if self.vectors is not None and not vocab.vectors.size:
            raise InputError(f"--vectors {self.vectors}: the pipeline has no word vectors.")
        teaching = Teaching(
            teacher=self.teacher,
            lang=self.lang,
            bfloat16=self.bfloat16,
            gpu_id=self.gpu_id,
            folder=self.output / LESSONS,
        )
        teaching.load()  # so that a wrong name stops the run before the text is read
        shards = teaching.run(self._passages(), self.processes, self.report)
        fix_random_seed(self.seed)
        nlp, shim, words = self._new_student(teaching.load(), shards, vocab)
        learns_spans = teaching.load().component is not None
        teaching.unload()

        student = Student(
            shim,
            nlp.vocab,
            state_width=Shard.read(shards[0]).states.shape[1],
            learns_spans=learns_spans,
            bfloat16=self.bfloat16,
        )
        with torch_threads(1):
            student.train(
                shards,
                epochs=self.epochs,
                seed=self.seed,
                checkpoint=self._checkpoint(nlp, shards),
                report=self.report,
            )
        if not learns_spans:
            head: Any = shim.network.head
            torch.nn.init.zeros_(head.output.weight)
        nlp.meta.update(
            name="base",
            license=self.license,
            pretrained={
                "teacher": Path(self.teacher).name if learns_spans else self.teacher,
                "tokens": words,
                "epochs": self.epochs,
            },
        )
        with folder_written_whole(self.output / BASE) as partial:
            nlp.to_disk(partial)
        return self.output / BASE

    def _passages(self) -> list[list[str]]:
        """By shard. More `words` add shards, and leave the earlier ones as they are."""
        vocab = blank(self.lang).vocab
        sample = Sample(
            sources=find_inputs(self.text, self.encoding, [self.output]),
            text_key=self.text_key,
            held_out=HeldOut(
                doc.text for data in self.held_out for doc in read_gold(data, vocab)
            ),
            words=None,
            seed=self.seed,
        )
        passages, summary = sample.read(self.output / "rejects.jsonl")
        for line in summary[1:]:
            self.report(line)
        random.Random(self.seed).shuffle(passages)
        taken, words = [], 0
        for passage in passages:
            if self.words is None or words < self.words:
                taken.append(passage)
                words += _count_words(passage)
        self.report(f"Took {words:,} of {sum(map(_count_words, passages)):,} words")
        return list(minibatch_by_words(taken, _SHARD_WORDS, 0.0, get_length=_count_words))

    def _new_student(
        self, teacher: Teacher, shards: list[Path], vocab: Vocab
    ) -> tuple[Language, NetworkShim, int]:
        """It has the teacher's component and labels. Also gives the number of tokens."""
        config = self.configs[teacher.factory].copy()
        config["nlp"]["lang"] = self.lang
        model = config["components"][teacher.factory]["model"]
        model["embed"].update(_EMBED_NOISE)
        model["encode"].update(
            hidden_width=self.hidden_width, depth=self.depth, dropout=_OTHER_DROPOUT
        )
        if "classify" in model:
            model["classify"]["dropout"] = _OTHER_DROPOUT
        nlp = load_model_from_config(config, auto_fill=True)
        teacher.pass_on_cuts(nlp)
        pipe: Any = nlp.get_pipe(teacher.factory)
        shim = get_shim(pipe.model)
        survey = Survey(shim.architecture.features)
        survey.words = Counter(word for path in shards for word in read_words(path))
        if teacher.component is None:
            shim.add_labels([_NO_LABEL])
        else:
            known = teacher.component.spec
            shim.spec = replace(known, contextual_width=0, embed=None)
            survey.has_kinds, survey.has_heads = known.has_kinds, known.has_heads
        bridge.initialize(pipe.model, survey, vocab, {})
        return nlp, shim, survey.words.total()

    def _checkpoint(self, nlp: Language, shards: list[Path]) -> Path:
        """Named for the run's settings, so that no other run goes on from it."""
        names = [path.name for path in shards]
        settings = nlp.config.to_str(), names, self.vectors, self.epochs, self.seed
        digest = hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:16]
        return self.output / LESSONS / f"student-{digest}.pt"


def _count_words(passage: str) -> int:
    """Between spaces, or by its length for a script that has none."""
    return max(len(passage.split()), len(passage) // 12)
