"""The commands `pseudonymize` and `restore`, over a file or a folder.

`pseudonymize` reads all files before it writes any, so that each name is hidden in all of them.
What it saves as it goes holds offsets, and no name.
"""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath

import srsly
from spacy.training.batchers import minibatch_by_words

from ..errors import InputError
from ..files.finding import rereadable
from ..files.guard import guarded
from ..files.jobs import Job, files_checksum
from ..files.writing import atomic_write, is_stream
from ..predict.pipeline import SharedPipeline
from ..predict.shards import SHARD_CHARACTERS
from ..predict.workers import local_workers, run_shards
from ..progress import logger, progress
from ..rewriting.edits import apply_edits
from .files import Files, FileText, not_copied, unused_name
from .finding import Finder, Reading
from .hiding import Hider
from .key import Key, locked
from .names import Find
from .restoring import Restorer
from .review import Review

_MOST_LISTED = 20  # unknown placeholders of one file


@dataclass(frozen=True, kw_only=True)
class Places:
    """The paths that both commands are given."""

    input: Path
    output: Path
    key: Path
    encoding: str
    exclude: list[str]

    @property
    def writes_a_folder(self) -> bool:
        return (
            self.input.is_dir()
            or self.output.is_dir()
            or self.input.suffix.lower() == ".zip"
        )

    def outputs(self) -> dict[str, list[Path]]:
        return {"folders" if self.writes_a_folder else "files": [self.output]}

    def target(self, name: str) -> Path:
        return self.output / name if self.writes_a_folder else self.output


@dataclass(frozen=True, kw_only=True)
class Pseudonymization(Places):
    """The options of `pseudonymize`, whose docstring describes them."""

    labels: list[str]
    names: list[str]
    keep: list[str]
    report: Path | None
    processes: int
    restart: bool

    def run(self, model: str) -> list[str]:
        """Gives the lines of a summary, which holds no name."""
        secrets = [self.key, *filter(None, [self.report])]
        for secret in secrets:
            if self.output.resolve() in (
                secret.resolve(),
                *secret.resolve().parents,
            ) or is_stream(secret):
                raise InputError(
                    f"{secret}: holds the real names, so it must be a file outside {self.output}."
                )
        outputs = self.outputs()
        outputs["files"] = [*outputs.get("files", []), *secrets[1:]]
        with (
            guarded(inputs=[self.input, model], **outputs),
            guarded(inputs=[self.input if self.input.is_file() else None], files=secrets),
            locked(self.key),
            rereadable(self.input) as input,
            self._job() as job,
        ):
            key = Key.read(self.key) if self.key.exists() else Key()
            try:
                files = Files(input, self.encoding, self.exclude, [self.output, *secrets])
            except OSError as error:  # Its message would name a file.
                raise OSError(f"{self.input}: {error.strerror}.") from None
            pipeline = SharedPipeline.open(model)
            finder = _finder(pipeline, tuple(self.labels))
            settings = [self.encoding, sorted(finder.labels)]
            job.begin(
                {
                    "model": pipeline.checksum,
                    "input": files_checksum(files.found),
                    "setting": settings,
                }
            )
            key.add_labels(finder.possible_labels)
            hider = Hider(key, finder.lang, finder.labels, self.names, self.keep)
            self._read(job, pipeline, files, hider)
            review = Review(finder.lang) if self.report else None
            written, faults = self._hide(job, files, hider, review)
            if not written:
                raise InputError("\n".join(["No file could be read.", *not_copied(faults)]))
            key.write(self.key)
            for number, name in enumerate(written):
                with atomic_write(self.target(name)) as target:
                    shutil.copyfile(job.result / str(number), target)
            if review and self.report:
                review.write(self.report)
        people = sum(name.startswith("PERSON_") for name in key.entries)
        return [
            f"Wrote {len(written):,} files to {self.output}",
            f"The key {self.key} has {people:,} people. Keep it, and any report, to yourself.",
            *[f"Passed over {files.passed_over:,} hidden or excluded files"]
            * bool(files.passed_over),
            *not_copied(faults),
        ]

    @contextmanager
    def _job(self) -> Iterator[Job]:
        """A pipe has no place beside it for the job's files, so those lie beside the key."""
        home = self.key if is_stream(self.output) else self.output.resolve()
        with Job.for_file(home, self.restart or is_stream(self.output)).locked() as job:
            yield job

    def _read(self, job: Job, pipeline: SharedPipeline, files: Files, hider: Hider) -> None:
        """Let the pipeline read all files, and the hider learn all their names."""

        def texts() -> Iterator[list[str]]:
            for file in map(files.read, range(len(files))):
                hider.reserve(f"{file.name}\n{file.text}")
                yield [file.name, file.text]

        batches = minibatch_by_words(
            texts(), SHARD_CHARACTERS, 0.0, get_length=lambda t: len(t[1]) + 200
        )
        shards = ((job.work / f"{n:08}.shard", batch) for n, batch in enumerate(batches))
        if resumed := len(list(job.work.glob("*.shard"))):
            logger.info(f"Resuming after {resumed:,} finished shards")
        task = partial(_read_shard, pipeline, tuple(self.labels))
        with local_workers(self.processes, spawn=False) as workers:
            for _ in progress(
                run_shards(task, shards, workers), "Finding names", "shards", done=resumed
            ):
                pass
        for file, in_name, in_text in _with_readings(job, files):
            hider.learn(file.text, in_text)
            hider.learn(file.name, in_name)

    def _hide(
        self, job: Job, files: Files, hider: Hider, review: Review | None
    ) -> tuple[list[str], list[tuple[str, str]]]:
        """Write each file into the job's folder. Gives their names in order, and the faults."""
        written: list[str] = []
        faults, taken = [], set[str]()
        for file, in_name, in_text in progress(
            _with_readings(job, files), "Hiding", "files", total=len(files)
        ):
            hidden = hider.hide(file.text, in_text)
            hidden_in_name = hider.hide(file.name, in_name, is_path=True)
            name = apply_edits(file.name, (each.edit for each in hidden_in_name))
            if review:
                review.add(file.name, file.name, hidden_in_name)
                review.add(file.name, file.text, hidden, file.fault)
            if file.fault:
                edits = (each.edit for each in hider.hide(file.fault, Reading([], [], [])))
                faults.append((name, apply_edits(file.fault, edits)))
                continue
            text = apply_edits(file.text, (each.edit for each in hidden))
            (job.result / str(len(written))).write_bytes(
                text.encode(file.encoding, "backslashreplace")
            )
            written.append(unused_name(name, taken))
        return written, faults


