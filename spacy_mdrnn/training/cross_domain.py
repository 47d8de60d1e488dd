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
from spacy.util import load_config
from thinc.api import Config

from ..annotations.gold import GOLD_KEY
from ..components.loading import load_pipeline
from ..corpus.docbin import docbin_bytes, load_docs
from ..corpus.loader import load_gold
from ..errors import InputError
from ..evaluation.domain_matrix import add_baseline, make_matrix
from ..evaluation.domains import Cell, by_domain, cells
from ..evaluation.page import write_heat_map
from ..evaluation.systems import run_pipeline
from ..files.guard import check_writable
from ..files.jobs import Job, checksum, output_job
from ..files.paths import name_of
from ..files.writing import write_json
from ..predict.workers import local_workers, run_shards
from ..progress import logger, progress
from ..text.tokenizer import blank
from .plan import RunOptions
from .run import Run

MATRIX, PAGE = "matrix.json", "matrix.html"


class CrossDomain(NamedTuple):
    """The options of `cross_domain`, whose docstring describes them."""

    sources: list[str]
    pools: list[str]
    folds: int
    baseline: Path | None
    processes: int


def cross_domain_matrix(
    config: Path,
    overrides: dict[str, Any],
    data: Any,
    output: Path,
    protocol: CrossDomain,
    options: RunOptions,
) -> dict[str, Any]:
    """Train and score all cells, write the matrix and its page, and give the matrix."""
    folds, earlier, seed = protocol.folds, protocol.baseline, options.seed
    if not config.is_file():
        raise InputError(f"{config}: no such config. `spacy-mdrnn init` writes one.")
    if folds == 1 or folds < 0:
        raise InputError(
            f"--folds {folds} would leave nothing to train on. Take 0, or 2 or more."
        )
    if earlier and not (earlier / MATRIX).is_file():
        raise InputError(f"{earlier}: holds no {MATRIX}. Run cross-domain into it first.")
    check_writable(output, is_folder=True)
    if earlier and earlier.resolve() == output.resolve():
        raise InputError(f"{output}: is the --baseline too. Name another output.")
    settings = load_config(config, overrides, interpolate=False)
    with output_job(output, [data, config], [PAGE, MATRIX], [], restart=False) as job:
        nlp = blank(settings["nlp"]["lang"])
        docs = load_gold(data, nlp, options.encoding, [output])
        domains = by_domain(docs, protocol.pools, seed, name_of(data, "the data"))
        sizes = ", ".join(f"{name} {len(members):,}" for name, members in domains.items())
        logger.info(f"Documents: {sizes}")
        planned = list(
            cells(domains, list(dict.fromkeys(protocol.sources or domains)), folds, seed)
        )
        job.begin({})  # Each cell's work is named for its own settings.
        matrix = make_matrix(
            DomainRuns(settings, options.gpu_id).results(planned, job, protocol.processes),
            list(domains),
        )
        if earlier:
            add_baseline(
                matrix, json.loads((earlier / MATRIX).read_text("utf-8")), earlier.name
            )
        write_json(job.result / MATRIX, matrix)
        write_heat_map(job.result / PAGE, matrix, f"{config.name} across domains")
        job.publish()
    return matrix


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
