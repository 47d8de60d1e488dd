"""`distill`, `bootstrap` and `pretrain`: the commands that learn from plain text."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..components.loading import saved_pipeline
from ..corpus.labels import LabelRules, listed
from ..defaults import LINKER
from ..errors import InputError, require_torch
from ..evaluation.tables import Table
from ..files.paths import is_path, path_of
from ..labelling.new_terms import NewTerm
from ..teachers.choice import TeacherChoice, is_from_hub
from ..teachers.sample import PlainText
from ..training.bootstrapping import TERMS, Bootstrapping
from ..training.distillation import Distillation, start_of_student
from ..training.plan import AUTO, NO_BASE, RunOptions, Start
from ..training.run import BEST
from .arguments import (
    Corpora,
    Count,
    FilePath,
    Gold,
    Pipeline,
    Several,
    Share,
    Texts,
    command,
    several,
    several_corpora,
)
from .results import Trained, first_rows

_CHARACTERS_FOR_LINKS = 6000  # in a passage, as a chain reaches further than a mention


@dataclass(frozen=True, kw_only=True, repr=False)
class Bootstrapped(Trained):
    new_terms: list[NewTerm]  # the most frequent first

    def parts(self) -> list[str | Table]:
        return [*first_rows(list(NewTerm._fields), self.new_terms), *super().parts()]


@command
def distill(
    teacher: Pipeline,
    text: Texts,
    train: Gold | None = None,
    dev: Gold | None = None,
    output: FilePath | None = None,
    *,
    config: FilePath = AUTO,
    labels: Several = None,
    test: Corpora = None,
    words: Count | None = None,
    sure: Share = 0.5,
    unsure: Share = 0.2,
    rename: Several = None,
    gold_share: Share = 0.2,
    base: FilePath | None = AUTO,
    vectors: FilePath | None = None,
    steps: Count | None = None,
    lang: str | None = None,
    seed: int = 0,
    encoding: str = "utf-8",
    text_key: str = "text",
    n_process: Count = 1,
    bfloat16: bool = False,
    gpu_id: int = -1,
    restart: bool = False,
) -> Trained:
    """Let a teacher label plain text, and train a fast student on that and on any gold.

    teacher: The teacher is a spaCy pipeline, a Hugging Face model that tags words, or a GLiNER
        model, by its name or its folder.
    train: The student learns this gold too. With no gold, name the output here.
    dev: This gold chooses `model-best`.
    output: This folder gets the teacher's labels and the student.
    config: Train the student with this config, which is a shipped one's name or a file. By
        default it is mention_detector for a teacher from Hugging Face, and else span_proposer.
        With mention_linker, the teacher is an encoder, which learns the gold's chains first.
    test: Leave the documents of this gold out of the text too.
    words: Take a random sample of so many words. By default all the text is read.
    sure: The student learns the spans that have this score.
    unsure: From this score up to the sure one, a span is unknown to the student.
    rename: Give the teacher's labels the gold's names, as in PERSON=PER.
    gold_share: Make at least this share of the words in training gold.
    restart: Discard an unfinished student, and labels that were made in another way.
    """
    if output is None and dev is None and is_path(train):
        train, output = None, path_of(train)
    if output is None or (train is not None and dev is None):
        raise InputError("After the text, name TRAIN DEV OUTPUT, or OUTPUT alone.")
    if config == AUTO:
        config = "mention_detector" if is_from_hub(teacher) else "span_proposer"
    plain = PlainText(
        data=text, encoding=encoding, text_key=text_key, words=words, seed=seed
    )
    options = RunOptions(
        steps=steps, seed=seed, encoding=encoding, gpu_id=gpu_id, restart=restart
    )
    if config == LINKER:
        require_torch()
        from ..training.link_distillation import LinkDistillation

        if not is_from_hub(teacher):
            raise InputError(f"The teacher of a {LINKER} is an encoder from Hugging Face.")
        start = Start.choose(lang, NO_BASE if base is None else base, vectors)
        best = LinkDistillation(
            teacher=TeacherChoice(
                name=str(teacher),
                lang=start.lang,
                with_states=True,
                reads_far=True,
                bfloat16=bfloat16,
                gpu_id=gpu_id,
            ),
            text=replace(plain, characters=_CHARACTERS_FOR_LINKS),
            start=start,
            options=options,
            gold_share=gold_share,
            processes=n_process,
        ).run(train, dev, several_corpora(test), Path(output))
        return Trained(path=best, summary=[f"Wrote {best}"])
    start = start_of_student(str(config), lang, base, vectors)
    with saved_pipeline(teacher) as name:
        best = Distillation(
            teacher=TeacherChoice(
                name=name,
                lang=start.lang,
                labels=tuple(listed(several(labels))),
                least_score=unsure,
                bfloat16=bfloat16,
                gpu_id=gpu_id,
            ),
            text=plain,
            config=str(config),
            start=start,
            options=options,
            sure=sure,
            rules=LabelRules(rename=several(rename)),
            gold_share=gold_share,
            processes=n_process,
        ).run(train, dev, several_corpora(test), Path(output))
    return Trained(path=best, summary=[f"Wrote {best}"])


@command
def bootstrap(
    source: Pipeline,
    text: Texts,
    output: FilePath,
    *,
    label: str | None = None,
    labels: Several = None,
    words: Count = 500_000,
    base: FilePath = AUTO,
    vectors: FilePath | None = None,
    steps: Count | None = None,
    lang: str | None = None,
    seed: int = 0,
    encoding: str = "utf-8",
    text_key: str = "text",
    gpu_id: int = -1,
    restart: bool = False,
) -> Bootstrapped:
    """Train with no gold, and find the terms that the source lacks.

    source: The source is a file of `entity_ruler` patterns or of terms, or any teacher that
        `distill` takes.
    output: This folder gets `model-best` and the new terms.
    label: Give this label to the terms that have none.
    words: Take a random sample of so many words from a longer text.
    """
    output, start = Path(output), Start.choose(lang, base, vectors)
    with saved_pipeline(source) as name:
        terms = Bootstrapping(
            source=TeacherChoice(
                name=name, lang=start.lang, labels=tuple(listed(several(labels)))
            ),
            label=label,
            text=PlainText(
                data=text, encoding=encoding, text_key=text_key, words=words, seed=seed
            ),
            start=start,
            options=RunOptions(
                steps=steps, seed=seed, encoding=encoding, gpu_id=gpu_id, restart=restart
            ),
        ).run(output)
    summary = (
        f"Wrote {output / BEST}, and {len(terms):,} model-labelled terms for review to "
        f"{output / TERMS}"
    )
    return Bootstrapped(path=output / BEST, summary=[summary], new_terms=terms)


@command
def pretrain(
    text: Texts,
    output: FilePath,
    *,
    teacher: Pipeline,
    lang: str | None = None,
    base: FilePath = NO_BASE,
    vectors: FilePath | None = None,
    gold: Corpora = None,
    rename: Several = None,
    annotator_steps: Count = 2000,
    words: Count | None = None,
    epochs: Count = 6,
    hidden_width: Count = 160,
    depth: Count = 2,
    held_out: Corpora = None,
    license: str = "",
    seed: int = 0,
    encoding: str = "utf-8",
    text_key: str = "text",
    n_process: Count = 1,
    bfloat16: bool = False,
    gpu_id: int = -1,
    restart: bool = False,
) -> Trained:
    """Make a base: a fast network that imitates a transformer on plain text.

    output: This folder gets the base, and keeps what the teacher has made of the text.
    teacher: Imitate this Hugging Face encoder or tagger, a pipeline from one of the `_trf`
        configs, or one of spaCy's own such as en_core_web_trf.
    base: Let the student learn on from this pipeline, in its sizes and with its vectors.
    gold: Teach these whole mentions too, through an annotator that learns them from the teacher's
        states. Gold with bare names overrules the teacher's entities.
    rename: Say which label of those names each of the teacher's belongs to, as in GPE=LOC.
    annotator_steps: Train the annotator for so many steps.
    vectors: Let the base carry the word vectors of this pipeline.
    words: Take a random sample of so many words. By default all the text is read.
    epochs: Show the student each word so many times.
    hidden_width: Give each of the student's LSTMs so many units.
    depth: Give the student so many LSTM layers.
    held_out: Leave the documents of this dev or test gold out of the text.
    license: Name this licence in the base's meta.json.
    """
    require_torch("pretrain")
    from ..training.pretraining.run import BASE, Pretraining

    start = Start.choose(lang, base, vectors)
    with saved_pipeline(teacher) as name:
        Pretraining(
            teacher=TeacherChoice(
                name=name,
                lang=start.lang,
                with_states=True,
                bfloat16=bfloat16,
                gpu_id=gpu_id,
            ),
            text=PlainText(
                data=text, encoding=encoding, text_key=text_key, words=words, seed=seed
            ),
            start=start,
            epochs=epochs,
            hidden_width=hidden_width,
            depth=depth,
            license=license,
            rename=LabelRules(rename=several(rename)),
            annotator_steps=annotator_steps,
            processes=n_process,
        ).run(several_corpora(gold), several_corpora(held_out), Path(output), restart)
    return Trained(path=Path(output, BASE), summary=[f"Wrote {Path(output, BASE)}"])
