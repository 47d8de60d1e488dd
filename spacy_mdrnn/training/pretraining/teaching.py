"""What `pretrain`'s teacher does with each shard of its pass, in any process."""

from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import safetensors.torch
from spacy.tokens import Doc
from thinc.api import require_gpu

from ...files.jobs import checksum
from ...files.rows import without_surrogates
from ...files.writing import atomic_write
from ...labelling.sample import TextPassage
from ...labelling.teacher_pass import teacher_pass
from ...predict.workers import local_workers
from ...progress import logger
from ...text.segmenter.segments import default_segmenter
from ...text.tokenizer import blank
from .teacher import Reduction, Teacher, add_cuts
from .teacher_outputs import FORMAT_VERSION


@dataclass(frozen=True, kw_only=True)
class Teaching:
    teacher: str
    lang: str
    bfloat16: bool
    gpu_id: int

    def run(
        self, shards: list[list[TextPassage]], folder: Path, processes: int
    ) -> list[Path]:
        """From the passages of each shard to its file."""
        origin = checksum(FORMAT_VERSION, self.load().checksum(), self.lang, shards[0])
        if not (reduction := folder / f"reduction-{origin}.safetensors").exists():
            logger.info("Fitting the reduction of the teacher's states")
            fitted = self.load().fit_reduction(self._docs(shards[0]))
            with atomic_write(reduction) as file:
                file.write_bytes(safetensors.torch.save(fitted._asdict()))
        # A fork of a process whose torch has started threads would hang.
        workers = local_workers(processes, spawn=True)
        teach = partial(self._teach, reduction)
        return teacher_pass(teach, origin, shards, folder, workers, len(shards))

    def load(self) -> Teacher:
        return _load(self.teacher, self.bfloat16, self.gpu_id)

    def unload(self) -> None:
        _load.cache_clear()

    def _docs(self, passages: list[TextPassage]) -> list[Doc]:
        add_cuts(nlp := blank(self.lang), self.load().learned_cuts)
        return list(nlp.pipe(without_surrogates(passage.text) for passage in passages))

    def _teach(self, reduction: Path, passages: list[TextPassage]) -> bytes:
        fitted = Reduction(**safetensors.torch.load_file(reduction))
        return (
            self.load().teach(self._docs(passages), default_segmenter(), fitted).to_bytes()
        )


@lru_cache(maxsize=1)
def _load(name: str, bfloat16: bool, gpu_id: int) -> Teacher:
    if gpu_id >= 0:
        require_gpu(gpu_id)
    return Teacher.load(name, bfloat16=bfloat16)
