"""`predict`."""

import json
import tempfile
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ..batch.model import Model
from ..batch.outputs import Output, format_of
from ..batch.predict import Job
from ..batch.shards import SHARD_CHARACTERS
from ..errors import InputError
from ..evaluation.tables import Table
from . import inputs
from .inputs import FilePath, Pipeline, Texts
from .results import Result, first_rows

_SHOWN = ["text", "label", "start", "end", "score"]


@dataclass(frozen=True, kw_only=True, repr=False)
class Predictions(Result):
    path: Path | None
    # Only if there is no path: each input record with its "spans", as in the JSONL output,
    # and the records that could not be read.
    records: list[dict[str, Any]]
    rejects: list[dict[str, Any]]
    summary: list[str]

    @property
    def spans(self) -> list[dict[str, Any]]:
        """A row for each span, with its record's index and id."""
        return [
            {"record": index, "id": record.get("id"), **span}
            for index, record in enumerate(self.records)
            for span in record["spans"]
        ]

    def parts(self) -> list[str | Table]:
        header = ["record", *_SHOWN]
        rows = (map(span.get, header) for span in self.spans)
        return [*first_rows(header, rows), "\n".join(self.summary)]


def predict(
    model: Pipeline,
    input: Texts,
    output: FilePath | None = None,
    *,
    encoding: str = "utf-8",
    format: Output | str | None = None,
    text_key: str = "text",
    n_process: int | None = None,
    ray: str | None = None,
    shard_characters: int = SHARD_CHARACTERS,
    restart: bool = False,
    gpu_id: int = -1,
) -> Predictions:
    """Find mentions. Without an `output`, the result holds the records.

    model: A pipeline's folder, an installed one's name, or a loaded one.
    input: Plain text: a path that `predict` reads, or a list of strings, Docs or records.
    output: The file to write, or the folder for brat.
    encoding: Of the input's files, such as "latin-1".
    format: Of the output. None goes by its suffix.
    text_key: The key or column that holds a record's text.
    n_process: The worker processes. None is one, or a local Ray's cores.
    ray: The address of a Ray cluster to run on, or "local" to start one.
    shard_characters: How much text is finished and saved at a time.
    restart: Discard the finished shards of an earlier run.
    gpu_id: The GPU to use, or -1 for the CPU.
    """
    inputs.check_least(1, n_process=n_process, shard_characters=shard_characters)
    if ray and gpu_id >= 0:
        raise InputError(
            "--gpu-id names a GPU of this machine, so it cannot go with --ray."
        )
    if format and output is None:
        raise InputError("format says how an output is written. Name one.")
    with (
        tempfile.TemporaryDirectory() as scratch,
        inputs.saved_texts(input, text_key) as source,
        inputs.saved_pipeline(model) as name,
    ):
        path = Path(scratch, "records.jsonl") if output is None else Path(output)
        job = Job(
            input=source,
            output=path.resolve() if path.name in ("", "..") else path,
            format=inputs.choice(Output, format, "format") if format else format_of(path),
            encoding=encoding if inputs.is_path(input) else "utf-8",
            text_key=text_key,
            processes=n_process,
            ray=ray,
            shard_characters=shard_characters,
            restart=restart,
        )
        summary = job.run(partial(Model.open, name, gpu_id=gpu_id), other_inputs=[name])
        if output is not None:
            return Predictions(path=path, records=[], rejects=[], summary=summary)
        records, rejects = _read(path), _read(Path(f"{path}.rejects.jsonl"))
    spans = sum(len(record["spans"]) for record in records)
    summary = [f"Found {spans:,} spans in {len(records):,} records"]
    if rejects:
        summary.append(f"Rejected {len(rejects):,} records: see the result's `rejects`")
    return Predictions(path=None, records=records, rejects=rejects, summary=summary)


def _read(path: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, path.read_bytes().splitlines())) if path.exists() else []
