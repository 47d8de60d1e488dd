"""The finished shards of a job, kept beside its output until that is written."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import srsly
from filelock import FileLock, Timeout

from ..errors import InputError
from ..files.writing import write_json, written_whole
from .shards import Finished

FORMAT_VERSION = 1
_LOCK_SECONDS = 2  # for the workers of a killed run to notice


class Store:
    def __init__(self, output: Path) -> None:
        self._output = output
        self.folder = output.with_name(f".{output.name}.job")

    @contextmanager
    def opened(self, job: dict[str, Any], restart: bool) -> Iterator[None]:
        """`job` is all that decides the shards. They stay unless the block succeeds."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.folder / "lock").acquire(timeout=_LOCK_SECONDS)
        except Timeout:
            raise InputError(f"{self._output}: another run is still writing it.") from None
        succeeded = False
        try:
            with lock:
                self._begin({"format_version": FORMAT_VERSION, **job}, restart)
                yield
                succeeded = True
        finally:
            if succeeded or not self._files():
                shutil.rmtree(self.folder, ignore_errors=True)

    def _begin(self, job: dict[str, Any], restart: bool) -> None:
        path = self.folder / "job.json"
        if path.exists() and self._files() and not restart:
            earlier = json.loads(path.read_text("utf-8"))
            if changed := [key for key in job if job[key] != earlier.get(key)]:
                raise InputError(
                    f"{self._output}: an unfinished run had another {' and '.join(changed)}. "
                    "Run it as it was, or pass --restart to discard its work."
                )
        else:
            self.discard()
            write_json(path, job)

    def discard(self) -> None:
        for file in self._files():
            file.unlink()

    def has(self, number: int) -> bool:
        return self._path(number).exists()

    def save(self, number: int, finished: Finished) -> None:
        with written_whole(self._path(number)) as partial, partial.open("wb") as stream:
            stream.write(srsly.msgpack_dumps(list(finished)))
            stream.flush()
            os.fsync(stream.fileno())

    def __iter__(self) -> Iterator[Finished]:
        for number in takewhile(self.has, count()):
            yield Finished(*srsly.msgpack_loads(self._path(number).read_bytes()))

    def _path(self, number: int) -> Path:
        return self.folder / f"{number:08}.shard"

    def _files(self) -> list[Path]:
        return list(self.folder.glob("*.shard"))
