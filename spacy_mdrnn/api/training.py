"""`train`, `extend` and `audit`: the commands that learn from gold alone."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.gold import GOLD_KEY, RANDOM_ATTR, gold_attrs, gold_links
from ..components.loading import load_pipeline, our_components
from ..components.mention_linker import NEEDS_CHAINS
from ..corpus.docbin import write_docbin
from ..corpus.inspection.learnability import check_has_context
from ..corpus.inspection.profile_report import choose_component
from ..corpus.labels import listed
from ..corpus.loader import load_gold
from ..corpus.splitting import Entry, hold_out, into_passages, splits_among
from ..defaults import COMPONENTS, LINKER
from ..errors import InputError
from ..evaluation.page import write_report
from ..evaluation.scoring import score, tune_thresholds
from ..evaluation.statistics import f1_interval
from ..evaluation.tables import Table
from ..evaluation.thresholds import ENOUGH_TO_JUDGE
from ..files.guard import guarded
from ..files.jobs import output_job
from ..files.writing import write_json, write_json_lines
from ..labelling.suspects import Suspect, rank_suspects
from ..progress import logger
from ..text.language import DEFAULT_LANGUAGE
from ..text.tokenizer import blank
from ..training.background import (
    SMALL_CORPUS_WORDS,
    background_docs,
    unlike_the_gold,
)
from ..training.extension import Extension
from ..training.out_of_fold import out_of_fold
from ..training.plan import AUTO, Plan, Start, choose_copies, least_batch_words
from ..training.run import BEST, LAST, Run
from .arguments import (
    FilePath,
    Gold,
    Pipeline,
    Several,
    check_exist,
    check_least,
    check_share,
    command,
    name_of,
    path_of,
    saved_pipeline,
    several,
)
from .results import Result, Trained, first_rows
from .scoring import Evaluation

_TRAIN, _DEV = "corpus/train.spacy", "corpus/dev.spacy"
_BACKGROUND = "corpus/background.spacy"
_CONFIG, _REPORT, _METRICS = "config.cfg", "report.html", "metrics.json"
# A model that only has to point at mistakes needs a shorter run.
_AUDIT_SHARE_OF_STEPS = 0.5
_LINKER_ADVICE = (
    "The gold has chains too. To learn them, train again with "
    "--component mention_linker --base {}"
)


@dataclass(frozen=True, kw_only=True, repr=False)
class TrainedOnGold(Trained):
    component: str
    base: str | None
    steps: int
    threshold: float
    evaluation: Evaluation  # on dev, which may have chosen the model and the threshold


@dataclass(frozen=True, kw_only=True, repr=False)
class Audit(Result):
    path: Path | None
    suspects: list[Suspect]  # the most suspicious first

    def parts(self) -> list[str | Table]:
        header = ["document", "offset", "problem", "gold", "suggested", "suspicion"]
        rows = (
            [
                s.document,
                s.suggested_start if s.gold_text is None else s.gold_start,
                s.problem,
                s.gold_text and f"{s.gold_text} ({s.gold_label})",
                s.suggested_text and f"{s.suggested_text} ({s.suggested_label})",
                s.suspicion,
            ]
            for s in self.suspects
        )
        return [*first_rows(header, rows), *super().parts()]


@command
def train(
    data: Gold,
    output: FilePath,
    *,
    dev: Gold | None = None,
    dev_share: float = 0.1,
    component: str = AUTO,
    base: FilePath = AUTO,
    vectors: FilePath | None = None,
    steps: int | None = None,
    swapped_copies: int | None = None,
    threshold: float | None = None,
    lang: str | None = None,
    seed: int = 0,
    encoding: str = "utf-8",
    gpu_id: int = -1,
    restart: bool = False,
) -> TrainedOnGold:
    """Train a pipeline on labelled data, and choose all that is not given.

    output: This folder gets `model-best`, its report and its config.
    dev: Choose the model and the threshold on this gold. By default it is split off.
    dev_share: Split this share of the data off as the dev set.
    swapped_copies: Add so many copies of flat gold, with its mentions swapped. By default a
        small corpus gets some.
    threshold: Keep the spans that have this score. By default it is tuned on dev.
    """
    _check_choices(component, steps, LINKER)
    check_least(0, swapped_copies=swapped_copies)
    check_share(threshold=threshold)
    if not 0 < dev_share < 1:
        raise InputError(f"--dev-share must be between 0 and 1, not {dev_share}.")
    output, start = Path(output), Start.choose(lang, base, vectors)
    files = [_TRAIN, _DEV, _BACKGROUND, _CONFIG, _REPORT, _METRICS]
    with output_job(
        output, [data, dev, *start.pipelines], files, [LAST, BEST], restart
    ) as job:
        training, held_out = _read_splits(
            data, dev, dev_share, blank(start.lang), encoding, job.outputs
        )
        start.check_language((doc.text for doc in training), name_of(data, "The data"))
        fitting, why = choose_component(training)
        component = fitting if component == AUTO else component
        has_chains = any(gold_links(doc) is not None for doc in training)
        if is_linker := component == LINKER:
            why = "it links the mentions of the base's span_proposer, which stays as it is"
            if not has_chains:
                raise InputError(
                    f"{name_of(data, 'The data')}: has no chains. {NEEDS_CHAINS}"
                )
            if threshold is not None:
                raise InputError(
                    f"--threshold is that of spans, and a {LINKER} finds none."
                )
        words = sum(map(len, training))
        copies = choose_copies(swapped_copies, words, component, start)
        corpora = {"train": _TRAIN, "dev": _DEV}
        background = []
        if start.base and words <= SMALL_CORPUS_WORDS and not is_linker:
            everyday = background_docs(blank(start.lang))
            background = unlike_the_gold(everyday, training, load_pipeline(start.base))
        can_choose = _mentions(held_out) >= ENOUGH_TO_JUDGE
        config = Plan(
            start=start,
            template=component,
            words=words,
            steps=steps,
            seed=seed,
            least_batch_words=least_batch_words(training),
            swapped_copies=copies,
            threshold=threshold,
            has_background=bool(background),
            has_dev=can_choose,
        ).config()
        logger.info(f"Training set: {_size(training)}")
        logger.info(f"Dev set (--dev, --dev-share): {_size(held_out)}")
        logger.info(f"Component (--component): {component}; {why}")
        logger.info(f"Base (--base): {start.description}")
        logger.info(f"Steps (--steps): {config['training']['max_steps']:,}")
        if copies:
            logger.info(f"Copies with swapped mentions (--swapped-copies): {copies}")

        if background:
            logger.info(
                f"Everyday sentences that hold nothing like the gold: {len(background)}"
            )
            corpora["background"] = _BACKGROUND
            write_docbin(job.result / _BACKGROUND, background)
        write_docbin(job.result / _TRAIN, training)
        write_docbin(job.result / _DEV, held_out)
        run = Run(config=config, corpora=corpora, gpu_id=gpu_id)
        is_new = run.train_for(job, start, tunes_threshold=threshold is None)
        best = (job.result if is_new else output) / BEST
        pipe = our_components(nlp := load_pipeline(best, gpu_id))[
            "span_proposer" if is_linker else component
        ]
        if is_new and threshold is None and can_choose and not is_linker:
            tune_thresholds(nlp, score(nlp, held_out, raw=True, sweep=True))
            pipe.to_disk(best / component, exclude=["vocab", "model"])
        scored = score(nlp, held_out, raw=True, training=training, sweep=not is_linker)
        if is_new:
            shutil.copyfile(best / _CONFIG, job.result / _CONFIG)
            write_json(job.result / _METRICS, scored.report)
            write_report(
                job.result / _REPORT, *scored, f"{output / BEST} on {output / _DEV}"
            )
            job.publish()
    evaluation = Evaluation.of(scored)
    if is_linker:
        summary = _chains_summary(evaluation)
    else:
        summary = [
            f"Threshold (--threshold): {pipe.threshold:.2f}",
            *_dev_summary(evaluation),
        ]
    summary.append(
        f"Wrote {output / BEST}, its report {output / _REPORT}, and {output / _CONFIG} "
        "for spacy train"
    )
    if has_chains and component == "span_proposer":
        summary.append(_LINKER_ADVICE.format(output / BEST))
    return TrainedOnGold(
        path=output / BEST,
        summary=summary,
        component=component,
        base=start.base,
        steps=config["training"]["max_steps"],
        threshold=pipe.threshold,
        evaluation=evaluation,
    )


@command
def extend(
    model: Pipeline,
    train: Gold,
    dev: Gold,
    output: FilePath,
    *,
    covers: Several = None,
    steps: int | None = None,
    seed: int = 0,
    encoding: str = "utf-8",
    gpu_id: int = -1,
    restart: bool = False,
) -> Trained:
    """Go on training a pipeline, on new data or new labels, and keep what it knows.

    train: The model learns this gold, which is a file or a folder that `convert` reads.
    dev: This gold chooses `model-best`.
    output: This folder gets `model-best` and `model-last`.
    covers: Only these labels were annotated. By default those are the labels that the data has.
    """
    check_least(1, steps=steps)
    output, source = Path(output), path_of(model)
    if source and source.exists():
        source, target = source.resolve(), output.resolve()
        if source.is_relative_to(target) or target.is_relative_to(source):
            raise InputError(
                f"{output}: holds the source, {model}, or lies in it, and training would "
                "delete or change it. Name another folder."
            )
    check_exist(train, dev)
    with (
        output_job(output, [train, dev], [], [LAST, BEST], restart) as job,
        saved_pipeline(model) as name,
    ):
        if not our_components(nlp := load_pipeline(name)):
            raise InputError(
                f"{name}: has no mention_detector and no span_proposer to train."
            )
        training, held_out = (
            load_gold(d, nlp, encoding, job.outputs) for d in (train, dev)
        )
        check_has_context(training, name_of(train, "The data"))
        extension = Extension(nlp, training, held_out, listed(several(covers)))
        corpora = {"train": _TRAIN, "dev": _DEV}
        start = Start(lang=nlp.lang or DEFAULT_LANGUAGE, model=nlp)
        plan = Plan(
            start=start,
            words=extension.words,
            steps=steps,
            seed=seed,
            has_dev=extension.can_choose,
        )
        write_docbin(job.result / _TRAIN, extension.training)
        write_docbin(job.result / _DEV, extension.dev)
        run = Run(
            config=plan.config(), corpora=corpora, gpu_id=gpu_id, prepare=extension.prepare
        )
        if run.train_for(job, start):
            job.publish()
    summary = extension.summary(load_pipeline(output / BEST, gpu_id))
    return Trained(path=output / BEST, summary=[*summary, f"Wrote {output / BEST}"])


@command
def audit(
    data: Gold,
    *,
    output: FilePath | None = None,
    folds: int = 3,
    component: str = AUTO,
    base: FilePath = AUTO,
    vectors: FilePath | None = None,
    steps: int | None = None,
    lang: str | None = None,
    seed: int = 0,
    encoding: str = "utf-8",
    gpu_id: int = -1,
) -> Audit:
    """Rank the likely mistakes in the gold.

    output: Also write all the rows to this JSONL file.
    folds: Train so many models, each of which judges the documents that it has not seen.
    """
    _check_choices(component, steps)
    check_least(2, folds=folds)
    path, start = path_of(output), Start.choose(lang, base, vectors)
    with guarded(inputs=[path_of(data)], files=[path]):
        docs = _annotated(data, blank(start.lang), encoding, [path] if path else [])
        start.check_language((doc.text for doc in docs), name_of(data, "The data"))
        for number, doc in enumerate(docs, 1):
            if gold_attrs(doc).get("id") is None:
                gold_attrs(doc)["id"] = str(number)
        plan = Plan(
            start=start,
            template=choose_component(docs)[0] if component == AUTO else component,
            words=sum(map(len, docs)),
            steps=steps,
            share_of_steps=_AUDIT_SHARE_OF_STEPS,
            seed=seed,
            has_dev=False,
        )
        logger.info(f"Base (--base): {start.description}")
        suspects = rank_suspects(list(out_of_fold(docs, folds, plan, gpu_id)))
        summary = [f"Ranked {len(suspects):,} places where the gold may be wrong"]
        if path:
            write_json_lines(path, (suspect._asdict() for suspect in suspects))
            summary.append(f"Wrote {path}")
    return Audit(path=path, suspects=suspects, summary=summary)


def _check_choices(component: str, steps: int | None, *others: str) -> None:
    check_least(1, steps=steps)
    if component not in (AUTO, *(known := [*COMPONENTS, *others])):
        raise InputError(
            f"--component must be {', '.join(known)} or {AUTO}, not {component!r}."
        )


def _read_splits(
    data: Gold,
    dev: Gold | None,
    share: float,
    nlp: Language,
    encoding: str,
    outputs: list[Path],
) -> tuple[list[Doc], list[Doc]]:
    """A folder with train and dev stands for those two. Its test set stays out."""
    if (path := path_of(data)) and (parts := splits_among([path])) != [path]:
        by_name = {part.name.partition(".")[0]: part for part in parts}
        if "train" not in by_name or len(by_name) < len(parts):
            names = ", ".join(part.name for part in parts)
            raise InputError(f"{path}: holds {names}. Name the one to train on.")
        data, dev = by_name["train"], by_name.get("dev") if dev is None else dev
    docs = _annotated(data, nlp, encoding, outputs)
    if dev is not None:
        return docs, _annotated(dev, nlp, encoding, outputs)
    drawn = [doc for doc in docs if gold_attrs(doc).get(RANDOM_ATTR)]
    picked = [doc for doc in docs if not gold_attrs(doc).get(RANDOM_ATTR)]
    if _mentions(drawn) and _mentions(picked):
        logger.info("The passages that `select` drew at random are the dev set")
        return picked, drawn
    docs = [passage for passages in into_passages(docs) for passage in passages]
    if not (held := hold_out(list(map(Entry.of, docs)), share)):
        raise InputError(
            "There are too few mentions to split off a dev set. Label more, or name one "
            "with --dev."
        )
    return [doc for n, doc in enumerate(docs) if n not in held], [
        docs[n] for n in sorted(held)
    ]


def _annotated(data: Gold, nlp: Language, encoding: str, outputs: list[Path]) -> list[Doc]:
    """The Docs that have gold. It is an error if none has a mention."""
    docs = load_gold(data, nlp, encoding, outputs)
    kept = [doc for doc in docs if GOLD_KEY in doc.spans]
    if len(kept) < len(docs):
        logger.info(f"Left out {len(docs) - len(kept):,} documents that are not annotated")
    if not any(doc.spans[GOLD_KEY] for doc in kept):
        raise InputError(
            f"{name_of(data, 'The data')}: has no mention to learn from. If a .spacy "
            "file has them in another span group, convert it with --spans-key."
        )
    check_has_context(kept, name_of(data, "The data"))
    return kept


def _size(docs: list[Doc]) -> str:
    return f"{len(docs):,} documents, {sum(map(len, docs)):,} tokens, {_mentions(docs):,} mentions"


def _mentions(docs: list[Doc]) -> int:
    return sum(len(doc.spans[GOLD_KEY]) for doc in docs)


def _dev_summary(evaluation: Evaluation) -> list[str]:
    section = next(iter(evaluation.scores["scores"].values()))
    scores = (100 * section[key] for key in "prf")
    line = "On dev: precision {:.1f}, recall {:.1f}, F1 {:.1f}".format(*scores)
    low, high = f1_interval(section)
    lines = [f"{line} (95% interval {100 * low:.0f} to {100 * high:.0f})"]
    if section["gold"] < ENOUGH_TO_JUDGE:
        lines.append(
            f"The dev set has too few mentions to judge the model: {section['gold']}, where "
            f"{ENOUGH_TO_JUDGE} are needed. So it chose neither the model nor the threshold"
        )
    return lines


def _chains_summary(evaluation: Evaluation) -> list[str]:
    if (chains := next(iter(evaluation.scores["scores"].values())).get("chains")) is None:
        return ["The dev set has no chains, so it could not judge the linker"]
    return [f"Chains on dev: CoNLL F1 {100 * chains['mean']['f']:.1f}"]
