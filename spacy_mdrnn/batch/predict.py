"""Running a pipeline over files, as a job that can be killed and started again."""

import errno
import hashlib
import json
import time
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from ..corpus.document import InputError
from ..corpus.files import written_whole
from ..corpus.source import Source
from .inputs import find_inputs, read_records
from .model import Model, add_stream
from .outputs import WRITERS, Output, Results, check_output
from .shards import SHARD_CHARACTERS, Finished, into_shards
from .store import Store
from .workers import local_workers, ray_workers

_RESUME = "The finished shards are kept: run the same command again to go on."


@dataclass(kw_only=True)
class Job:
    model: Model
    input: Path
    output: Path
    format: Output
    encoding: str = "utf-8"
    text_key: str = "text"
    processes: int | None = None
    ray: str | None = None
    shard_characters: int = SHARD_CHARACTERS
    restart: bool = False

    @property
    def rejects(self) -> Path:
        return self.output.with_name(f"{self.output.name}.rejects.jsonl")

    def run(self) -> list[str]:
        """Gives the lines of a summary."""
        if self.input.resolve().is_relative_to(self.output.resolve()):
            raise InputError(f"{self.output}: is the input, or holds it. Name another.")
        if self.text_key in ("spans", "ents"):
            raise InputError(f"--text-key {self.text_key}: the output needs that key.")
        check_output(self.output, self.format)
        sources = find_inputs(self.input, self.encoding, [self.output, self.rejects])
        model, store = self.model, Store(self.output)
        job = {
            "model": model.checksum,
            "input": checksum(sources),
            "setting": [
                model.floor,
                self.encoding,
                self.text_key,
                self.shard_characters,
                self._with_docs,
            ],
        }
        try:
            with store.opened(job, self.restart):
                pace = self._fill(store, model, sources)
                return [*self._join(store), *pace]
        except BrokenExecutor:
            raise OSError(f"A worker died, perhaps for lack of memory. {_RESUME}") from None
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            raise OSError(
                f"{self.output}: the disk is full ({error.strerror}). {_RESUME}"
            ) from None

    @property
    def _with_docs(self) -> bool:
        return self.format == Output.SPACY

    def _fill(self, store: Store, model: Model, sources: list[Source]) -> list[str]:
        records = read_records(sources, self.text_key)
        pool = (
            ray_workers(self.ray, self.processes)
            if self.ray
            else local_workers(self.processes or 1, uses_gpu=model.gpu_id >= 0)
        )
        running: dict[Future[Finished], int] = {}
        words = resumed = 0
        with (
            pool as workers,
            tqdm(unit=" words", unit_scale=True, disable=None, leave=False) as bar,
        ):

            def save_until(left: int) -> None:
                nonlocal words
                while len(running) > left:
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        store.save(running.pop(future), finished := future.result())
                        words += finished.words
                        bar.update(finished.words)

            start = time.perf_counter()
            for number, shard in enumerate(into_shards(records, self.shard_characters)):
                if store.has(number):
                    resumed += 1
                else:
                    running[workers.submit(model, shard, self._with_docs)] = number
                    save_until(workers.room() - 1)
            save_until(0)
            seconds = time.perf_counter() - start
        lines = [f"Read {words:,} words, at {words / seconds:,.0f} words a second"]
        return lines + [f"Resumed after {resumed:,} finished shards"] * bool(resumed)

    def _join(self, store: Store) -> list[str]:
        records = spans = rejects = 0
        first: dict[str, str] = {}
        with written_whole(self.rejects) as partial, partial.open("wb") as stream:
            for finished in store:
                records += finished.records.count(b"\n")
                rejects += finished.rejects.count(b"\n")
                spans += finished.spans
                stream.write(finished.rejects)
                if finished.rejects and not first:
                    first = json.loads(finished.rejects.partition(b"\n")[0])
        if not rejects:
            self.rejects.unlink()
            refused = []
        else:
            refused = [
                f"Rejected {rejects:,} records, which {self.rejects} lists. The first is "
                f"{first['place']}: {first['reason']}"
            ]
            if not records:
                store.discard()
                raise InputError(f"No record could be read. {refused[0]}")
        check_output(self.output, self.format)  # again: the job may have taken days
        WRITERS[self.format](Results(store, self.text_key), self.output)
        return [
            f"Wrote {records:,} records with {spans:,} spans to {self.output}",
            *refused,
        ]


def checksum(sources: list[Source]) -> str:
    digest = hashlib.sha256()
    for source in sources:
        with source.open() as stream:
            add_stream(digest, str(source.relative), stream)
    return digest.hexdigest()
