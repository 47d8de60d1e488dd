"""`distill`."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from spacy.util import load_config
from thinc.api import Config

from ..batch.inputs import find_inputs
from ..batch.model import Model
from ..corpus.docbin import read_gold
from ..corpus.labels import LabelRules
from ..errors import InputError
from ..files.guard import check_writable, guarded
from ..labelling.held_out import HeldOut
from ..labelling.passages import Sample
from ..labelling.silver import MARK, Silver
from ..labelling.teacher_pass import label
from ..pipeline.tokenizer import blank
from ..spans.gold import GOLD_KEY
from ..training.configs import check_pipeline_exists, set_steps, shipped_configs
from ..training.mixed import READER
from ..training.run import Run, model_folders
from . import inputs
from .inputs import FilePath, Gold, Pipeline, Several, Texts
from .results import Trained

_WORDS_IN_MEMORY = 500_000  # without gold, more than these are streamed


def distill(
    teacher: Pipeline,
    text: Texts,
    train: Gold | None = None,
    dev: Gold | None = None,
    output: FilePath | None = None,
    *,
    config: FilePath = "span_proposer",
    test: Gold | Iterable[Gold] | None = None,
    words: int | None = None,
    seed: int = 0,
    sure: float = 0.5,
    unsure: float = 0.2,
    rename: Several = None,
    gold_share: float = 0.2,
    vectors: FilePath | None = None,
    lang: str | None = None,
    steps: int | None = None,
    encoding: str = "utf-8",
    text_key: str = "text",
    n_process: int = 1,
    bfloat16: bool = False,
    gpu_id: int = -1,
    restart: bool = False,
    base: FilePath | None = None,
) -> Trained:
    """Let a teacher label plain text, and train a fast student on that and on any gold.

    As in the command, `distill(teacher, text, output)` has no gold.

    teacher: A pipeline's folder, an installed one's name, or a loaded one.
    text: Plain text: a path that `predict` reads, or a list of strings, Docs or records.
    train: Gold that the student learns beside the teacher's labels.
    dev: Gold that chooses `model-best`.
    output: The folder for the teacher's labels and for the student.
    config: The student's: a shipped config's name, or a file.
    test: More gold whose documents are left out of the text.
    words: The size of a random sample of the text. None takes it all.
    seed: Of that sample.
    sure: The least score of a span that the student learns.
    unsure: From this score up to `sure`, a span is unknown to the student.
    rename: Rules such as "PERSON=PER", from the teacher's labels to the gold's.
    gold_share: The least share of gold among the words of training.
    vectors: A pipeline with word vectors, for the student.
    lang: The student's language. None is the config's.
    steps: Of training. None is the config's.
    encoding: Of the input's files, such as "latin-1".
    text_key: The key or column that holds a record's text.
    n_process: The processes that run the teacher.
    bfloat16: Compute in that type, which is faster on a processor that has it.
    gpu_id: The GPU to use, or -1 for the CPU.
    restart: Discard the labels of an earlier run.
    base: A pipeline for the student to start from.
    """
    if output is None and dev is None and inputs.is_path(train):
        train, output = None, inputs.path_of(train)
    if output is None or (train is not None and dev is None):
        raise InputError("After the text, name TRAIN DEV OUTPUT, or OUTPUT alone.")
    inputs.check_least(1, words=words, steps=steps, n_process=n_process)
    if unsure > sure:
        raise InputError(f"--unsure ({unsure}) must not be over --sure ({sure}).")
    output, path = Path(output), shipped_configs().get(str(config), Path(config))
    student, tests = output / path.stem, inputs.several_corpora(test)
    _check_output(output, [teacher, text, train, dev, *tests])
    settings = _student_config(path, lang, steps, {"vectors": vectors, "base": base})
    nlp = blank(settings["nlp"]["lang"], settings["nlp"]["tokenizer"])
    with ExitStack() as stack:
        stack.enter_context(guarded(inputs=(), folders=model_folders(student)))
        gold, dev_path, *test_paths = (
            None
            if data is None
            else stack.enter_context(inputs.converted_gold(data, nlp.lang or "en"))
            for data in (train, dev, *tests)
        )
        labels = None
        if gold is not None:
            docs = read_gold(gold, nlp.vocab)
            labels = {s.label_ for d in docs for s in (*d.ents, *d.spans.get(GOLD_KEY, ()))}
        held_out = HeldOut(
            doc.text
            for data in filter(None, (dev_path, *test_paths))
            for doc in read_gold(data, nlp.vocab)
        )
        source = stack.enter_context(inputs.saved_texts(text, text_key))
        sources = find_inputs(source, encoding, [output])
        model = Model.open(
            stack.enter_context(inputs.saved_pipeline(teacher)),
            floor=unsure,
            bfloat16=bfloat16,
            gpu_id=gpu_id,
        )
        name = "{lang}_{name}".format(**model.load().meta) + f" {model.checksum[:12]}"

        passages, labelled = output / "passages.jsonl", output / "model-labelled.jsonl"
        sample = Sample(
            sources=sources, text_key=text_key, held_out=held_out, words=words, seed=seed
        )
        inputs.say(sample.write(passages, output / "rejects.jsonl", {MARK: name}))
        inputs.say(label(model, passages, labelled, processes=n_process, restart=restart))
        model.unload()
        rules, folder = (
            LabelRules(rename=inputs.several(rename)),
            student / "model-labelled",
        )
        silver = Silver(nlp, labels=labels, rules=rules, sure=sure)
        silver_dev = None if dev_path else student / "model-labelled-dev.spacy"
        inputs.say(silver.write(labelled, folder, silver_dev))

        settings["paths"].update(train=str(gold or folder), dev=str(dev_path or silver_dev))
        if gold is not None:
            reader = settings["corpora"]["train"]
            settings["corpora"]["train"] = {
                "@readers": READER,
                "gold": reader,
                "silver": str(folder),
                "sentences": reader.get("sentences", 0),
                "gold_share": gold_share,
            }
        inputs.say(["Reading the corpus for its words and labels, before training starts"])
        best = Run(
            config=settings,
            output=student,
            data=list(filter(None, (gold, dev_path, folder))),
            gpu_id=gpu_id,
            streams=gold is not None or silver.words > _WORDS_IN_MEMORY,
            meta={"distilled": {"teacher": name, "model_labelled_words": silver.words}},
        ).train()
    return Trained(path=best, summary=[f"Wrote {best}"])


def _check_output(output: Path, given: list[object]) -> None:
    check_writable(output, is_folder=True)
    for path in filter(None, map(inputs.path_of, given)):
        if path.resolve().is_relative_to(output.resolve()):
            raise InputError(f"{output}: holds {path}, and is written to. Name another.")


def _student_config(
    path: Path, lang: str | None, steps: int | None, pipelines: dict[str, FilePath | None]
) -> Config:
    if not path.is_file():
        raise InputError(
            f"--config {path}: is no file, and none of {', '.join(shipped_configs())}."
        )
    config = load_config(path, {"nlp.lang": lang} if lang else {}, interpolate=False)
    if "train" not in config.get("corpora", {}):
        raise InputError(f"{path}: has no [corpora.train], so it trains nothing.")
    for key, name in pipelines.items():
        if name is not None:
            check_pipeline_exists(f"--{key}", name)
            if key == "base" and key not in config["paths"]:
                raise InputError(f"{path}: has no paths.base, so it cannot take --base.")
            config["paths"][key] = str(name)
    if steps:
        set_steps(config, steps)
    return config
