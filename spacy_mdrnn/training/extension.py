"""What `extend` trains on: the new gold, beside what the pipeline knows already."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..annotations.gold import GOLD_KEY, has_bare_names
from ..components.loading import (
    load_pipeline,
    our_components,
    saved_pipeline,
    with_own_settings,
)
from ..corpus.docbin import write_docbin
from ..corpus.inspection.learnability import check_has_context
from ..corpus.loader import load_gold
from ..errors import InputError
from ..evaluation.thresholds import ENOUGH_TO_JUDGE
from ..files.jobs import output_job
from ..files.paths import check_exist, name_of, path_of
from ..model.shim import get_shim
from ..progress import logger
from ..spans.overlap import outermost
from ..text.language import DEFAULT_LANGUAGE
from .background import SMALL_CORPUS_WORDS, background_docs, unlike_the_gold
from .plan import Plan, RunOptions, Start
from .rehearsal import Rehearsal, drift
from .run import BEST, DEV, LAST, TRAIN, Run

# The encoder learns at its full rate only from so many words. From a few, it would forget
# all that they do not show.
_WORDS_FOR_THE_ENCODER = 100_000
# An encoder that has read only its own corpus knows too little of a new label to stand still.
_LEAST_RATE_WITHOUT_BASE = 0.1
# A few sentences are repeated until they have this share of the everyday sentences' words.
_LEAST_GOLD = 0.35
_UNSEEN_SHARE = 8  # one in so many everyday sentences is kept out, to measure the drift


class Extension:
    def __init__(
        self, nlp: Language, training: list[Doc], dev: list[Doc], covers: list[str]
    ) -> None:
        """`covers` are the labels that were annotated. By default they are those of the gold."""
        self._nlp = nlp = _with_learned_labels(nlp)
        # Gold without bare names must not move the encoder under the tagger of those.
        self._teaches_names = any(map(has_bare_names, training))
        rehearsal = Rehearsal(nlp, with_names=self._teaches_names)
        groups = [doc.spans.get(rehearsal.key, ()) for doc in (*training, *dev)]
        labels = {span.label_ for group in groups for span in group}
        covers = sorted(covers or labels)
        self._untaught = rehearsal.labels - set(covers)
        new = labels - rehearsal.labels
        new_spans = [[span for span in group if span.label_ in new] for group in groups]
        is_flat = all(len(outermost(spans)) == len(spans) for spans in new_spans)
        self._flat_labels = sorted(new) if is_flat else []
        self.words = sum(map(len, training))
        self.can_choose = sum(map(len, groups[len(training) :])) >= ENOUGH_TO_JUDGE

        everyday = background_docs(nlp) if self.words <= SMALL_CORPUS_WORDS else []
        self._unseen = [doc.text for doc in (*dev, *everyday[::_UNSEEN_SHARE])]
        del everyday[::_UNSEEN_SHARE]
        gold = [doc for doc in training if GOLD_KEY in doc.spans]
        for doc in unlike_the_gold(everyday, gold, nlp):
            doc.spans[GOLD_KEY].attrs["covers"] = sorted(new)
        repeats = round(_LEAST_GOLD * sum(map(len, everyday)) / max(self.words, 1))
        self.training = [
            *rehearsal.filled(training, covers),
            *rehearsal.filled(everyday, []),
            *gold * (repeats - 1),
        ]
        logger.info(
            f"Learning {', '.join(covers)}. New labels: {', '.join(sorted(new)) or 'none'}. "
            f"The model has added {rehearsal.added:,} mentions of its other labels"
        )
        self.dev = [doc for doc in rehearsal.filled(dev, covers) if doc in dev]

    def prepare(self, nlp: Language) -> None:
        """Change the copy of the pipeline that is about to learn."""
        for pipe in our_components(nlp).values():
            shim = get_shim(pipe.model)
            least = 0.0 if shim.spec.base else _LEAST_RATE_WITHOUT_BASE
            rate = min(1.0, max(least, self.words / _WORDS_FOR_THE_ENCODER))
            if shim.spec.name_labels and not self._teaches_names:
                rate = 0.0
            shim.spec = replace(shim.spec, base_learn_rate=rate)
            policy = getattr(pipe, "ents_policy", None)
            if self._flat_labels and policy and policy.only_kinds:
                pipe.ents_labels = sorted({*(pipe.ents_labels or ()), *self._flat_labels})

    def summary(self, extended: Language) -> list[str]:
        moved = drift(
            self._nlp, _with_learned_labels(extended), self._unseen, self._untaught
        )
        return [
            f"In text that training did not see, {share:.1%} of the old labels' mentions in "
            f"{layer} have changed"
            for layer, share in moved.items()
        ]


def _with_learned_labels(nlp: Language) -> Language:
    twin = with_own_settings(nlp)
    for pipe in our_components(twin).values():
        pipe.rename = {}
    return twin


def extend_pipeline(
    model: str | Path | Language,
    train: Any,
    dev: Any,
    output: Path,
    covers: list[str],
    options: RunOptions,
) -> list[str]:
    """Do the whole of `extend`, and give the lines that say how far the old labels moved."""
    _check_apart(model, output)
    check_exist(train, dev)
    with (
        output_job(output, [train, dev], [], [LAST, BEST], options.restart) as job,
        saved_pipeline(model) as name,
    ):
        if not our_components(nlp := load_pipeline(name)):
            raise InputError(
                f"{name}: has no mention_detector and no span_proposer to train."
            )
        training, held_out = (
            load_gold(d, nlp, options.encoding, job.outputs) for d in (train, dev)
        )
        check_has_context(training, name_of(train, "The data"))
        extension = Extension(nlp, training, held_out, covers)
        start = Start(lang=nlp.lang or DEFAULT_LANGUAGE, model=nlp)
        plan = Plan(
            start=start,
            words=extension.words,
            steps=options.steps,
            seed=options.seed,
            has_dev=extension.can_choose,
        )
        write_docbin(job.result / TRAIN, extension.training)
        write_docbin(job.result / DEV, extension.dev)
        run = Run(
            config=plan.config(),
            corpora={"train": TRAIN, "dev": DEV},
            gpu_id=options.gpu_id,
            prepare=extension.prepare,
        )
        if run.train_for(job, start):
            job.publish()
    return extension.summary(load_pipeline(output / BEST, options.gpu_id))


def _check_apart(model: object, output: Path) -> None:
    if (source := path_of(model)) and source.exists():
        source, target = source.resolve(), output.resolve()
        if source.is_relative_to(target) or target.is_relative_to(source):
            raise InputError(
                f"{output}: holds the source, {model}, or lies in it, and training would "
                "delete or change it. Name another folder."
            )
