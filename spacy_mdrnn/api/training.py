"""`train`."""

from dataclasses import dataclass
from pathlib import Path

from spacy.tokens import Doc

from ..corpus.docbin import write_docbin
from ..corpus.splits import splits_among
from ..errors import InputError
from ..files.guard import guarded
from ..files.writing import written_whole
from ..pipeline.tokenizer import blank
from ..spans.gold import GOLD_KEY
from ..spans.outputs import thresholded_pipes
from ..training import plan
from ..training.configs import COMPONENTS
from ..training.plan import AUTO, Plan
from ..training.run import Run, model_folders
from . import inputs
from .inputs import FilePath, Gold
from .results import Trained
from .scoring import Evaluation, evaluate

_CORPUS, _CONFIG, _REPORT, _METRICS = "corpus", "config.cfg", "report.html", "metrics.json"
_SPLITS = ("train.spacy", "dev.spacy")


@dataclass(frozen=True, kw_only=True, repr=False)
class TrainedOnGold(Trained):
    component: str
    base: str | None
    steps: int
    threshold: float
    evaluation: Evaluation  # on dev, which has also chosen the model and the threshold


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
    lang: str = "en",
    seed: int = 0,
    encoding: str = "utf-8",
    gpu_id: int = -1,
) -> TrainedOnGold:
    """Train a pipeline on labelled data, and choose all that is not given.

    data: The gold: a path that `convert` reads, Docs, Examples or records.
    output: The folder for `model-best`, its report and its config.
    dev: The gold that chooses the model and the threshold. None splits it off `data`.
    dev_share: The share of `data` that is split off.
    component: "mention_detector", "span_proposer", or "auto" to choose by the nesting.
    base: A pipeline to start from, "none", or "auto" for en_mg_web where it fits.
    vectors: A pipeline with word vectors, for a model without a base.
    steps: Of training. None fits them to the size of the corpus.
    swapped_copies: Of flat gold, with mentions swapped. None makes some of a small corpus.
    threshold: The least score that the model keeps. None tunes it on dev.
    lang: The language of the text, such as "nl".
    seed: Of the random numbers.
    encoding: Of the input's files, such as "latin-1".
    gpu_id: The GPU to use, or -1 for the CPU.
    """
    check_choices(component, steps)
    inputs.check_least(0, swapped_copies=swapped_copies)
    if not 0 < dev_share < 1:
        raise InputError(f"--dev-share must be between 0 and 1, not {dev_share}.")
    if threshold is not None and not 0 <= threshold <= 1:
        raise InputError(f"--threshold must be from 0 to 1, not {threshold}.")
    output, vectors = Path(output), None if vectors is None else str(vectors)
    chosen_base, about_base = plan.choose_base(str(base), lang, vectors)
    corpus = [output / _CORPUS / name for name in _SPLITS]
    with guarded(
        inputs=map(inputs.path_of, (data, dev, chosen_base, vectors)),
        files=[*corpus, *(output / name for name in (_CONFIG, _REPORT, _METRICS))],
        folders=model_folders(output),
    ):
        training, held_out = _read_splits(data, dev, dev_share, lang, encoding)
        fitting, why = plan.choose_component(training)
        component = fitting if component == AUTO else component
        words, has_base = sum(map(len, training)), chosen_base is not None
        copies = plan.choose_copies(swapped_copies, words, component, has_base=has_base)
        fitted = plan.fitted_steps(words, has_base=has_base, has_copies=copies > 0)
        chosen = Plan(
            component=component,
            lang=lang,
            base=chosen_base,
            vectors=vectors,
            steps=steps or fitted,
            seed=seed,
            least_batch_words=plan.least_batch_words(training),
            swapped_copies=copies,
        )
        config = chosen.config(*(path.resolve() for path in corpus))
        inputs.say(
            [
                f"Training set: {_size(training)}",
                f"Dev set (--dev, --dev-share): {_size(held_out)}",
                f"Component (--component): {chosen.component}; {why}",
                f"Base (--base): {about_base}",
                f"Steps (--steps): {config['training']['max_steps']:,}",
            ]
            + [f"Copies with swapped mentions (--swapped-copies): {copies}"] * (copies > 0)
        )
        for path, docs in zip(corpus, (training, held_out), strict=True):
            write_docbin(path, docs)
        settings = config["components"][chosen.component]
        if threshold is not None:
            settings["threshold"] = threshold
        best = Run(config=config, output=output, data=corpus, gpu_id=gpu_id).train()
        threshold = settings["threshold"] = _save_threshold(best, corpus[1], threshold)
        with written_whole(output / _CONFIG) as file:
            config.to_disk(file, interpolate=False)
        evaluation = evaluate(
            best,
            corpus[1],
            raw=True,
            train=corpus[0],
            output=output / _METRICS,
            html=output / _REPORT,
        )
    scores = evaluation.precision, evaluation.recall, evaluation.f1
    summary = [
        f"Threshold (--threshold): {threshold:.2f}",
        "On dev: precision {:.1f}, recall {:.1f}, F1 {:.1f}".format(
            *(100 * s for s in scores)
        ),
        f"Wrote {best}, its report {output / _REPORT}, and {output / _CONFIG} for spacy train",
    ]
    return TrainedOnGold(
        path=best,
        summary=summary,
        component=chosen.component,
        base=chosen_base,
        steps=config["training"]["max_steps"],
        threshold=threshold,
        evaluation=evaluation,
    )


