"""The whole of `bootstrap`: a model from a source and plain text, and the terms that it adds."""

from dataclasses import dataclass
from pathlib import Path

from ..components.loading import load_pipeline
from ..corpus.docbin import write_docbin
from ..errors import InputError
from ..files.jobs import Job, output_job
from ..files.paths import name_of
from ..files.rows import without_surrogates
from ..labelling.expansion import expand_matches
from ..labelling.new_terms import NewTerm, find_new_terms, write_terms
from ..labelling.sources import Match, matches_in, read_source
from ..progress import logger, progress
from ..teachers.choice import TeacherChoice
from ..teachers.readings import load_readings
from ..teachers.sample import REJECTS, PlainText, TextPassage
from ..teachers.teacher_pass import teacher_pass
from ..text.tokenizer import blank
from .plan import Plan, RunOptions, Start
from .run import BEST, LAST, Run

TERMS = "new-terms.tsv"
_MATCHED = "model-labelled.spacy"
# In a longer run, or where the base learns too, a bootstrapped model learns the words by
# heart and finds fewer that are new.
_SHARE_OF_STEPS, _BASE_RATE = 0.25, 0.0
# Many true mentions have been shown to that model as none, so its scores are too low.
_THRESHOLD = 0.05


@dataclass(frozen=True, kw_only=True)
class Bootstrapping:
    """The options of `bootstrap`, whose docstring describes them."""

    source: TeacherChoice  # Its name may also be that of a file of patterns or of terms.
    label: str | None
    text: PlainText
    start: Start
    options: RunOptions

    def run(self, output: Path) -> list[NewTerm]:
        """Gives the terms that the model finds and the source does not."""
        start = self.start
        if not (knowledge := start.base or start.vectors):
            raise InputError(
                "To find terms that the source lacks, bootstrap needs --base or --vectors. Install "
                "en_mg_web or de_mg_web, or let `pretrain` and `vectors` make them from your text."
            )
        inputs, files = (
            [self.source.name, self.text.data, knowledge],
            [REJECTS, _MATCHED, TERMS],
        )
        with output_job(output, inputs, files, [LAST, BEST], self.options.restart) as job:
            sample = self.text.sample(output)
            passages = list(sample.take(job.result / REJECTS))
            texts = [without_surrogates(passage.text) for passage in passages]
            start.check_language(texts, name_of(self.text.data, "The text"))
            matches, origin = self._match(passages, texts, job)
            nlp = blank(start.lang)
            docs = expand_matches(
                nlp, texts, matches, origin["source"], load_pipeline(knowledge)
            )
            write_docbin(job.result / _MATCHED, docs)
            is_new = self._run(sum(map(len, docs)), origin).train_for(job, start)
            nlp = load_pipeline(
                (job.result if is_new else output) / BEST, self.options.gpu_id
            )
            terms = find_new_terms(nlp, texts, matches)
            if is_new:
                write_terms(job.result / TERMS, terms)
                job.publish()
        return terms

    def _match(
        self, passages: list[TextPassage], texts: list[str], job: Job
    ) -> tuple[list[list[Match]], dict[str, str]]:
        """Gives the source's matches in each text, and its name and licence."""
        if (path := Path(self.source.name)).is_file():
            find = read_source(path, self.start.lang, self.label, self.options.encoding)
            matches = progress(find(texts), "Matching", "passages", total=len(texts))
            return list(matches), {"source": path.name, "license": ""}
        with self.source.loaded() as teacher:
            shards = teacher_pass(self.source, passages, job.kept)
            origin = {"source": teacher.title, "license": teacher.licence}
        return list(map(matches_in, load_readings(shards))), origin

    def _run(self, words: int, origin: dict[str, str]) -> Run:
        logger.info(f"Base (--base): {self.start.description}")
        plan = Plan(
            start=self.start,
            template="mention_detector",
            words=words,
            steps=self.options.steps,
            share_of_steps=_SHARE_OF_STEPS,
            seed=self.options.seed,
            threshold=_THRESHOLD,
            base_learn_rate=_BASE_RATE,
            has_dev=False,
        )
        return Run(
            config=plan.config(),
            corpora={"train": _MATCHED, "dev": _MATCHED},
            gpu_id=self.options.gpu_id,
            meta={"bootstrapped": origin | {"labels": "model-labelled"}},
            report=logger.debug,  # Scores on its own training data would say nothing.
        )
