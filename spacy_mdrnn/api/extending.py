"""`extend`."""

import tempfile
from pathlib import Path

from spacy.language import Language
from thinc.api import Config

from ..corpus.docbin import write_docbin
from ..corpus.labels import listed
from ..corpus.loading import load_on
from ..errors import InputError
from ..files.finding import list_files
from ..files.guard import guarded
from ..pipeline.base import MentionPipe
from ..pipeline.tokenizer import MentionTokenizer
from ..training.configs import set_steps, shipped_configs
from ..training.rehearsal import Rehearsal
from ..training.run import Run, model_folders
from . import inputs
from .inputs import FilePath, Gold, Pipeline, Several
from .results import Trained

EXTEND_STEPS = 1200
_READERS = ("spacy-mdrnn.Corpus.v1", "spacy-mdrnn.Corpus.v2")
# A trained model has less far to go than a new one.
_RATE_FACTOR = 0.5


def extend(
    model: Pipeline,
    train: Gold,
    dev: Gold,
    output: FilePath,
    *,
    covers: Several = None,
    steps: int = EXTEND_STEPS,
    gpu_id: int = -1,
) -> Trained:
    """Go on training a pipeline, on new data or new labels, and keep what it knows.

    model: A pipeline's folder, an installed one's name, or a loaded one.
    train: The gold to learn: a path that `convert` reads, Docs, Examples or records.
    dev: The gold that chooses `model-best`.
    output: The folder for `model-best` and `model-last`.
    covers: The only labels that were annotated, where the data does not say so itself.
    steps: Of training.
    gpu_id: The GPU to use, or -1 for the CPU.
    """
    inputs.check_least(1, steps=steps)
    output, source = Path(output), inputs.path_of(model)
    if source and source.exists():
        source, target = source.resolve(), output.resolve()
        if source.is_relative_to(target) or target.is_relative_to(source):
            raise InputError(
                f"{output}: holds the source, {model}, or lies in it, and training would "
                "delete or change it. Name another folder."
            )
    given = [
        path for path in map(inputs.path_of, (train, dev)) if path and list_files(path)
    ]
    with (
        guarded(inputs=given, folders=model_folders(output)),
        inputs.saved_pipeline(model) as name,
    ):
        nlp, covered = load_on(-1, name), listed(inputs.several(covers))
        best = _extend(nlp, train, dev, output, covered, steps, gpu_id)
    return Trained(path=best, summary=[f"Wrote {best}"])


def _extend(
    nlp: Language,
    train: Gold,
    dev: Gold,
    output: Path,
    covers: list[str],
    steps: int,
    gpu_id: int,
) -> Path:
    ours = {name: pipe for name, pipe in nlp.pipeline if isinstance(pipe, MentionPipe)}
    if not ours:
        raise InputError(
            f"{nlp.path}: has no mention_detector and no span_proposer to train."
        )
    labels = {label for pipe in ours.values() for label in pipe.labels}
    with tempfile.TemporaryDirectory() as scratch:
        config = _config(nlp, list(ours), steps)
        for name, data in (("train", train), ("dev", dev)):
            docs, summary = inputs.load_gold(data, nlp, "utf-8")
            inputs.say(summary)
            rehearsal = Rehearsal(nlp, labels, covers)
            config["paths"][name] = str(Path(scratch, f"{name}.spacy"))
            write_docbin(Path(config["paths"][name]), rehearsal(docs))
            _report(inputs.name_of(data, name), rehearsal, labels)
        assert nlp.path is not None
        used = [Path(scratch), nlp.path]
        return Run(config=config, output=output, data=used, gpu_id=gpu_id).train()


def _report(path: str, rehearsal: Rehearsal, labels: set[str]) -> None:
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
    if isinstance(rate, dict) and "initial_rate" in rate:
        rate["initial_rate"] *= _RATE_FACTOR
    set_steps(config, steps)
    return config
