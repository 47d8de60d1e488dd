"""Training and scoring the cells of the cross-domain protocol, resumably."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import quote

from spacy.tokens import Doc

from ..corpus.docbin import write_docbin
from ..corpus.loading import load_on
from ..errors import InputError
from ..files.writing import write_json
from ..spans.gold import GOLD_KEY
from .domains import Cell
from .report import FORMAT_VERSION
from .systems import run_pipeline

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"
)
# The cells share their Docs' vocabulary, which is not made for threads.
_SPACY = Lock()


@dataclass(frozen=True)
class DomainRuns:
    config: Path
    overrides: list[str]  # as `spacy train` takes them
    seed: int
    output: Path
    gpu_id: int = -1

    def results(self, cells: list[Cell], jobs: int) -> list[dict[str, Any]]:
        """A cell that is finished with the same config and documents is not run again."""
        with ThreadPoolExecutor(jobs) as pool:
            try:
                return list(pool.map(self._result, cells))
            finally:
                pool.shutdown(cancel_futures=True)

    def _result(self, cell: Cell) -> dict[str, Any]:
        name = f"{quote(cell.source, safe='')}.{'all' if cell.fold is None else cell.fold}"
        path = self.output / "cells" / f"{name}.json"
        with _SPACY:
            tested = {domain: _digest(docs) for domain, docs in cell.tests.items()}
            parts = [
                self.overrides,
                self.seed,
                _digest(cell.train),
                _digest(cell.dev),
                tested,
            ]
        recipe = hashlib.sha256(self.config.read_bytes() + repr(parts).encode()).hexdigest()
        result = json.loads(path.read_text("utf-8")) if path.exists() else {}
        if result.get("recipe") != recipe:
            print(f"Training {name}: see {path.with_suffix('.log')}", flush=True)
            result = {
                "format_version": FORMAT_VERSION,
                "recipe": recipe,
                "source": cell.source,
            }
            result |= {"tested": tested, **self._run(cell, path.with_suffix(".log"))}
            write_json(path, result)
        return result

    def _run(self, cell: Cell, log: Path) -> dict[str, Any]:
        log.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch, log.open("w") as stream:
            command = [sys.executable, "-u", "-m", "spacy", "train", str(self.config)]
            command += [
                "--output",
                scratch,
                "--system.seed",
                str(self.seed),
                *("--gpu-id", str(self.gpu_id)),
                *self.overrides,
            ]
            for split, docs in (("train", cell.train), ("dev", cell.dev)):
                with _SPACY:
                    write_docbin(Path(scratch, f"{split}.spacy"), docs)
                command += [f"--paths.{split}", str(Path(scratch, f"{split}.spacy"))]
            environment = os.environ | _ONE_THREAD
            if subprocess.call(command, stdout=stream, stderr=stream, env=environment):
                raise InputError(f"Training on {cell.source} failed: see {log}.")
            with _SPACY:
                nlp = load_on(self.gpu_id, Path(scratch, "model-best"))
                layers = {
                    domain: run_pipeline(nlp, docs, raw=False, source=domain)[0]
                    for domain, docs in cell.tests.items()
                }
        counts = {d: [pair.counts() for pair in layer.pairs] for d, layer in layers.items()}
        return {"counts": counts}


def _digest(docs: Iterable[Doc]) -> str:
    digest = hashlib.sha256()
    for doc in docs:
        spans = [
            (span.start_char, span.end_char, span.label_) for span in doc.spans[GOLD_KEY]
        ]
        digest.update(repr((doc.text, spans)).encode())
    return digest.hexdigest()
