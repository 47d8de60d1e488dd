"""The one pass of a teacher over plain text, in shards that are made once and kept."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import safetensors.numpy
from spacy.training.batchers import minibatch_by_words

from ..files.jobs import checksum
from ..files.rows import without_surrogates
from ..files.writing import atomic_write
from ..predict.workers import local_workers, run_shards
from ..progress import logger, progress
from .choice import TeacherChoice
from .readings import FORMAT_VERSION, Reading, pack_readings
from .sample import TextPassage, count_words

ShardT = TypeVar("ShardT")

SHARD_WORDS = 20_000  # about a minute's work for a transformer on one core
_WORDS_FOR_THE_REDUCTION = 10_000


def teacher_pass(
    choice: TeacherChoice,
    passages: Iterable[TextPassage],
    folder: Path,
    *,
    processes: int = 1,
    words: int = 0,
    reduction: Path | None = None,
    state_width: int | None = None,
) -> list[Path]:
    """Let a teacher read the passages, and give the file of each shard of its readings.

    words: The passages have about so many, for the progress bar.
    reduction: If the teacher gives states, they are projected by this file of `fit_reduction`.
    state_width: So many components of each state are kept, or all for None.
    """
    origin = (
        choice.load().checksum,
        choice.least_score,
        reduction and reduction.name,
        state_width,
    )
    return kept_shards(
        partial(_read_shard, choice, reduction, state_width),
        checksum(FORMAT_VERSION, origin),
        _in_shards(passages, SHARD_WORDS),
        folder,
        processes=processes,
        # A fork cannot use CUDA, and one of a process whose torch has started threads hangs.
        spawn=choice.gpu_id >= 0 or choice.with_states,
        total=-(-words // SHARD_WORDS) or None,
    )


def kept_shards(
    make: Callable[[ShardT], bytes],
    origin: str,
    shards: Iterable[ShardT],
    folder: Path,
    *,
    processes: int,
    spawn: bool,
    total: int | None,
) -> list[Path]:
    """Gives each shard's file, which is named for its content and for the checksum `origin`."""
    paths, kept = [], 0

    def named() -> Iterator[tuple[Path, ShardT]]:
        nonlocal kept
        for shard in shards:
            paths.append(folder / f"{checksum(origin, shard)}.shard")
            kept += paths[-1].exists()
            yield paths[-1], shard

    with local_workers(processes, spawn=spawn) as workers:
        finished = run_shards(make, named(), workers)
        for _ in progress(finished, "The teacher is reading", "shards", total=total):
            pass
    if kept:
        logger.info(f"Kept {kept:,} shards that the teacher has read before")
    return paths


def fit_reduction(
    choice: TeacherChoice, passages: Iterable[TextPassage], folder: Path
) -> Path:
    """Gives the file of the projection that fits the states of the first passages."""
    from .states import Reduction

    sample = next(iter(_in_shards(passages, _WORDS_FOR_THE_REDUCTION)))
    origin = checksum(FORMAT_VERSION, choice.load().checksum, sample)
    if not (path := folder / f"reduction-{origin}.safetensors").exists():
        logger.info("Fitting the reduction of the teacher's states")
        states = [r.states for r in _read(choice, sample) if r.states is not None]
        fitted = Reduction.fit(np.concatenate(states))
        with atomic_write(path) as file:
            file.write_bytes(safetensors.numpy.save(fitted._asdict()))
    return path


def _in_shards(passages: Iterable[TextPassage], words: int) -> Iterable[list[TextPassage]]:
    return minibatch_by_words(
        passages, words, 0.0, get_length=lambda p: count_words(p.text)
    )


def _read(choice: TeacherChoice, passages: list[TextPassage]) -> Iterator[Reading]:
    readings = choice.load().read([without_surrogates(text) for _, text in passages])
    for passage, reading in zip(passages, readings, strict=True):
        yield reading._replace(id=without_surrogates(passage.id))


def _read_shard(
    choice: TeacherChoice,
    reduction: Path | None,
    width: int | None,
    passages: list[TextPassage],
) -> bytes:
    readings = _read(choice, passages)
    if reduction is not None:
        from .states import Reduction

        fitted = Reduction(**safetensors.numpy.load_file(reduction))
        # A passage without a word has no state, and teaches nothing.
        readings = (
            fitted.apply(r, width)
            for r in readings
            if r.starts is not None and len(r.starts)
        )
    return pack_readings(readings)
