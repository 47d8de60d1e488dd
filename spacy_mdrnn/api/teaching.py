"""`distill`, `bootstrap` and `pretrain`: the commands that learn from plain text."""

from dataclasses import dataclass
from pathlib import Path

from ..annotations.gold import GOLD_KEY
from ..components.loading import licence_of, load_pipeline
from ..components.teachers import is_from_hub
from ..corpus.docbin import write_docbin
from ..corpus.labels import LabelRules, listed
from ..corpus.loader import load_gold
from ..defaults import COMPONENTS
from ..errors import InputError, require_torch
from ..evaluation.tables import Table
from ..files.guard import check_writable, guarded
from ..files.jobs import Job, output_job
from ..files.rows import without_surrogates
from ..labelling.expansion import expand_matches
from ..labelling.new_terms import NewTerm, find_new_terms, write_terms
from ..labelling.sample import REJECTS, Sample
from ..labelling.silver import Silver
from ..labelling.sources import open_source
from ..labelling.teacher_pass import LABEL_FILES, label_sample
from ..predict.pipeline import SharedPipeline
from ..progress import logger, progress
from ..text.language import DEFAULT_LANGUAGE
from ..text.tokenizer import blank
from ..training.plan import AUTO, NO_BASE, Plan, Start, load_template
from ..training.run import BEST, LAST, Run
from .arguments import (
    Corpora,
    FilePath,
    Gold,
    Pipeline,
    Several,
    Switch,
    Texts,
    check_least,
    check_share,
    command,
    is_path,
    name_of,
    path_of,
    saved_pipeline,
    several,
    several_corpora,
)
from .results import Trained, first_rows

_WORDS_IN_MEMORY = 500_000  # Without gold, more than these are streamed.
_SILVER, _SILVER_DEV = "model-labelled", "model-labelled-dev.spacy"
_MATCHED, _TERMS = "model-labelled.spacy", "new-terms.tsv"
# In a longer run, or where the base learns too, a bootstrapped model learns the words by
# heart and finds fewer that are new.
_BOOTSTRAP_SHARE_OF_STEPS, _BOOTSTRAP_BASE_RATE = 0.25, 0.0
# Many true mentions have been shown to that model as none, so its scores are too low.
_BOOTSTRAP_THRESHOLD = 0.05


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
    words: int | None = None,
    sure: float = 0.5,
    unsure: float = 0.2,
    rename: Several = None,
    gold_share: float = 0.2,
    base: FilePath | None = AUTO,
    vectors: FilePath | None = None,
    steps: int | None = None,
    lang: str | None = None,
    seed: int = 0,
    encoding: str = "utf-8",
    text_key: str = "text",
    n_process: int = 1,
    bfloat16: Switch = False,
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
    check_least(1, words=words, steps=steps, n_process=n_process)
    check_share(sure=sure, unsure=unsure, gold_share=gold_share)
    if unsure > sure:
        raise InputError(f"--unsure ({unsure}) must not be over --sure ({sure}).")
    output, tests = Path(output), several_corpora(test)
    check_writable(output, is_folder=True)
    for path in filter(None, map(path_of, (teacher, text, train, dev, *tests))):
        if path.resolve().is_relative_to(output.resolve()):
            raise InputError(f"{output}: holds {path}, and is written to. Name another.")
    if config == AUTO:
        config = "mention_detector" if is_from_hub(teacher) else "span_proposer"
    section = load_template(str(config), lang)["nlp"]
    # Any other config says itself what it starts from.
    if base is None or (base == AUTO and config not in COMPONENTS):
        base = NO_BASE
    start = Start.choose(
        lang or (None if section["lang"] == DEFAULT_LANGUAGE else section["lang"]),
        base,
        vectors,
    )
    nlp, student = blank(start.lang, section["tokenizer"]), output / Path(config).stem

    with (
        Job.for_folder(output, LABEL_FILES, restart).locked() as labelling,
        output_job(
            student, start.pipelines, [_SILVER_DEV], [_SILVER, LAST, BEST], restart
        ) as job,
        saved_pipeline(teacher) as name,
    ):
        gold, held_out, *others = (
            [] if data is None else load_gold(data, nlp, encoding)
            for data in (train, dev, *tests)
        )
        kept_out = [doc.text for docs in (held_out, *others) for doc in docs]
        sample = Sample.of(text, encoding, text_key, output, words, seed, kept_out)
        start.check_language(sample.texts(), name_of(text, "The text"))
        wanted = tuple(listed(several(labels)))
        pipeline = SharedPipeline.open(name, unsure, bfloat16, gpu_id, start.lang, wanted)
        labelled = label_sample(pipeline, sample, labelling, n_process)
        origin = {"teacher": pipeline.title(), "license": licence_of(pipeline.load().meta)}
        pipeline.unload()

        known = {
            span.label_ for d in gold for span in (*d.ents, *d.spans.get(GOLD_KEY, ()))
        }
        rules = LabelRules(rename=several(rename))
        silver = Silver(nlp, labels=known if gold else None, rules=rules, sure=sure)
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
        logger.info(f"Base (--base): {start.description}")
        plan = Plan(
            start=start,
            template=str(config),
            words=silver.words + sum(map(len, gold)),
            steps=steps,
            seed=seed,
            gold_share=gold_share if gold else None,
        )
        run = Run(
            config=plan.config(),
            corpora=corpora,
            gpu_id=gpu_id,
            streams=bool(gold) or silver.words > _WORDS_IN_MEMORY,
            meta={"distilled": origin | {"model_labelled_words": silver.words}},
        )
        if run.train_for(job, start):
            job.publish()
    return Trained(path=student / BEST, summary=[f"Wrote {student / BEST}"])


