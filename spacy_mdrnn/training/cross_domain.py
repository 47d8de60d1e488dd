"""Training and scoring the cells of the cross-domain protocol. A finished cell is kept."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from spacy.tokens import Doc
from thinc.api import Config

from ..annotations.gold import GOLD_KEY
from ..components.loading import load_pipeline
from ..corpus.docbin import docbin_bytes, load_docs
from ..evaluation.domains import Cell
from ..evaluation.systems import run_pipeline
from ..files.jobs import Job, checksum
from ..predict.workers import local_workers, run_shards
from ..progress import logger, progress
from .run import Run


class _Task(NamedTuple):
    """A cell as a worker gets it. The corpora are DocBins."""

    source: str
    train: bytes
    dev: bytes
    tests: dict[str, bytes]
    tested: dict[str, str]  # the digest of each test set, for a later run to compare with
    log: Path
    checkpoints: Path


@dataclass(frozen=True)
class DomainRuns:
    config: Config
    gpu_id: int

    def results(self, cells: list[Cell], job: Job, processes: int) -> list[dict[str, Any]]:
        """A cell's file is named for all that decides it, so no other run replaces it."""
        tasks = dict(self._task(cell, job) for cell in cells)

        def announced() -> Iterator[tuple[Path, _Task]]:
            for path, task in tasks.items():
                if not path.exists():
                    logger.info(f"Training {task.log.stem}: see {task.log}")
                yield path, task

        with local_workers(processes, spawn=self.gpu_id >= 0) as workers:
            finished = run_shards(self._run, announced(), workers)
            done = sum(path.exists() for path in tasks)
            for _ in progress(finished, "Scoring", "models", total=len(tasks), done=done):
                pass
        return [json.loads(path.read_bytes()) for path in tasks]

    def _task(self, cell: Cell, job: Job) -> tuple[Path, _Task]:
        tested = {domain: _digest(docs) for domain, docs in cell.tests.items()}
        recipe = checksum(
            self.config.to_str(), _digest(cell.train), _digest(cell.dev), tested
        )
        name = f"{quote(cell.source, safe='')}.{'all' if cell.fold is None else cell.fold}"
        folder = job.output / "cells"
        return folder / f"{name}.{recipe[:12]}.json", _Task(
            source=cell.source,
            train=docbin_bytes(cell.train),
            dev=docbin_bytes(cell.dev),
            tests={domain: docbin_bytes(docs) for domain, docs in cell.tests.items()},
            tested=tested,
            log=folder / f"{name}.log",
            checkpoints=job.work / recipe,
        )

    def _run(self, task: _Task) -> bytes:
        corpora = {"train": "train.spacy", "dev": "dev.spacy"}
        for folder in (task.log.parent, task.checkpoints):
            folder.mkdir(parents=True, exist_ok=True)
        (task.checkpoints / corpora["train"]).write_bytes(task.train)
        (task.checkpoints / corpora["dev"]).write_bytes(task.dev)
        with task.log.open("a", encoding="utf-8") as log:
            report = partial(print, file=log, flush=True)
            run = Run(
                config=self.config, corpora=corpora, gpu_id=self.gpu_id, report=report
            )
            nlp = load_pipeline(run.train_in(task.checkpoints), self.gpu_id)
        counts = {}
        for domain, content in task.tests.items():
            docs = list(load_docs(content, domain, nlp.vocab))
            layer = run_pipeline(nlp, docs, raw=False, source=domain)[0]
            counts[domain] = [pair.counts() for pair in layer.pairs]
        shutil.rmtree(task.checkpoints)
        return json.dumps(
            {"source": task.source, "tested": task.tested, "counts": counts}
        ).encode()


def _digest(docs: Iterable[Doc]) -> str:
    digest = hashlib.sha256()
    for doc in docs:
        spans = [
            (span.start_char, span.end_char, span.label_) for span in doc.spans[GOLD_KEY]
        ]
        digest.update(repr((doc.text, spans)).encode())
    return digest.hexdigest()
