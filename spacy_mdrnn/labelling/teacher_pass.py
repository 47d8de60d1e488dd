"""The one pass of a teacher over plain text, in shards that are made once and kept."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

from spacy.training.batchers import minibatch_by_words

from ..corpus.document import Document
from ..errors import InputError
from ..files.input_file import InputFile
from ..files.jobs import Job, checksum, files_checksum
from ..files.writing import write_json_lines
from ..predict.inputs import Record
from ..predict.pipeline import SharedPipeline
from ..predict.shards import Shard, finish
from ..predict.workers import Workers, local_workers, run_shards
from ..progress import logger, progress
from .sample import REJECTS, Sample, TextPassage, count_words
from .silver import MARK

_LABELLED, _PASSAGES = "model-labelled.jsonl", "passages.jsonl"
LABEL_FILES = [REJECTS, _PASSAGES, _LABELLED]
_SHARD_WORDS = 16_000  # about a minute's work for a transformer on one core


def teacher_pass(
    teach: Callable[[list[TextPassage]], bytes],
    teacher: str,
    shards: Iterable[list[TextPassage]],
    folder: Path,
    workers: AbstractContextManager[Workers],
    total: int,
) -> list[Path]:
    """Gives each shard's file, which is named for its text and for the checksum `teacher`."""
    paths, kept = [], 0

    def named() -> Iterator[tuple[Path, list[TextPassage]]]:
        nonlocal kept
        for shard in shards:
            paths.append(folder / f"{checksum(teacher, shard)}.shard")
            kept += paths[-1].exists()
            yield paths[-1], shard

    with workers as pool:
        finished = run_shards(teach, named(), pool)
        for _ in progress(finished, "The teacher is reading", "shards", total=total):
            pass
    if kept:
        logger.info(f"Kept {kept:,} shards that the teacher has read before")
    return paths


def label_sample(teacher: SharedPipeline, sample: Sample, job: Job, processes: int) -> Path:
    """Publish the teacher's spans as JSONL, unless the job's output has them already."""
    passages, labelled = job.result / _PASSAGES, job.output / _LABELLED
    taken = sample.take(job.result / REJECTS)
    write_json_lines(passages, (passage._asdict() for passage in taken))
    settings = {
        "teacher": teacher.checksum,
        "sample": files_checksum([InputFile(passages)]),
        "--unsure": teacher.floor,
    }
    changed = job.changes_since_finished(settings)
    if labelled.exists() and not changed:
        logger.info(f"Kept the labels in {labelled}")
        return labelled
    if labelled.exists() and not job.restart and not job.has_work():
        raise InputError(
            f"{labelled}: was labelled with another {' and '.join(changed)}. Name another "
            "folder, or pass --restart to label again."
        )
    job.begin(settings)
    with passages.open("rb") as lines:
        shards = in_shards(
            (TextPassage(**json.loads(line)) for line in lines), _SHARD_WORDS
        )
        workers = local_workers(processes, spawn=teacher.gpu_id >= 0)
        total = -(-sample.words_taken // _SHARD_WORDS)
        teach = partial(_label, teacher)
        paths = teacher_pass(teach, teacher.checksum, shards, job.work, workers, total)
    with (job.result / _LABELLED).open("wb") as stream:
        stream.writelines(path.read_bytes() for path in paths)
    job.publish()
    logger.info(f"Wrote the teacher's labels to {labelled}")
    return labelled


def in_shards(passages: Iterable[TextPassage], words: int) -> Iterable[list[TextPassage]]:
    return minibatch_by_words(
        passages, words, 0.0, get_length=lambda p: count_words(p.text)
    )


def _label(teacher: SharedPipeline, passages: list[TextPassage]) -> bytes:
    mark = {MARK: teacher.title()}
    records: Shard = [
        Record(id, Document(text=text), {"id": id, "text": text, **mark}, len(text))
        for id, text in passages
    ]
    return finish(teacher, records, with_docs=False).records
