"""The one training run, which can be killed at any moment and goes on from its checkpoint.

`spacy train` cannot resume, and deletes the models in its folder before the first step.
"""

import io
import json
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training import loop
from spacy.training.initialize import init_nlp
from spacy.util import resolve_dot_names
from thinc.api import Config, Optimizer, fix_random_seed

from ..components.host import Host
from ..components.serialization import SerializablePipe
from ..files.finding import find_files
from ..files.jobs import Job, checksum, files_checksum
from ..files.writing import atomic_folder, clear_leftovers, write_json
from ..progress import logger, progress
from .optimiser_state import load_optimiser, save_optimiser
from .plan import Start

BEST, LAST = "model-best", "model-last"
TRAIN, DEV = "corpus/train.spacy", "corpus/dev.spacy"  # in the output of a command
_LATEST, _ENDED = "latest", "ended"


@dataclass(kw_only=True)
class Run:
    config: Config
    corpora: dict[str, str]  # for the config's [paths]: each one's name in a folder
    gpu_id: int = -1
    streams: bool = False  # the corpus is read anew in each epoch, and never held whole
    meta: dict[str, Any] = field(default_factory=dict)
    prepare: Callable[[Language], None] | None = None  # changes the initialised pipeline
    report: Callable[[str], None] = logger.info  # is given each line of spaCy's table

    def train_for(self, job: Job, start: Start, **choices: object) -> bool:
        """Train on the corpora in the job's result, and leave both models there.

        Gives False, and trains nothing, if the job's output is that result already.
        choices: Anything else that decides it.
        """
        files = [f for name in self.corpora.values() for f in find_files(job.result / name)]
        job.begin(
            {
                "corpus": files_checksum(files),
                "base": start.checksums(),
                "config": checksum(self.config.to_str(interpolate=False), choices),
            }
        )
        if job.is_finished():
            logger.info(
                "Going on with the model of the same run before. --restart trains anew"
            )
            return False
        paths = {key: job.result / name for key, name in self.corpora.items()}
        kept = {
            k: job.output / name for k, name in self.corpora.items() if name in job.names
        }
        if start.model and start.model.path:
            paths["source"] = kept["source"] = start.model.path
        shutil.copytree(self._train(job.work, paths, kept), job.result / BEST)
        shutil.copytree(job.work / _LATEST / LAST, job.result / LAST)
        return True

    def train_in(self, folder: Path) -> Path:
        """Train with the corpora and the checkpoints in one folder. Gives the best model's."""
        return self._train(
            folder, {key: folder / name for key, name in self.corpora.items()}, {}
        )

    def _train(
        self, checkpoints: Path, paths: dict[str, Path], kept: dict[str, Path]
    ) -> Path:
        """`paths` are the config's while it runs. The saved models name those that are `kept`."""
        for name in (_LATEST, BEST):
            clear_leftovers(checkpoints / name)
        state: dict[str, Any] = {"step": 0, "best_score": None}
        if (saved := checkpoints / _LATEST / "state.json").exists():
            state = json.loads(saved.read_text("utf-8"))
            logger.info(f"Going on from the checkpoint at step {state['step']:,}")
        if not (checkpoints / _ENDED).exists():
            config = (nlp := self._initialize(paths)).config.interpolate()
            for key in paths:
                nlp.config["paths"][key] = str(kept[key].resolve()) if key in kept else None
            self._learn(nlp, config, checkpoints, state)
            (checkpoints / _ENDED).touch()
        return checkpoints / BEST

    def _initialize(self, paths: dict[str, Path]) -> Language:
        logger.info("Preparing the model")
        if self.gpu_id >= 0:
            spacy.require_gpu(self.gpu_id)
        config = self.config.copy()
        config["paths"].update({name: str(path) for name, path in paths.items()})
        if self.streams:
            # `spacy train` would build the vocabulary of a stream from its first Examples.
            config["training"]["max_epochs"] = 0
        nlp = init_nlp(config, use_gpu=self.gpu_id)
        if self.streams:
            nlp.config["training"]["max_epochs"] = -1
        nlp.meta.update(self.meta)
        for _, pipe in nlp.components:
            if isinstance(pipe, SerializablePipe):
                pipe.host = Host(nlp)  # A sourced component knows only its source so far.
        if self.prepare:
            self.prepare(nlp)
        return nlp

    def _learn(
        self, nlp: Language, config: Config, checkpoints: Path, state: dict[str, Any]
    ) -> None:
        done = state["step"]
        if config["training"]["seed"] is not None:
            fix_random_seed(config["training"]["seed"])
        settings = spacy.registry.resolve(config["training"], schema=ConfigSchemaTraining)
        names = [settings["train_corpus"], settings["dev_corpus"]]
        train_corpus, dev_corpus = resolve_dot_names(config, names)
        optimizer, frozen = settings["optimizer"], settings["frozen_components"]
        if 0 < settings["max_steps"] <= done:
            return
        if done:
            _restore(nlp, optimizer, checkpoints / _LATEST, done)
        batches = loop.create_train_batches(
            nlp, train_corpus, settings["batcher"], settings["max_epochs"]
        )
        steps = loop.train_while_improving(
            nlp,
            optimizer,
            islice(batches, done, None),
            loop.create_evaluation_callback(nlp, dev_corpus, settings["score_weights"]),
            dropout=settings["dropout"],
            accumulate_gradient=settings["accumulate_gradient"],
            patience=settings["patience"],
            max_steps=settings["max_steps"] and settings["max_steps"] - done,
            eval_frequency=settings["eval_frequency"],
            exclude=frozen,
            annotating_components=settings["annotating_components"],
            before_update=settings["before_update"],
        )
        with nlp.select_pipes(disable=frozen):
            log, finish_log = settings["logger"](nlp, _Lines(self.report), sys.stderr)
        total, unsaved = settings["max_steps"] or None, None
        try:
            for _, info, _ in progress(steps, "Training", "steps", total=total, done=done):
                unsaved = info = info | {"step": done + info["step"]}
                if info["score"] is not None and info["step"] > done:
                    with nlp.select_pipes(disable=frozen):
                        loop.update_meta(settings, nlp, info)
                    self._save(nlp, settings, checkpoints, state, info)
                    unsaved = None
                log(None if info["score"] is None else info)
        finally:
            finish_log()
        if unsaved:
            self._save(nlp, settings, checkpoints, state, unsaved)

    def _save(
        self,
        nlp: Language,
        settings: dict[str, Any],
        checkpoints: Path,
        state: dict[str, Any],
        info: dict[str, Any],
    ) -> None:
        optimizer, score = settings["optimizer"], float(info["score"] or 0)
        before_to_disk = loop.create_before_to_disk_callback(settings["before_to_disk"])
        with atomic_folder(checkpoints / _LATEST) as latest:
            with nlp.use_params(optimizer.averages):
                before_to_disk(nlp).to_disk(latest / LAST)
            if state["best_score"] is None or score >= state["best_score"]:
                state["best_score"] = score
                with atomic_folder(checkpoints / BEST) as best:
                    shutil.copytree(latest / LAST, best, dirs_exist_ok=True)
            # The saved model has averaged weights, and training goes on from the others.
            for name, pipe in _trained_pipes(nlp):
                pipe.to_disk(latest / f"unaveraged-{name}", exclude=["vocab"])
            save_optimiser(optimizer, nlp, latest / "optimiser.safetensors")
            state["step"] = info["step"]
            write_json(latest / "state.json", state)


def _restore(nlp: Language, optimizer: Optimizer, latest: Path, steps: int) -> None:
    for name, pipe in _trained_pipes(nlp):
        pipe.from_disk(latest / f"unaveraged-{name}", exclude=["vocab"])
    load_optimiser(optimizer, nlp, latest / "optimiser.safetensors")
    for _ in range(steps):
        optimizer.step_schedules()


def _trained_pipes(nlp: Language) -> list[tuple[str, Any]]:
    frozen = nlp.config["training"]["frozen_components"]
    return [
        (name, pipe)
        for name, pipe in nlp.pipeline
        if name not in frozen and getattr(pipe, "is_trainable", False)
    ]


class _Lines(io.StringIO):
    """spaCy's loggers print to a stream."""

    def __init__(self, report: Callable[[str], None]) -> None:
        super().__init__()
        self._report = report

    def write(self, text: str) -> int:
        if text.strip():
            self._report(text.rstrip("\n"))
        return len(text)