@lru_cache(maxsize=1)
def _finder(pipeline: SharedPipeline, labels: tuple[str, ...]) -> Finder:
    return Finder(pipeline.load(), labels)


def _read_shard(
    pipeline: SharedPipeline, labels: tuple[str, ...], shard: list[list[str]]
) -> bytes:
    texts = [text for name, own in shard for text in (_as_words(name), own)]
    with pipeline.load().memory_zone():
        return srsly.msgpack_dumps(_finder(pipeline, labels).read(texts))


def _as_words(name: str) -> str:
    """Gives a path as the pipeline reads it best, with the same offsets: a line for each part."""
    suffixes = "".join(re.findall(r"(?:\.\w{1,4}){1,2}\Z", name))
    return name.removesuffix(suffixes).replace("/", "\n").replace("_", " ")


def _with_readings(job: Job, files: Files) -> Iterator[tuple[FileText, Reading, Reading]]:
    """Gives each file with what has been found in its name, and in its text."""
    readings = (
        Reading([Find(*find) for find in finds], list(map(tuple, others)), possible)
        for shard in sorted(job.work.glob("*.shard"))
        for finds, others, possible in srsly.read_msgpack(shard)
    )
    return zip(map(files.read, range(len(files))), readings, readings, strict=True)


@dataclass(frozen=True, kw_only=True)
class Restoration(Places):
    def run(self) -> list[str]:
        """Gives the lines of a summary."""
        if not self.key.is_file():
            raise InputError(
                f"{self.key}: no such file. Name the key that `pseudonymize` wrote."
            )
        restorer = Restorer(Key.read(self.key))
        faults, unknown, taken = [], [], set[str]()
        with (
            guarded(inputs=[self.input, self.key], **self.outputs()),
            rereadable(self.input) as input,
        ):
            files = Files(input, self.encoding, self.exclude, [self.output, self.key])
            for file in progress(
                map(files.read, range(len(files))), "Restoring", "files", total=len(files)
            ):
                if file.fault:
                    faults.append((file.name, file.fault))
                    continue
                parts = (restorer.restore(part) for part in PurePosixPath(file.name).parts)
                name = unused_name(
                    "/".join(re.sub(r"[/\\]|^\.\.$", "_", part) for part in parts), taken
                )
                with atomic_write(self.target(name)) as target:
                    target.write_bytes(
                        restorer.restore(file.text).encode(
                            file.encoding, "backslashreplace"
                        )
                    )
                if own := list(dict.fromkeys(restorer.unknown)):
                    unknown.append(f"  {file.name}: {', '.join(own[:_MOST_LISTED])}")
                    restorer.unknown.clear()
        if not taken:
            raise InputError("\n".join(["No file could be read.", *not_copied(faults)]))
        heading = ["These placeholders are not in the key, and stay as they are:"] * bool(
            unknown
        )
        return [
            f"Wrote {len(taken):,} files to {self.output}",
            *heading,
            *unknown,
            *not_copied(faults),
        ]
