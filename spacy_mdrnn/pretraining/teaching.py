"""The teacher's pass over the text. A shard that is done is kept, and never made again."""

import hashlib
import json
import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import safetensors.torch
import torch
from spacy.tokens import Doc
from thinc.api import require_gpu

from ..batch.workers import end_with_parent
from ..files.writing import written_whole
from ..models.builders import build_segmenter_v2
from ..pipeline.tokenizer import blank
from .lessons import FORMAT_VERSION
from .teacher import Reduction, Teacher


@dataclass(frozen=True, kw_only=True)
class Teaching:
    teacher: str
    lang: str
    bfloat16: bool
    gpu_id: int
    folder: Path

    def run(
        self, shards: list[list[str]], processes: int, report: Callable[[str], None]
    ) -> list[Path]:
        """From the passages of each shard to its file."""
        # A shard's name stands for all that it was made from.
        origin = FORMAT_VERSION, self.load().checksum(), self.lang, shards[0]
        reduction = self.folder / f"reduction-{_digest(origin)}.safetensors"
        paths = [
            self.folder / f"{_digest([origin, shard])}.safetensors" for shard in shards
        ]
        if not reduction.exists():
            fitted = self.load().fit_reduction(self._docs(shards[0]))
            with written_whole(reduction) as file:
                file.write_bytes(safetensors.torch.save(fitted._asdict()))
        left = [pair for pair in zip(paths, shards, strict=True) if not pair[0].exists()]
        if len(left) < len(paths):
            report(f"Kept {len(paths) - len(left)} shards that the teacher has read before")
        teach = partial(self._teach, reduction)
        # A fork of a process whose torch has started threads would hang.
        pool = ProcessPoolExecutor(
            processes, multiprocessing.get_context("spawn"), initializer=_start_worker
        )
        try:
            done = (pool.map if processes > 1 else map)(teach, left)
            for number, _ in enumerate(done, len(paths) - len(left) + 1):
                report(f"The teacher has read shard {number} of {len(paths)}")
        finally:
            pool.shutdown(cancel_futures=True)
        return paths

    def load(self) -> Teacher:
        return _load(self.teacher, self.bfloat16, self.gpu_id)

    def unload(self) -> None:
        _load.cache_clear()

    def _docs(self, passages: list[str]) -> list[Doc]:
        self.load().pass_on_cuts(nlp := blank(self.lang))
        return list(nlp.pipe(passages))

    def _teach(self, reduction: Path, shard: tuple[Path, list[str]]) -> None:
        path, passages = shard
        fitted = Reduction(**safetensors.torch.load_file(reduction))
        self.load().teach(self._docs(passages), build_segmenter_v2(), fitted).write(path)


@lru_cache(maxsize=1)
def _load(name: str, bfloat16: bool, gpu_id: int) -> Teacher:
    if gpu_id >= 0:
        require_gpu(gpu_id)
    return Teacher.load(name, bfloat16=bfloat16)


def _start_worker() -> None:
    end_with_parent()
    torch.set_num_threads(1)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