@command
def bootstrap(
    source: Pipeline,
    text: Texts,
    output: FilePath,
    *,
    label: str | None = None,
    labels: Several = None,
    words: int = 500_000,
    base: FilePath = AUTO,
    vectors: FilePath | None = None,
    steps: int | None = None,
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
    check_least(1, words=words, steps=steps)
    output, start = Path(output), Start.choose(lang, base, vectors)
    if not (knowledge := start.base or start.vectors):
        raise InputError(
            "To find terms that the source lacks, bootstrap needs --base or --vectors. Install "
            "en_mg_web or de_mg_web, or let `pretrain` and `vectors` make them from your text."
        )
    files = [REJECTS, _MATCHED, _TERMS]
    with output_job(output, [source, text, knowledge], files, [LAST, BEST], restart) as job:
        wanted = listed(several(labels))
        find_matches, origin, licence = open_source(
            source, start.lang, label, wanted, encoding
        )
        sample = Sample.of(text, encoding, text_key, output, words, seed)
        texts = [without_surrogates(p.text) for p in sample.take(job.result / REJECTS)]
        start.check_language(texts, name_of(text, "The text"))
        matches = list(
            progress(find_matches(texts), "Matching", "passages", total=len(texts))
        )
        docs = expand_matches(
            blank(start.lang), texts, matches, origin, load_pipeline(knowledge)
        )
        write_docbin(job.result / _MATCHED, docs)
        logger.info(f"Base (--base): {start.description}")
        plan = Plan(
            start=start,
            template="mention_detector",
            words=sum(map(len, docs)),
            steps=steps,
            share_of_steps=_BOOTSTRAP_SHARE_OF_STEPS,
            seed=seed,
            threshold=_BOOTSTRAP_THRESHOLD,
            base_learn_rate=_BOOTSTRAP_BASE_RATE,
            has_dev=False,
        )
        run = Run(
            config=plan.config(),
            corpora={"train": _MATCHED, "dev": _MATCHED},
            gpu_id=gpu_id,
            meta={
                "bootstrapped": {
                    "source": origin,
                    "license": licence,
                    "labels": "model-labelled",
                }
            },
            report=logger.debug,  # Scores on its own training data would say nothing.
        )
        is_new = run.train_for(job, start)
        nlp = load_pipeline((job.result if is_new else output) / BEST, gpu_id)
        terms = find_new_terms(nlp, texts, matches)
        if is_new:
            write_terms(job.result / _TERMS, terms)
            job.publish()
    summary = (
        f"Wrote {output / BEST}, and {len(terms):,} model-labelled terms for review to "
        f"{output / _TERMS}"
    )
    return Bootstrapped(path=output / BEST, summary=[summary], new_terms=terms)


@command
def pretrain(
    text: Texts,
    output: FilePath,
    *,
    teacher: Pipeline,
    lang: str | None = None,
    vectors: FilePath | None = None,
    words: int | None = None,
    epochs: int = 6,
    hidden_width: int = 160,
    depth: int = 2,
    held_out: Corpora = None,
    license: str = "",
    seed: int = 0,
    encoding: str = "utf-8",
    text_key: str = "text",
    n_process: int = 1,
    bfloat16: Switch = False,
    gpu_id: int = -1,
    restart: bool = False,
) -> Trained:
    """Make a base: a fast network that imitates a transformer on plain text.

    output: This folder gets the base, and keeps what the teacher has made of the text.
    teacher: Imitate this Hugging Face encoder or tagger, or a pipeline from one of the `_trf`
        configs.
    vectors: Let the base carry the word vectors of this pipeline.
    words: Take a random sample of so many words. By default all the text is read.
    epochs: Show the student each word so many times.
    hidden_width: Give each of the student's LSTMs so many units.
    depth: Give the student so many LSTM layers.
    held_out: Leave the documents of this dev or test gold out of the text.
    license: Name this licence in the base's meta.json.
    """
    require_torch("pretrain")
    from ..training.pretraining.run import BASE, LESSONS, Pretraining
    from ..training.pretraining.teaching import Teaching

    check_least(1, words=words, epochs=epochs, n_process=n_process)
    check_least(1, hidden_width=hidden_width, depth=depth)
    output, corpora = Path(output), several_corpora(held_out)
    start, given = Start.choose(lang, NO_BASE, vectors), [text, teacher, vectors, *corpora]
    with (
        guarded(inputs=map(path_of, given), folders=[output / LESSONS]),
        output_job(output, given, [REJECTS], [BASE], restart) as job,
        saved_pipeline(teacher) as name,
    ):
        kept_out = [
            d.text for data in corpora for d in load_gold(data, blank(start.lang), encoding)
        ]
        sample = Sample.of(text, encoding, text_key, output, words, seed, kept_out)
        start.check_language(sample.texts(), name_of(text, "The text"))
        Pretraining(
            teaching=Teaching(
                teacher=name, lang=start.lang, bfloat16=bfloat16, gpu_id=gpu_id
            ),
            sample=sample,
            start=start,
            epochs=epochs,
            hidden_width=hidden_width,
            depth=depth,
            license=license,
        ).run(job, n_process)
    return Trained(path=output / BASE, summary=[f"Wrote {output / BASE}"])
