"""The whole of `pretrain`: passages, the teacher's pass, the student's, and the saved base."""

from dataclasses import dataclass
from pathlib import Path

import spacy

from ...errors import InputError
from ...files.jobs import Job, checksum
from ...labelling.sample import REJECTS, Sample
from ...labelling.teacher_pass import in_shards
from ...progress import logger
from ...text.tokenizer import blank
from ..plan import Start
from .new_student import NewStudent
from .teacher import add_cuts
from .teaching import Teaching

BASE, LESSONS = "base", "lessons"
_SHARD_WORDS = 40_000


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

        loaded = self.teaching.load()
        student = NewStudent(
            factory=loaded.factory,
            known=loaded.known,
            vocab=vocab,
            lang=self.start.lang,
            hidden_width=self.hidden_width,
            depth=self.depth,
            bfloat16=self.teaching.bfloat16,
        )
        cuts, licence = loaded.learned_cuts, loaded.licence
        del loaded
        self.teaching.unload()
        nlp = student.train(shards, self.epochs, seed, job.work / "student.pt")
        add_cuts(nlp, cuts)
        name = self.teaching.teacher
        nlp.meta.update(name="base", license=self.license)
        title = Path(name).name if Path(name).exists() else name
        nlp.meta["pretrained"].update(teacher=title, teacher_license=licence)
        nlp.to_disk(job.result / BASE)
        job.publish()
