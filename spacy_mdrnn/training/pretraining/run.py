"""The whole of `pretrain`: passages, the teacher's pass, the student's, and the saved base."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import spacy
from spacy.tokens import Doc

from ...components.loading import inherit_licence
from ...corpus.labels import LabelRules
from ...corpus.loader import load_gold
from ...errors import InputError
from ...files.guard import guarded
from ...files.jobs import Job, checksum, output_job
from ...files.paths import name_of, path_of
from ...progress import logger
from ...teachers.choice import TeacherChoice
from ...teachers.sample import REJECTS, PlainText, TextPassage, count_words
from ...teachers.states import STUDENTS_WIDTH
from ...teachers.teacher import Teacher
from ...teachers.teacher_pass import fit_reduction, teacher_pass
from ...text.tokenizer import blank, learned_rules
from ..plan import Start
from .new_student import NewStudent
from .with_gold import GoldTeaching

BASE, LESSONS, CORPUS = "base", "lessons", "corpus"


@dataclass(frozen=True, kw_only=True)
class Pretraining:
    """The options of `pretrain`, whose docstring describes them."""

    teacher: TeacherChoice
    text: PlainText
    start: Start
    epochs: int
    hidden_width: int
    depth: int
    license: str
    rename: LabelRules
    annotator_steps: int
    processes: int

    def run(
        self, gold: list[Any], held_out: list[Any], output: Path, restart: bool
    ) -> None:
        inputs = [
            self.text.data,
            self.teacher.name,
            *self.start.pipelines,
            *gold,
            *held_out,
        ]
        with (
            guarded(inputs=map(path_of, inputs), folders=[output / LESSONS]),
            output_job(
                output, inputs, [REJECTS], [*[CORPUS] * bool(gold), BASE], restart
            ) as job,
        ):
            sample = self.text.sample(output, [doc.text for doc in self._docs(held_out)])
            self.start.check_language(sample.texts(), name_of(self.text.data, "The text"))
            # The teacher comes first, so that a wrong name stops the run before the text is read.
            with self.teacher.loaded() as teacher:
                student = self._student(teacher, has_gold=bool(gold))
                # A teacher that finds whole mentions itself needs no annotator.
                steps = self.annotator_steps if teacher.is_flat else 0
                docs = self._docs(gold)
                teaching = (
                    GoldTeaching.of(docs, self.rename.pairs(), steps) if gold else None
                )
                origin = {"teacher": teacher.title, "teacher_license": teacher.licence}
                passages = sample.shuffled(job.result / REJECTS)
                self._begin(job, teacher, passages, teaching)
                if job.is_finished():
                    logger.info(
                        "Going on with the base of the same run before. --restart trains anew"
                    )
                    return
                shards = self._teach(job, passages, teaching)
            del teacher
            nlp = student.train(shards, self.epochs, sample.seed, job.work / "student.pt")
            nlp.meta["name"] = "base"
            nlp.meta["pretrained"].update(origin)
            inherit_licence(nlp, {"license": self.license})
            nlp.to_disk(job.result / BASE)
            job.publish()

    def _docs(self, corpora: list[Any]) -> list[Doc]:
        nlp = blank(self.start.lang)
        return [doc for data in corpora for doc in load_gold(data, nlp, self.text.encoding)]

    def _begin(
        self,
        job: Job,
        teacher: Teacher,
        passages: list[TextPassage],
        gold: GoldTeaching | None,
    ) -> None:
        sizes = [self.epochs, self.hidden_width, self.depth]
        job.begin(
            {
                "teacher": teacher.checksum,
                "sample": checksum(*passages),
                "gold": gold and gold.checksum(),
                "base or vectors": self.start.checksums(),
                "setting": [*sizes, self.license, self.start.lang, self.text.seed],
            }
        )

    def _teach(
        self, job: Job, passages: list[TextPassage], gold: GoldTeaching | None
    ) -> list[Path]:
        """Gives the shards that the student learns from."""
        folder = job.output / LESSONS
        reduction = fit_reduction(self.teacher, passages, folder)
        shards = teacher_pass(
            self.teacher,
            passages,
            folder,
            processes=self.processes,
            words=sum(count_words(passage.text) for passage in passages),
            reduction=reduction,
            # An annotator needs the whole states.
            state_width=None if gold and gold.steps else STUDENTS_WIDTH,
        )
        if gold is None:
            return shards
        corpus = job.result / CORPUS
        return gold.teach(
            self.teacher, shards, reduction, self.start, self.processes, corpus
        )

    def _student(self, teacher: Teacher, *, has_gold: bool) -> NewStudent:
        start = self.start
        vocab = (spacy.load(start.vectors) if start.vectors else blank(start.lang)).vocab
        if start.vectors and not vocab.vectors.size:
            raise InputError(
                f"--vectors {start.vectors}: the pipeline has no word vectors."
            )
        is_flat = teacher.is_flat and not has_gold
        return NewStudent(
            factory="mention_detector" if is_flat else "span_proposer",
            lang=start.lang,
            tokenizer_rules=(
                learned_rules(spacy.load(start.base))
                if start.base
                else teacher.tokenizer_rules
            ),
            joins=teacher.joins,
            vocab=vocab,
            hidden_width=self.hidden_width,
            depth=self.depth,
            base=start.base,
            bfloat16=self.teacher.bfloat16,
        )
