"""The whole of `distill`: a teacher labels plain text, and a student learns that and any gold."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.gold import GOLD_KEY
from ..corpus.docbin import write_docbin
from ..corpus.labels import LabelRules
from ..corpus.loader import load_gold
from ..defaults import COMPONENTS
from ..errors import InputError
from ..files.guard import check_writable
from ..files.jobs import Job, output_job
from ..files.paths import name_of, path_of
from ..labelling.silver import Silver
from ..labelling.teacher_labels import LABEL_FILES, label_sample, signature
from ..progress import logger
from ..teachers.choice import TeacherChoice
from ..teachers.sample import PlainText
from ..text.language import DEFAULT_LANGUAGE
from ..text.tokenizer import blank
from .plan import AUTO, NO_BASE, Plan, RunOptions, Start, load_template
from .run import BEST, LAST, Run

_WORDS_IN_MEMORY = 500_000  # Without gold, more than these are streamed.
_SILVER, _SILVER_DEV = "model-labelled", "model-labelled-dev.spacy"


def start_of_student(
    config: str, lang: str | None, base: str | Path | None, vectors: str | Path | None
) -> Start:
    """Gives what a student starts from. Any config but the two defaults says that itself."""
    own = load_template(config, lang)["nlp"]["lang"]
    if base is None or (base == AUTO and config not in COMPONENTS):
        base = NO_BASE
    return Start.choose(lang or (None if own == DEFAULT_LANGUAGE else own), base, vectors)


@dataclass(frozen=True, kw_only=True)
class Distillation:
    """The options of `distill`, whose docstring describes them."""

    teacher: TeacherChoice
    text: PlainText
    config: str
    start: Start
    options: RunOptions
    sure: float
    rules: LabelRules
    gold_share: float
    processes: int

    def run(self, train: Any, dev: Any, tests: list[Any], output: Path) -> Path:
        """Gives the folder of the best student."""
        self._check(output, train, dev, *tests)
        start, restart = self.start, self.options.restart
        nlp = blank(start.lang, load_template(self.config)["nlp"]["tokenizer"])
        student = output / Path(self.config).stem
        with (
            Job.for_folder(output, LABEL_FILES, restart).locked() as labelling,
            output_job(
                student, start.pipelines, [_SILVER_DEV], [_SILVER, LAST, BEST], restart
            ) as job,
        ):
            gold, held_out, *others = (
                [] if data is None else load_gold(data, nlp, self.options.encoding)
                for data in (train, dev, *tests)
            )
            sample = self.text.sample(
                output, [d.text for docs in (held_out, *others) for d in docs]
            )
            start.check_language(sample.texts(), name_of(self.text.data, "The text"))
            with self.teacher.loaded() as teacher:
                labelled = label_sample(self.teacher, sample, labelling, self.processes)
                origin = {"teacher": signature(teacher), "license": teacher.licence}
            del teacher
            run = self._prepare(job, nlp, labelled, gold, held_out)
            run.meta["distilled"].update(origin)
            if run.train_for(job, start):
                job.publish()
        return student / BEST

    def _check(self, output: Path, *gold: Any) -> None:
        if (unsure := self.teacher.least_score or 0) > self.sure:
            raise InputError(f"--unsure ({unsure}) must not be over --sure ({self.sure}).")
        check_writable(output, is_folder=True)
        for path in filter(None, map(path_of, (self.teacher.name, self.text.data, *gold))):
            if path.resolve().is_relative_to(output.resolve()):
                raise InputError(
                    f"{output}: holds {path}, and is written to. Name another."
                )

    def _prepare(
        self, job: Job, nlp: Language, labelled: Path, gold: list[Doc], held_out: list[Doc]
    ) -> Run:
        """Write the student's corpora into the job's result, and plan its run."""
        known = {
            s.label_ for doc in gold for s in (*doc.ents, *doc.spans.get(GOLD_KEY, ()))
        }
        silver = Silver(
            nlp, labels=known if gold else None, rules=self.rules, sure=self.sure
        )
        silver.write(
            labelled, job.result / _SILVER, None if held_out else job.result / _SILVER_DEV
        )
        corpora = {"train": _SILVER, "dev": _SILVER_DEV}
        if held_out:
            corpora["dev"] = "dev.spacy"
            write_docbin(job.result / corpora["dev"], held_out)
        if gold:
            corpora |= {"train": "train.spacy", "silver": _SILVER}
            write_docbin(job.result / corpora["train"], gold)
        logger.info(f"Base (--base): {self.start.description}")
        plan = Plan(
            start=self.start,
            template=self.config,
            words=silver.words + sum(map(len, gold)),
            steps=self.options.steps,
            seed=self.options.seed,
            gold_share=self.gold_share if gold else None,
        )
        return Run(
            config=plan.config(),
            corpora=corpora,
            gpu_id=self.options.gpu_id,
            streams=bool(gold) or silver.words > _WORDS_IN_MEMORY,
            meta={"distilled": {"model_labelled_words": silver.words}},
        )
