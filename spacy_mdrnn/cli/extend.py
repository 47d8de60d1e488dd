"""The command `extend`."""

import tempfile
from pathlib import Path
from typing import Annotated

from spacy.cli.train import train as spacy_train
from spacy.language import Language
from thinc.api import Config
from typer import Argument, Option

from ..corpus.docbin import list_docbins, read_gold, write_docbin
from ..corpus.labels import listed
from ..corpus.loading import load_on
from ..errors import InputError
from ..pipeline.base import MentionPipe
from ..pipeline.tokenizer import MentionTokenizer
from ..training.output import models_written_whole
from ..training.rehearsal import Rehearsal
from .app import GpuId, ModelName
from .configs import set_steps, shipped_configs

EXTEND_STEPS = 1200
_READERS = ("spacy-mdrnn.Corpus.v1", "spacy-mdrnn.Corpus.v2")
# A trained model has less far to go than a new one.
_RATE_FACTOR = 0.5


def extend(
    model: ModelName,
    train: Annotated[Path, Argument(help="A .spacy file, or a folder of them.")],
    dev: Annotated[Path, Argument(help="The same, to choose model-best by.")],
    output: Annotated[Path, Argument(help="The folder for model-best and model-last.")],
    covers: Annotated[
        list[str] | None,
        Option(
            metavar="LABELS", help="All that was annotated, where the data does not say."
        ),
    ] = None,
    steps: Annotated[int, Option(min=1, help="Training steps.")] = EXTEND_STEPS,
    gpu_id: GpuId = -1,
) -> None:
    """Go on training a pipeline, on new data or new labels, and keep what it knows."""
    source, target = Path(model).resolve(), output.resolve()
    if source.exists() and (source.is_relative_to(target) or target.is_relative_to(source)):
        raise InputError(
            f"{output}: holds the source, {model}, or lies in it, and training would "
            "delete or change it. Name another folder."
        )
    list_docbins(train), list_docbins(dev)
    with models_written_whole(output, inputs=[train, dev]) as partial:
        _extend(load_on(-1, model), train, dev, partial, listed(covers), steps, gpu_id)


def _extend(
    nlp: Language,
    train: Path,
    dev: Path,
    output: Path,
    covers: list[str],
    steps: int,
    gpu_id: int,
) -> None:
    ours = {name: pipe for name, pipe in nlp.pipeline if isinstance(pipe, MentionPipe)}
    if not ours:
        raise InputError(
            f"{nlp.path}: has no mention_detector and no span_proposer to train."
        )
    labels = {label for pipe in ours.values() for label in pipe.labels}
    with tempfile.TemporaryDirectory() as scratch:
        config = _config(nlp, list(ours), steps)
        for name, path in (("train", train), ("dev", dev)):
            rehearsal = Rehearsal(nlp, labels, covers)
            config["paths"][name] = str(Path(scratch, f"{name}.spacy"))
            write_docbin(Path(config["paths"][name]), rehearsal(read_gold(path, nlp.vocab)))
            _report(path, rehearsal, labels)
        config.to_disk(Path(scratch, "config.cfg"), interpolate=False)
        spacy_train(Path(scratch, "config.cfg"), output, use_gpu=gpu_id)


def _report(path: Path, rehearsal: Rehearsal, labels: set[str]) -> None:
    gold, added = rehearsal.gold, rehearsal.added
    new = ", ".join(sorted(set(gold) - labels)) or "none"
    print(
        f"{path}: {gold.total():,} gold mentions, and {added.total():,} model-labelled for "
        f"the labels that it does not cover. New labels: {new}"
    )
    if absent := sorted(labels - {*gold, *added}):
        print(
            f"  Warning: it has no {', '.join(absent)}, which the model may unlearn. If only "
            "some labels were annotated, name those with --covers."
        )


def _config(nlp: Language, trained: list[str], steps: int) -> Config:
    """The pipeline's own recipe, or the default's if it has none, as after `spacy assemble`."""
    config, source = nlp.config.copy(), str(nlp.path)
    if config["corpora"].get("train", {}).get("@readers") not in _READERS:
        default = Config().from_disk(shipped_configs()["span_proposer"], interpolate=False)
        config.update(corpora=default["corpora"], training=default["training"])
        config["training"]["score_weights"] = {}
    # The corpora may take a setting from a component's section, which is about to go.
    config["corpora"] = config.interpolate()["corpora"]
    for name in ("train", "dev"):
        config["corpora"][name]["path"] = f"${{paths.{name}}}"
    config["components"] = {name: {"source": source} for name in nlp.component_names}
    config["initialize"] = {"vectors": source if nlp.vocab.vectors.size else None}
    if isinstance(nlp.tokenizer, MentionTokenizer):
        config["initialize"]["tokenizer"] = {"sources": {"extended": source}}
    frozen = [name for name in nlp.pipe_names if name not in trained]
    encoders = [name for name in frozen if hasattr(nlp.get_pipe(name), "listeners")]
    config["training"].update(frozen_components=frozen, annotating_components=encoders)
    rate = config["training"]["optimizer"].get("learn_rate")
    if isinstance(rate, dict) and "total_steps" in rate:
        rate["total_steps"] = "${training.max_steps}"
        rate["initial_rate"] *= _RATE_FACTOR
    set_steps(config, steps)
    return config
