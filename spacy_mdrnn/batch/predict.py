"""Running a pipeline over files, as a job that can be killed and started again."""

import errno
import hashlib
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from tqdm import tqdm

from ..corpus.source import Source
from ..errors import InputError
from ..files.finding import rereadable
from ..files.guard import guarded
from ..files.writing import STANDARD_STREAM, is_stream, written_whole
from .inputs import find_inputs, read_records
from .model import Model, add_stream
from .outputs import Output, Results, check_output, write_output
from .shards import SHARD_CHARACTERS, Finished, into_shards
from .store import Store
from .workers import local_workers, ray_workers

_RESUME = "The finished shards are kept: run the same command again to go on."


@dataclass(kw_only=True)
class Job:
    input: Path
    output: Path
    format: Output
    encoding: str = "utf-8"
    text_key: str = "text"
    processes: int | None = None
    ray: str | None = None
    shard_characters: int = SHARD_CHARACTERS
    restart: bool = False

    def run(
        self, open_model: Callable[[], Model], *, other_inputs: Iterable[str] = ()
    ) -> list[str]:
        """Gives the lines of a summary. The model is opened once all else has been checked."""
        if self.text_key in ("spans", "ents"):
            raise InputError(f"--text-key {self.text_key}: the output needs that key.")
        check_output(self.output, self.format)
        with ExitStack() as stack:
            # A pipe has no place beside it for the job's files, so such a job cannot resume.
            home = self.output
            if is_stream(home):
                home = Path(stack.enter_context(tempfile.TemporaryDirectory()), "output")
            rejects = home.with_name(f"{home.name}.rejects.jsonl")
            is_folder = self.format == Output.BRAT
            stack.enter_context(
                guarded(
                    inputs=[self.input, *other_inputs],
                    files=[None if is_folder else self.output, rejects],
                    folders=[self.output if is_folder else None],
                )
            )
            copy = stack.enter_context(rereadable(self.input))
            sources = find_inputs(copy, self.encoding, [self.output, rejects])
            if copy != self.input:
                shown = (
                    "standard input" if self.input == STANDARD_STREAM else str(self.input)
                )
                sources = [
                    replace(s, shown=shown) if s.path == copy else s for s in sources
                ]
            return self._run(open_model(), sources, Store(home), rejects)

    def _run(
        self, model: Model, sources: list[Source], store: Store, rejects: Path
    ) -> list[str]:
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
                return [*self._join(store, rejects), *pace]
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

    def _join(self, store: Store, listing: Path) -> list[str]:
        records = spans = rejects = 0
        first: dict[str, str] = {}
        with written_whole(listing) as partial, partial.open("wb") as stream:
            for finished in store:
                records += finished.records.count(b"\n")
                rejects += finished.rejects.count(b"\n")
                spans += finished.spans
                stream.write(finished.rejects)
                if finished.rejects and not first:
                    first = json.loads(finished.rejects.partition(b"\n")[0])
        if not rejects:
            listing.unlink()
            refused = []
        else:
            where = str(listing)
            if is_stream(self.output):
                print(listing.read_text("utf-8"), end="", file=sys.stderr)
                where = "standard error"
            refused = [
                f"Rejected {rejects:,} records, which {where} lists. The first is "
                f"{first['place']}: {first['reason']}"
            ]
            if not records:
                store.discard()
                raise InputError(f"No record could be read. {refused[0]}")
        check_output(self.output, self.format)  # again: the job may have taken days
        write_output(Results(store, self.text_key), self.output, self.format)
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
