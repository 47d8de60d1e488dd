"""Running a pipeline over files, as a job that can be killed and started again."""

import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..annotations.outputs import output_layers
from ..corpus.source import Source
from ..errors import InputError
from ..files.finding import rereadable
from ..files.guard import guarded
from ..files.jobs import Job, files_checksum
from ..files.writing import STANDARD_STREAM, atomic_write, is_stream
from ..progress import progress
from .index import Entity
from .inputs import find_inputs, read_records
from .outputs import Output, Results, check_output, write_output
from .pipeline import SharedPipeline
from .shards import Finished, Shard, finish_as_bytes, into_shards, predict_records, sort_out
from .workers import local_workers, ray_workers, run_shards


@dataclass(kw_only=True)
class Prediction:
    input: Path | list[Any]  # a file or a folder, or texts, Docs or records
    output: Path
    format: Output
    encoding: str
    text_key: str
    exclude: list[str]
    entities: Path | None  # for the index
    processes: int | None
    ray: str | None
    shard_characters: int
    restart: bool

    def run(self, model: str, gpu_id: int) -> tuple[list[str], list[Entity]]:
        """Gives the lines of a summary, and the index if one was asked for.

        The model is opened once all else has been checked.
        """
        check_output(self.output, self.format)
        with ExitStack() as stack:
            # A pipe has no place beside it for the job's files, so such a job cannot resume.
            home = self.output
            if is_stream(home):
                home = Path(stack.enter_context(tempfile.TemporaryDirectory()), "output")
            rejects = home.with_name(f"{home.name}.rejects.jsonl")
            is_folder = self.format == Output.BRAT
            given = self.input if isinstance(self.input, Path) else None
            stack.enter_context(
                guarded(
                    inputs=[given, model],
                    files=[None if is_folder else self.output, rejects, self.entities],
                    folders=[self.output if is_folder else None],
                )
            )
            outputs = [self.output, rejects, *filter(None, [self.entities])]
            sources = stack.enter_context(
                opened_inputs(
                    self.input, self.encoding, outputs, self.text_key, self.exclude
                )
            )
            pipeline = SharedPipeline.open(model, gpu_id=gpu_id)
            job = stack.enter_context(Job.for_file(home, self.restart).locked())
            with_docs = self.format == Output.SPACY
            options = [self.encoding, self.text_key, self.shard_characters, with_docs]
            job.begin(
                {
                    "model": pipeline.checksum,
                    "input": files_checksum(sources),
                    "setting": options,
                }
            )
            pace = self._fill(
                job, partial(finish_as_bytes, pipeline, with_docs), sources, gpu_id
            )
            layers = output_layers(pipeline.load())
            results = Results(_shard_files(job), self.text_key, None in layers[1:])
            summary = [*self._join(job, results, rejects), *pace]
            return summary, results.index.entities if self.entities else []

    def _fill(
        self, job: Job, task: Callable[[Shard], bytes], sources: list[Source], gpu_id: int
    ) -> list[str]:
        shards = into_shards(read_records(sources, self.text_key), self.shard_characters)
        named = ((job.work / f"{n:08}.shard", shard) for n, shard in enumerate(shards))
        resumed = len(_shard_files(job))
        if self.ray:
            pool = ray_workers(self.ray, self.processes)
        else:
            pool = local_workers(self.processes or 1, spawn=gpu_id >= 0)
        with pool as workers:
            start = time.perf_counter()
            finished = progress(
                run_shards(task, named, workers), "Predicting", "shards", done=resumed
            )
            words = sum(Finished.from_bytes(content).words for content in finished)
            seconds = time.perf_counter() - start
        lines = [f"Read {words:,} words, at {words / seconds:,.0f} words a second"]
        if resumed:
            lines.append(f"Resumed after {resumed:,} finished shards")
        return lines

    def _join(self, job: Job, results: Results, listing: Path) -> list[str]:
        records = spans = rejects = 0
        first: dict[str, str] = {}
        with atomic_write(listing) as partial, partial.open("wb") as stream:
            for finished in results.shards():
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
                job.discard()
                raise InputError(f"No record could be read. {refused[0]}")
        check_output(self.output, self.format)  # again: the job may have taken days
        write_output(results, self.output, self.format)
        lines = [f"Wrote {records:,} records with {spans:,} spans to {self.output}"]
        if self.entities:
            results.index.write(self.entities)
            lines.append(
                f"Wrote {len(results.index.entities):,} entities to {self.entities}"
            )
        return [*lines, *refused]


@contextmanager
def opened_inputs(
    given: Path | list[Any],
    encoding: str,
    outputs: list[Path],
    text_key: str,
    exclude: list[str],
) -> Iterator[list[Source]]:
    """A pipe is read from a copy, and messages still name it as the user did."""
    with rereadable(given) if isinstance(given, Path) else nullcontext(given) as copy:
        sources = find_inputs(copy, encoding, outputs, text_key, exclude)
        if isinstance(given, Path) and copy != given:
            shown = "standard input" if given == STANDARD_STREAM else str(given)
            sources = [replace(s, shown=shown) if s.path == copy else s for s in sources]
        yield sources


def _shard_files(job: Job) -> list[Path]:
    return sorted(job.work.glob("*.shard"))


def predict_in_memory(
    nlp: Language, texts: Path | list[Any], encoding: str, text_key: str, exclude: list[str]
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """Gives the records and the rejects, as a job would write them."""
    with opened_inputs(texts, encoding, [], text_key, exclude) as sources:
        records, rejects = sort_out(read_records(sources, text_key), nlp)
    if rejects and not records:
        raise InputError(
            f"No record could be read. The first is {rejects[0].place}: {rejects[0].reason}"
        )
    predicted = progress(
        predict_records(nlp, records), "Predicting", "records", total=len(records)
    )
    return [r.fields | found for r, _, found in predicted], [r._asdict() for r in rejects]
