"""A training run that can be killed at any moment, and goes on from its last checkpoint.

`spacy train` cannot resume, and deletes the models in its folder before the first step.
"""

import hashlib
import json
import shutil
import sys
import time
from collections.abc import Iterable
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
from tqdm import tqdm

from ..files.finding import list_files
from ..files.writing import folder_written_whole, replace_folder, write_json
from .optimiser_state import load_optimiser, save_optimiser

BEST, LAST = "model-best", "model-last"
CHECKPOINT = ".checkpoint"
FORMAT_VERSION = 1  # a checkpoint of another is not used


def model_folders(output: Path) -> list[Path]:
    """What a run writes, for `guarded`."""
    return [output / name for name in (BEST, LAST, CHECKPOINT)]


@dataclass(kw_only=True)
class Run:
    """The models of an earlier run in `output` stay until this one has ended."""

    config: Config
    output: Path
    data: list[Path]  # the files and folders on whose content the result depends
    gpu_id: int = -1
    streams: bool = False  # the corpus is read anew in each epoch, and never held whole
    meta: dict[str, Any] = field(default_factory=dict)

    def train(self) -> Path:
        """Gives the folder of the best model."""
        if self.gpu_id >= 0:
            spacy.require_gpu(self.gpu_id)
        fingerprint, folder = self._fingerprint(), self.output / CHECKPOINT
        state = self._earlier_state(fingerprint)
        if self.streams:
            # `spacy train` would build the vocabulary of a stream from its first Examples.
            self.config["training"]["max_epochs"] = 0
        nlp = init_nlp(self.config, use_gpu=self.gpu_id)
        if self.streams:
            nlp.config["training"]["max_epochs"] = -1
        nlp.meta.update(self.meta)
        self._learn(nlp, state)
        replace_folder(folder / "latest" / LAST, self.output / LAST)
        replace_folder(folder / BEST, self.output / BEST)
        shutil.rmtree(folder)
        return self.output / BEST

    def _fingerprint(self) -> str:
        """Of the settings and the data, wherever that lies."""
        settings = self.config.to_str(interpolate=False)
        for path in self.data:
            settings = settings.replace(json.dumps(str(path))[1:-1], "")
        digest = hashlib.sha256(f"{FORMAT_VERSION} {settings}".encode())
        for file in (file for path in self.data for file in list_files(path)):
            digest.update(file.read_bytes())
        return digest.hexdigest()

    def _earlier_state(self, fingerprint: str) -> dict[str, Any]:
        folder = self.output / CHECKPOINT
        if all(path.exists() for path in (folder / BEST, folder / "latest" / LAST)):
            state = json.loads((folder / "latest" / "state.json").read_text("utf-8"))
            if state["fingerprint"] == fingerprint:
                print(f"Going on from the checkpoint at step {state['step']:,}", flush=True)
                return state
            print("Starting anew: the checkpoint is of other data or settings", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        return {"fingerprint": fingerprint, "step": 0, "best_score": None}

    def _learn(self, nlp: Language, state: dict[str, Any]) -> None:
        config, done = nlp.config.interpolate(), state["step"]
        if config["training"]["seed"] is not None:
            fix_random_seed(config["training"]["seed"])
        settings = spacy.registry.resolve(config["training"], schema=ConfigSchemaTraining)
        names = [settings["train_corpus"], settings["dev_corpus"]]
        train_corpus, dev_corpus = resolve_dot_names(config, names)
        optimizer, frozen = settings["optimizer"], settings["frozen_components"]
        if done:
            self._restore(nlp, optimizer, done)
        if 0 < settings["max_steps"] <= done:
            return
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
            log, finish_log = settings["logger"](nlp, sys.stdout, sys.stderr)
        try:
            for info in _with_progress((step[1] for step in steps), done, settings):
                if info["score"] is not None:
                    with nlp.select_pipes(disable=frozen):
                        loop.update_meta(settings, nlp, info)
                    self._save(nlp, settings, state, info)
                log(None if info["score"] is None else info)
        finally:
            finish_log()

    def _save(
        self,
        nlp: Language,
        settings: dict[str, Any],
        state: dict[str, Any],
        info: dict[str, Any],
    ) -> None:
        folder, optimizer = self.output / CHECKPOINT, settings["optimizer"]
        before_to_disk = loop.create_before_to_disk_callback(settings["before_to_disk"])
        with folder_written_whole(folder / "latest") as latest:
            with nlp.use_params(optimizer.averages):
                before_to_disk(nlp).to_disk(latest / LAST)
            if state["best_score"] is None or info["score"] >= state["best_score"]:
                state["best_score"] = float(info["score"])
                with folder_written_whole(folder / BEST) as best:
                    shutil.copytree(latest / LAST, best, dirs_exist_ok=True)
            # The saved model has averaged weights, and training goes on from the others.
            for name, pipe in _trained_pipes(nlp, settings["frozen_components"]):
                pipe.to_disk(latest / f"unaveraged-{name}", exclude=["vocab"])
            save_optimiser(optimizer, nlp, latest / "optimiser.safetensors")
            state["step"] = info["step"]
            write_json(latest / "state.json", state)

    def _restore(self, nlp: Language, optimizer: Optimizer, steps: int) -> None:
        latest = self.output / CHECKPOINT / "latest"
        for name, pipe in _trained_pipes(nlp, nlp.config["training"]["frozen_components"]):
            pipe.from_disk(latest / f"unaveraged-{name}", exclude=["vocab"])
        load_optimiser(optimizer, nlp, latest / "optimiser.safetensors")
        for _ in range(steps):
            optimizer.step_schedules()


def _trained_pipes(nlp: Language, frozen: list[str]) -> list[tuple[str, Any]]:
    return [
        (name, pipe)
        for name, pipe in nlp.pipeline
        if name not in frozen and getattr(pipe, "is_trainable", False)
    ]


def _with_progress(
    steps: Iterable[dict[str, Any]], done: int, settings: dict[str, Any]
) -> Iterable[dict[str, Any]]:
    """Counts the steps from those that are done. A log gets the time left at each score."""
    total, start = settings["max_steps"] or None, time.monotonic()
    with tqdm(initial=done, total=total, unit=" steps", disable=None, leave=False) as bar:
        for info in steps:
            step, is_scored = info["step"], info["score"] is not None
            if is_scored:
                bar.clear()
            yield info | {"step": done + step}
            bar.update()
            if bar.disable and is_scored and total and 0 < step < total - done:
                left = (time.monotonic() - start) / step * (total - done - step)
                print(f"About {tqdm.format_interval(left)} left", flush=True)