def check_choices(component: str, steps: int | None) -> None:
    inputs.check_least(1, steps=steps)
    if component not in (AUTO, *COMPONENTS):
        raise InputError(
            f"--component must be {', '.join(COMPONENTS)} or {AUTO}, not {component!r}."
        )


def _read_splits(
    data: Gold, dev: Gold | None, share: float, lang: str, encoding: str
) -> tuple[list[Doc], list[Doc]]:
    """A folder with train and dev stands for those two. Its test set stays out."""
    if (path := inputs.path_of(data)) and (parts := splits_among([path])) != [path]:
        by_name = {part.name.partition(".")[0]: part for part in parts}
        if "train" not in by_name or len(by_name) < len(parts):
            names = ", ".join(part.name for part in parts)
            raise InputError(f"{path}: holds {names}. Name the one to train on.")
        data, dev = by_name["train"], by_name.get("dev") if dev is None else dev
    training = annotated(data, lang, encoding)
    if dev is None:
        return plan.split_off_dev(training, share)
    return training, annotated(dev, lang, encoding)


def annotated(data: Gold, lang: str, encoding: str) -> list[Doc]:
    """The Docs that have gold. It is an error if none has a mention."""
    docs, summary = inputs.load_gold(data, blank(lang), encoding)
    inputs.say(summary)
    kept = [doc for doc in docs if GOLD_KEY in doc.spans]
    if len(kept) < len(docs):
        inputs.say([f"Left out {len(docs) - len(kept):,} documents that are not annotated"])
    if not any(doc.spans[GOLD_KEY] for doc in kept):
        raise InputError(
            f"{inputs.name_of(data, 'The data')}: has no mention to learn from. If a .spacy "
            "file has them in another span group, convert it with --spans-key."
        )
    return kept


def _size(docs: list[Doc]) -> str:
    mentions = sum(len(doc.spans[GOLD_KEY]) for doc in docs)
    return f"{len(docs):,} documents, {sum(map(len, docs)):,} tokens, {mentions:,} mentions"


def _save_threshold(model: Path, dev: Path, threshold: float | None) -> float:
    """The given one, or else the best on dev. A model that finds nothing keeps its own."""
    nlp = Trained(path=model, summary=[]).load()
    [pipe] = thresholded_pipes(nlp).values()
    if threshold is None:
        [section, *_] = evaluate(nlp, dev, raw=True, sweep=True).scores["scores"].values()
        threshold = section["sweep"]["best"]["threshold"] if "sweep" in section else None
    if threshold is not None:
        pipe.threshold = threshold
        with written_whole(model / pipe.name / "cfg") as file:
            file.write_bytes(pipe.saved_settings())
    return pipe.threshold
