"""The whole of `train`: its choices, the run, the tuned threshold and the report."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.gold import gold_links
from ..components.loading import load_pipeline, our_components
from ..components.mention_linker import NEEDS_CHAINS, MentionLinker
from ..corpus.docbin import write_docbin
from ..corpus.inspection.profile_report import choose_component
from ..defaults import COMPONENTS, LINKER
from ..errors import InputError
from ..evaluation.page import write_report
from ..evaluation.scoring import Scores, score, tune_thresholds
from ..evaluation.statistics import f1_interval
from ..evaluation.thresholds import ENOUGH_TO_JUDGE
from ..files.jobs import Job, output_job
from ..files.paths import name_of
from ..files.writing import write_json
from ..progress import logger
from ..text.tokenizer import blank
from .background import SMALL_CORPUS_WORDS, background_docs, unlike_the_gold
from .plan import AUTO, Plan, RunOptions, Start, choose_copies, least_batch_words
from .run import BEST, DEV, LAST, TRAIN, Run
from .splits import count_mentions, describe_size, read_splits

_BACKGROUND = "corpus/background.spacy"
_CONFIG, _REPORT, _METRICS = "config.cfg", "report.html", "metrics.json"


class Outcome(NamedTuple):
    component: str
    steps: int
    threshold: float
    scores: Scores  # on dev
    summary: list[str]


def check_component(component: str, *others: str) -> None:
    if component not in (AUTO, *(known := [*COMPONENTS, *others])):
        raise InputError(
            f"--component must be {', '.join(known)} or {AUTO}, not {component!r}."
        )


@dataclass(frozen=True, kw_only=True)
class GoldTraining:
    """The options of `train`, whose docstring describes them."""

    start: Start
    options: RunOptions
    component: str
    config: str | None
    overrides: dict[str, Any]
    dev_share: float
    swapped_copies: int | None
    threshold: float | None

    def __post_init__(self) -> None:
        check_component(self.component, LINKER)
        if self.config and self.component != AUTO:
            raise InputError("--config names its own component, so leave --component out.")
        if self.component == LINKER and self.threshold is not None:
            raise InputError(f"--threshold is that of spans, and a {LINKER} finds none.")

    def run(self, data: Any, dev: Any, output: Path) -> Outcome:
        start, options = self.start, self.options
        files = [TRAIN, DEV, _BACKGROUND, _CONFIG, _REPORT, _METRICS]
        inputs = [data, dev, *start.pipelines]
        with output_job(output, inputs, files, [LAST, BEST], options.restart) as job:
            training, held_out = read_splits(
                data, dev, self.dev_share, blank(start.lang), options.encoding, job.outputs
            )
            start.check_language((doc.text for doc in training), name_of(data, "The data"))
            has_chains = any(gold_links(doc) is not None for doc in training)
            if self.component == LINKER and not has_chains:
                raise InputError(
                    f"{name_of(data, 'The data')}: has no chains. {NEEDS_CHAINS}"
                )
            run = self._prepare(job, training, held_out)
            is_new = run.train_for(job, start, tunes_threshold=self.threshold is None)
            nlp = load_pipeline((job.result if is_new else output) / BEST, options.gpu_id)
            pipe = _span_finder(nlp)
            if is_new and self.component == LINKER:
                _calibrate_links(nlp, held_out, job.result / BEST)
            if is_new:
                self._settle_threshold(nlp, held_out, job.result / BEST)
            sweep = self.component != LINKER
            scores = score(nlp, held_out, raw=True, training=training, sweep=sweep)
            if is_new:
                _publish(job, scores)
        component = LINKER if self.component == LINKER else pipe.factory
        summary = [
            *_summary(scores, component, pipe.threshold),
            f"Wrote {output / BEST}, its report {output / _REPORT}, and {output / _CONFIG} "
            "for spacy train",
        ]
        if has_chains and component == "span_proposer":
            summary.append(
                "The gold has chains too. To learn them, train again with "
                f"--component {LINKER} --base {output / BEST}"
            )
        steps = run.config["training"]["max_steps"]
        return Outcome(component, steps, pipe.threshold, scores, summary)

    def _prepare(self, job: Job, training: list[Doc], held_out: list[Doc]) -> Run:
        """Make and report the choices, and write the corpora into the job's result."""
        template, why = self._template(training)
        words = sum(map(len, training))
        copies = choose_copies(self.swapped_copies, words, template, self.start)
        background = self._background(training) if template in COMPONENTS else []
        config = Plan(
            start=self.start,
            template=template,
            words=words,
            steps=self.options.steps,
            seed=self.options.seed,
            least_batch_words=least_batch_words(training),
            swapped_copies=copies,
            threshold=self.threshold,
            has_background=bool(background),
            has_dev=count_mentions(held_out) >= ENOUGH_TO_JUDGE,
            overrides=self.overrides,
        ).config()
        logger.info(f"Training set: {describe_size(training)}")
        logger.info(f"Dev set (--dev, --dev-share): {describe_size(held_out)}")
        logger.info(f"Component (--component): {template}; {why}")
        logger.info(f"Base (--base): {self.start.description}")
        logger.info(f"Steps (--steps): {config['training']['max_steps']:,}")
        if copies:
            logger.info(f"Copies with swapped mentions (--swapped-copies): {copies}")
        corpora = {"train": TRAIN, "dev": DEV}
        if background:
            logger.info(
                f"Everyday sentences that hold nothing like the gold: {len(background)}"
            )
            corpora["background"] = _BACKGROUND
        for name, docs in zip(
            corpora.values(), (training, held_out, background), strict=False
        ):
            write_docbin(job.result / name, docs)
        return Run(config=config, corpora=corpora, gpu_id=self.options.gpu_id)

    def _template(self, training: list[Doc]) -> tuple[str, str]:
        """Gives the name or the file of the config to train, and the reason."""
        if self.config:
            return self.config, "it is the --config"
        if self.component == LINKER:
            return (
                LINKER,
                "it links the mentions of the base's span_proposer, which stays as it is",
            )
        fitting, why = choose_component(training)
        return fitting if self.component == AUTO else self.component, why

    def _background(self, training: list[Doc]) -> list[Doc]:
        """Gives the everyday sentences that a small corpus needs as negatives."""
        if not self.start.base or sum(map(len, training)) > SMALL_CORPUS_WORDS:
            return []
        everyday = background_docs(blank(self.start.lang))
        return unlike_the_gold(everyday, training, load_pipeline(self.start.base))

    def _settle_threshold(self, nlp: Language, held_out: list[Doc], folder: Path) -> None:
        """Tune the threshold on dev, unless it is given, and save it in the best model."""
        if self.threshold is not None:
            _span_finder(nlp).threshold = self.threshold
        elif self.component != LINKER and count_mentions(held_out) >= ENOUGH_TO_JUDGE:
            tune_thresholds(nlp, score(nlp, held_out, raw=True, sweep=True))
        nlp.config.to_disk(folder / _CONFIG)


