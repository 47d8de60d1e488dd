"""The whole of `pretrain`: passages, the teacher's pass, the student's, and the saved base."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import spacy
import torch
from spacy.language import Language
from spacy.util import load_model_from_config
from spacy.vocab import Vocab
from thinc.api import fix_random_seed

from ...components.threads import torch_threads
from ...errors import InputError
from ...files.jobs import Job, checksum
from ...labelling.sample import REJECTS, Sample
from ...labelling.teacher_pass import in_shards
from ...model import bridge
from ...model.shim import NetworkShim, get_shim
from ...model.statistics import CorpusStatistics
from ...progress import logger
from ...text.tokenizer import blank
from ..plan import Start, load_template
from .student import Student
from .teacher import Teacher
from .teacher_outputs import OutputShard, read_words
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

    teaching: Teaching
    sample: Sample
    start: Start
    epochs: int
    hidden_width: int
    depth: int
    license: str

    def run(self, job: Job, processes: int) -> None:
        vectors, seed = self.start.vectors, self.sample.seed
        vocab = (blank(self.start.lang) if vectors is None else spacy.load(vectors)).vocab
        if vectors is not None and not vocab.vectors.size:
            raise InputError(f"--vectors {vectors}: the pipeline has no word vectors.")
        # First, so that a wrong name stops the run before the text is read.
        teacher = self.teaching.load().checksum()
        passages = self.sample.shuffled(job.result / REJECTS)
        options = [
            self.epochs,
            self.hidden_width,
            self.depth,
            self.license,
            self.start.lang,
            seed,
        ]
        job.begin(
            {
                "teacher": teacher,
                "sample": checksum(*passages),
                "vectors": self.start.checksums(),
                "setting": options,
            }
        )
        if job.is_finished():
            logger.info(
                "Going on with the base of the same run before. --restart trains anew"
            )
            return
        batches = list(in_shards(passages, _SHARD_WORDS))
        shards = self.teaching.run(batches, job.output / LESSONS, processes)

        fix_random_seed(seed)
        nlp, shim, words = self._new_student(self.teaching.load(), shards, vocab)
        learns_spans = self.teaching.load().component is not None
        self.teaching.unload()
        student = Student(
            shim,
            nlp.vocab,
            state_width=OutputShard.read(shards[0]).states.shape[1],
            learns_spans=learns_spans,
            bfloat16=self.teaching.bfloat16,
        )
        with torch_threads(1):
            student.train(
                shards, epochs=self.epochs, seed=seed, checkpoint=job.work / "student.pt"
            )
        if not learns_spans:
            decoder: Any = shim.network.decoder
            torch.nn.init.zeros_(decoder.output.weight)
        name = self.teaching.teacher
        nlp.meta.update(
            name="base",
            license=self.license,
            pretrained={
                "teacher": Path(name).name if learns_spans else name,
                "tokens": words,
                "epochs": self.epochs,
            },
        )
        nlp.to_disk(job.result / BASE)
        job.publish()

    def _new_student(
        self, teacher: Teacher, shards: list[Path], vocab: Vocab
    ) -> tuple[Language, NetworkShim, int]:
        """It has the teacher's component and labels. Also gives the number of tokens."""
        config = load_template(teacher.factory, self.start.lang)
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
        statistics = CorpusStatistics(shim.architecture.features)
        statistics.words = Counter(word for path in shards for word in read_words(path))
        if teacher.component is None:
            shim.add_labels([_NO_LABEL])
        else:
            known = teacher.component.spec
            shim.spec = replace(known, contextual_width=0, embed=None)
            statistics.has_kinds, statistics.has_heads = known.has_kinds, known.has_heads
        bridge.initialize(pipe.model, statistics, vocab, {})
        return nlp, shim, statistics.words.total()
