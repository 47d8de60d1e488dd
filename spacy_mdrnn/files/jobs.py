"""The one job store: it locks an output, keeps unfinished work, and publishes the result."""

import errno
import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..errors import InputError
from .guard import guarded
from .input_file import InputFile
from .writing import write_json

_CHECKPOINT = ".checkpoint"
RESUME = "The finished work is kept: run the same command again to go on."
_FORMAT_VERSION = 2  # Unfinished work of another version is not used.
_LOCK_SECONDS = 2  # for the workers of a killed run to notice
_FINISHED = ".finished.json"  # the settings of the result that lies beside it


@dataclass(kw_only=True)
class Job:
    """The work towards one output, which may be killed at any moment and started again.

    The job's folder holds the lock, the settings, and these:

        work/     What a run saves as it goes. It stays until the job succeeds.
        kept/     The same, for files that are named for all that decides them, and so
                  stay good under any settings.
        result/   The files of an output folder, while they are written.
        ready/    The same, once they are complete, until they are all in place.
    """

    output: Path
    folder: Path
    restart: bool
    # The files and folders of the result. A reader knows by the last that all are there.
    names: list[str] = field(default_factory=list)
    _settings: dict[str, Any] = field(default_factory=dict, init=False)

    @classmethod
    def for_file(cls, output: Path, restart: bool) -> "Job":
        folder = output.with_name(f".{output.name}.job")
        return cls(output=output, folder=folder, restart=restart)

    @classmethod
    def for_folder(cls, output: Path, names: list[str], restart: bool) -> "Job":
        return cls(output=output, folder=output / _CHECKPOINT, restart=restart, names=names)

    @property
    def outputs(self) -> list[Path]:
        return [self.output / name for name in self.names]

    @property
    def work(self) -> Path:
        return self.folder / "work"

    @property
    def kept(self) -> Path:
        return self.folder / "kept"

    @property
    def result(self) -> Path:
        return self.folder / "result"

    @contextmanager
    def locked(self) -> Iterator["Job"]:
        is_new = not self.folder.parent.exists()
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / "lock").acquire(timeout=_LOCK_SECONDS)
        except Timeout:
            raise InputError(f"{self.output}: another run is still writing it.") from None
        try:
            with lock, _explaining_a_full_disk(self.output):
                try:
                    self._move_into_place()  # if a run was killed while it published
                    shutil.rmtree(self.result, ignore_errors=True)
                    self.result.mkdir()
                    yield self
                    if self._settings:
                        self.discard()
                        shutil.rmtree(self.kept, ignore_errors=True)
                finally:
                    self._clear_up()
        finally:
            if is_new:
                with suppress(OSError):
                    self.folder.parent.rmdir()

    def begin(self, settings: dict[str, Any]) -> None:
        """Take up the unfinished work. `settings` are all that decides it, by name."""
        path = self.folder / "job.json"
        if self.restart:
            self.discard()
        elif self.has_work() and (changed := _changes(path, settings)):
            raise InputError(
                f"{self.output}: an unfinished run had another {' and '.join(changed)}. "
                "Run it as it was, or pass --restart to discard its work."
            )
        self._settings = {"format version": _FORMAT_VERSION, **settings}
        write_json(path, self._settings)
        self.work.mkdir(exist_ok=True)

    def has_work(self) -> bool:
        return any(
            path.is_file()
            for path in self.work.rglob("*")
            if ".partial" not in str(path.relative_to(self.work))
        )

    def discard(self) -> None:
        """One rename, so that a kill leaves no part of the work to be taken for all of it."""
        trash = self.folder / "discarded"
        shutil.rmtree(trash, ignore_errors=True)
        if self.work.exists():
            shutil.rmtree(self.work.rename(trash))

    def is_finished(self) -> bool:
        """Whether the output is, untouched, the result of the settings that it began with."""
        state = {**self._settings, "files": _state(self.outputs[-1])}
        return not self.restart and not self.changes_since_finished(state)

    def changes_since_finished(self, settings: dict[str, Any]) -> list[str]:
        return _changes(self.output / _FINISHED, settings)

    def publish(self) -> None:
        """Replace the output's `names` by those in `result`, and leave any other file alone."""
        state = {**self._settings, "files": _state(self.result / self.names[-1])}
        write_json(self.result / _FINISHED, state)
        write_json(self.folder / "names.json", [_FINISHED, *self.names])
        self.result.rename(self.folder / "ready")
        self._move_into_place()

    def _move_into_place(self) -> None:
        """Publish the result.

        All old files leave before a new one comes, so that the two are never mixed.

        These are a few renames. Should a kill fall between them, the next run ends them.
        """
        ready, leaving, left = (self.folder / name for name in ("ready", "leaving", "left"))
        if ready.exists():
            names = json.loads((self.folder / "names.json").read_text("utf-8"))
            targets = {name: (self.output / name).resolve() for name in names}
            if not left.exists():
                leaving.mkdir(exist_ok=True)
                for number, (name, target) in reversed(list(enumerate(targets.items()))):
                    if target.exists():
                        if (ready / name).exists():
                            shutil.copymode(target, ready / name)
                        shutil.move(target, leaving / str(number))
                leaving.rename(left)
            for name, target in targets.items():
                if (ready / name).exists():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.move(ready / name, target)
            self.discard()
            shutil.rmtree(ready)
        shutil.rmtree(left, ignore_errors=True)

    def _clear_up(self) -> None:
        is_needed = (
            self.has_work() or (self.folder / "ready").exists() or self.kept.exists()
        )
        shutil.rmtree(self.result if is_needed else self.folder, ignore_errors=True)


@contextmanager
def output_job(
    output: Path,
    inputs: Iterable[object],
    files: list[str],
    folders: list[str],
    restart: bool,
) -> Iterator[Job]:
    """Gives the locked job of a folder, once it is sure that its result destroys no input."""
    with (
        guarded(
            inputs=[path for path in inputs if isinstance(path, str | Path)],
            files=[output / name for name in files],
            folders=[output / name for name in folders],
        ),
        Job.for_folder(output, [*files, *folders], restart).locked() as job,
    ):
        yield job


def _changes(record: Path, settings: dict[str, Any]) -> list[str]:
    earlier = json.loads(record.read_text("utf-8")) if record.exists() else {}
    now = json.loads(json.dumps({"format version": _FORMAT_VERSION, **settings}))
    return [name for name, value in now.items() if value != earlier.get(name)]


def _state(path: Path) -> str:
    files = sorted(file for file in (path, *path.rglob("*")) if file.is_file())
    return checksum(
        [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    )


@contextmanager
def _explaining_a_full_disk(output: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise OSError(f"{output}: the disk is full ({error.strerror}). {RESUME}") from None


def checksum(*values: object) -> str:
    """Gives a checksum of bytes, and of values whose `repr` is the same in every process."""
    digest = hashlib.sha256()
    for value in values:
        digest.update(value if isinstance(value, bytes) else ascii(value).encode())
    return digest.hexdigest()[:32]


def files_checksum(files: Iterable[InputFile]) -> str:
    digest = hashlib.sha256()
    for file in files:
        digest.update(ascii(str(file.relative)).encode())
        if file.fault:
            continue
        with file.open() as stream:
            while block := stream.read(1 << 20):
                digest.update(block)
    return digest.hexdigest()[:32]