def _calibrate_links(nlp: Language, held_out: list[Doc], folder: Path) -> None:
    for name, pipe in nlp.pipeline:
        if isinstance(pipe, MentionLinker):
            logger.info(
                f"Calibrated the scores on {pipe.calibrate(held_out):,} links of the dev set"
            )
            pipe.to_disk(folder / name, exclude=["vocab"])


def _span_finder(nlp: Language) -> Any:
    """Gives the last of the pipeline's components that find spans."""
    if not (pipes := our_components(nlp)):
        raise InputError("--config: has no mention_detector and no span_proposer to train.")
    return pipes.popitem()[1]


def _publish(job: Job, scores: Scores) -> None:
    shutil.copyfile(job.result / BEST / _CONFIG, job.result / _CONFIG)
    write_json(job.result / _METRICS, scores.report)
    write_report(
        job.result / _REPORT, *scores, f"{job.output / BEST} on {job.output / DEV}"
    )
    job.publish()


def _summary(scores: Scores, component: str, threshold: float) -> list[str]:
    section = next(iter(scores.report["scores"].values()))
    if component == LINKER:
        if (chains := section.get("chains")) is None:
            return ["The dev set has no chains, so it could not judge the linker"]
        return [f"Chains on dev: CoNLL F1 {100 * chains['mean']['f']:.1f}"]
    precision, recall, f1, low, high = (
        100 * share for share in (*map(section.get, "prf"), *f1_interval(section))
    )
    lines = [
        f"Threshold (--threshold): {threshold:.2f}",
        f"On dev: precision {precision:.1f}, recall {recall:.1f}, F1 {f1:.1f} "
        f"(95% interval {low:.0f} to {high:.0f})",
    ]
    if section["gold"] < ENOUGH_TO_JUDGE:
        lines.append(
            f"The dev set has too few mentions to judge the model: {section['gold']}, where "
            f"{ENOUGH_TO_JUDGE} are needed. So it chose neither the model nor the threshold"
        )
    return lines
