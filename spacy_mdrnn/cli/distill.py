"""The command `distill`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from spacy.training.initialize import init_nlp
from spacy.training.loop import train as run_training
from spacy.util import is_package, load_config
from thinc.api import Config
from typer import Argument, Option

from ..batch.inputs import find_inputs
from ..batch.model import Model
from ..corpus.docbin import read_gold
from ..corpus.labels import LabelRules
from ..distill.held_out import HeldOut
from ..distill.labelling import label
from ..distill.passages import Sample
from ..distill.silver import MARK, Silver
from ..errors import InputError
from ..pipeline.tokenizer import blank
from ..spans.gold import GOLD_KEY
from ..training.mixed import READER
from ..training.output import models_written_whole
from .app import Encoding, GpuId, ModelName, TextKey, Truth, flag
from .configs import set_steps, shipped_configs


def distill(
    teacher: ModelName,
    text: Annotated[Path, Argument(help="Plain text: whatever predict reads.")],
    train: Annotated[Path, Argument(help="Gold: a .spacy file, or a folder of them.")],
    dev: Annotated[Path, Argument(help="The same, to choose model-best by.")],
    output: Annotated[Path, Argument(help="The folder for the labels and the students.")],
    config: Annotated[
        str, Option(help="The student's config: a shipped one's name, or a file.")
    ] = "span_proposer",
    test: Annotated[
        list[Path] | None, Option(help="More gold whose documents must stay out.")
    ] = None,
    words: Annotated[
        int | None, Option(min=1, help="Label a sample of this size. [default: all]")
    ] = None,
    seed: Annotated[int, Option(help="Of that sample.")] = 0,
    sure: Annotated[
        float, Option(min=0, max=1, help="The least score of a span to learn.")
    ] = 0.5,
    unsure: Annotated[
        float, Option(min=0, max=1, help="From this score to --sure, a span is unknown.")
    ] = 0.2,
    rename: Annotated[
        list[str] | None,
        Option(metavar="PATTERN=NAME", help="Give the teacher's labels the gold's names."),
    ] = None,
    gold_share: Annotated[
        float, Option(min=0, max=0.99, help="The least share of gold in training.")
    ] = 0.2,
    vectors: Annotated[
        str | None, Option(help="A pipeline with word vectors, for the student.")
    ] = None,
    lang: Annotated[str | None, Option(help="[default: the config's]")] = None,
    steps: Annotated[int | None, Option(min=1, help="[default: the config's]")] = None,
    encoding: Encoding = "utf-8",
    text_key: TextKey = "text",
    n_process: Annotated[int, Option(min=1, help="Processes that label.")] = 1,
    bfloat16: Annotated[
        Truth, Option(help="Run the teacher's transformer in bfloat16.")
    ] = Truth.FALSE,
    gpu_id: GpuId = -1,
    restart: Annotated[
        bool, flag("--restart", "Discard the labels of an earlier run.")
    ] = False,
) -> None:
    """Let a teacher label plain text, and train a fast student on that and on the gold."""
    if unsure > sure:
        raise InputError(f"--unsure ({unsure}) must not be over --sure ({sure}).")
    path = shipped_configs().get(config, Path(config))
    student = output / path.stem
    if output.exists() and not output.is_dir():
        raise InputError(f"{output}: is a file. Name a folder to write.")
    for given in (Path(teacher), text, train, dev, *(test or ())):
        if given.resolve().is_relative_to(output.resolve()):
            raise InputError(f"{output}: holds {given}, and is written to. Name another.")
    paths = {
        "train": str(train),
        "dev": str(dev),
        **({"vectors": vectors} if vectors else {}),
    }
    settings = _student_config(path, paths, lang, steps)
    nlp, rules = (
        blank(settings["nlp"]["lang"], settings["nlp"]["tokenizer"]),
        LabelRules(rename=rename),
    )
    labels = {
        span.label_
        for doc in read_gold(train, nlp.vocab)
        for span in (*doc.ents, *doc.spans.get(GOLD_KEY, ()))
    }
    held_out = HeldOut(
        doc.text for data in (dev, *(test or ())) for doc in read_gold(data, nlp.vocab)
    )
    if vectors and not (Path(vectors).exists() or is_package(vectors)):
        raise InputError(f"--vectors {vectors}: is no folder and no installed pipeline.")
    sources = find_inputs(text, encoding, [output])
    model = Model.open(
        teacher, floor=unsure, bfloat16=bfloat16 == Truth.TRUE, gpu_id=gpu_id
    )
    name = "{lang}_{name}".format(**model.load().meta) + f" {model.checksum[:12]}"

    passages, labelled = output / "passages.jsonl", output / "model-labelled.jsonl"
    sample = Sample(
        sources=sources, text_key=text_key, held_out=held_out, words=words, seed=seed
    )
    _say(sample.write(passages, output / "rejects.jsonl", {MARK: name}))
    _say(label(model, passages, labelled, processes=n_process, restart=restart))
    model.unload()
    silver = Silver(nlp, labels=labels, rules=rules, sure=sure)
    _say(silver.write(labelled, student / "model-labelled"))

    gold = settings["corpora"]["train"]
    settings["corpora"]["train"] = {
        "@readers": READER,
        "gold": gold,
        "silver": str(student / "model-labelled"),
        "sentences": gold.get("sentences", 0),
        "gold_share": gold_share,
    }
    _train(
        settings, student, gpu_id, {"teacher": name, "model_labelled_words": silver.words}
    )


def _say(lines: list[str]) -> None:
    print(*lines, sep="\n", flush=True)


def _student_config(
    path: Path, paths: dict[str, str], lang: str | None, steps: int | None
) -> Config:
    if not path.is_file():
        raise InputError(
            f"--config {path}: is no file, and none of {', '.join(shipped_configs())}."
        )
    config = load_config(path, {"nlp.lang": lang} if lang else {}, interpolate=False)
    if "train" not in config.get("corpora", {}):
        raise InputError(f"{path}: has no [corpora.train], so it trains nothing.")
    config["paths"].update(paths)
    if steps:
        set_steps(config, steps)
    return config


def _train(config: Config, output: Path, gpu_id: int, origin: dict[str, Any]) -> None:
    # `spacy train` would build the vocabulary of a stream from its first 100 Examples.
    config["training"]["max_epochs"] = 0
    nlp = init_nlp(config, use_gpu=gpu_id)
    nlp.config["training"]["max_epochs"] = -1
    nlp.meta["distilled"] = origin
    with models_written_whole(output, inputs=()) as partial:
        run_training(nlp, partial, use_gpu=gpu_id, stdout=sys.stdout, stderr=sys.stderr)
