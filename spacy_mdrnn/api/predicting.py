"""`predict`."""

import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..annotations.outputs import output_layers
from ..components.loading import load_pipeline, saved_pipeline
from ..corpus.source import as_list
from ..errors import InputError
from ..evaluation.tables import Table
from ..files.guard import guarded
from ..files.paths import path_of
from ..predict.index import Entity, EntityIndex
from ..predict.outputs import Output, format_of
from ..predict.run import Prediction, predict_in_memory
from ..predict.shards import OUTPUT_KEYS, SHARD_CHARACTERS
from .arguments import Count, FilePath, Pipeline, Several, Texts, choice, command, several
from .results import Result, first_rows

_SHOWN = ["text", "label", "start", "end", "score"]


@dataclass(frozen=True, kw_only=True, repr=False)
class Predictions(Result):
    path: Path | None
    # Only if there is no path: each input record with its "spans", as in the JSONL output,
    # and the records that could not be read.
    records: list[dict[str, Any]]
    rejects: list[dict[str, Any]]
    _find_entities: Callable[[], list[Entity]]

    @cached_property
    def entities(self) -> list[Entity]:
        """The index across all the records, with the entity of the most documents first.

        With an output, it is there only if the option `entities` has named a file for it too.
        """
        return self._find_entities()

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
        return [*first_rows(header, rows), *super().parts()]


@command
def predict(
    model: Pipeline,
    input: Texts,
    output: FilePath | None = None,
    *,
    encoding: str = "utf-8",
    format: Output | str | None = None,
    text_key: str = "text",
    exclude: Several = None,
    entities: FilePath | None = None,
    n_process: Count | None = None,
    ray: str | None = None,
    shard_characters: Count = SHARD_CHARACTERS,
    restart: bool = False,
    gpu_id: int = -1,
) -> Predictions:
    """Find mentions, and write each record with its fields and its spans.

    input: The input is a file or a folder: documents, mail, web pages, tables or a corpus.
        A dash is standard input.
    output: The output is a file, or a folder for brat. A dash is standard output.
    format: Write the output in this format. By default its suffix decides, or else it is JSONL.
    entities: Also write the index of entities across all documents to this CSV file.
    n_process: Work in so many processes. By default that is one, or a local Ray's cores.
    ray: Run on the Ray cluster at this address. With local, one is started.
    shard_characters: Finish and save so much text at a time.
    """
    if ray and gpu_id >= 0:
        raise InputError(
            "--gpu-id names a GPU of this machine, so it cannot go with --ray."
        )
    if format and output is None:
        raise InputError("format says how an output is written. Name one.")
    if text_key in OUTPUT_KEYS:
        raise InputError(f"--text-key {text_key}: the output needs that key.")
    texts, listing = path_of(input) or as_list(input), path_of(entities)
    if output is None and not ray and n_process in (None, 1):
        nlp = model if isinstance(model, Language) else load_pipeline(model, gpu_id)
        with guarded(inputs=[path_of(input)], files=[listing]):
            records, rejects = predict_in_memory(
                nlp, texts, encoding, text_key, several(exclude)
            )
            has_ents = None in output_layers(nlp)[1:]
            index = cache(partial(EntityIndex, records, has_ents))
            if listing:
                index().write(listing)
        return _in_memory(records, rejects, lambda: index().entities)
    with (
        tempfile.TemporaryDirectory() as scratch,
        saved_pipeline(model) as name,
    ):
        path = Path(scratch, "records.jsonl") if output is None else Path(output)
        job = Prediction(
            input=texts,
            output=path.resolve() if path.name in ("", "..") else path,
            format=choice(Output, format, "format") if format else format_of(path),
            encoding=encoding,
            text_key=text_key,
            exclude=several(exclude),
            entities=listing or (Path(scratch, "index.csv") if output is None else None),
            processes=n_process,
            ray=ray,
            shard_characters=shard_characters,
            restart=restart,
        )
        summary, found = job.run(name, gpu_id)
        if output is not None:
            return Predictions(
                path=path,
                records=[],
                rejects=[],
                summary=summary,
                _find_entities=found.copy,
            )
        return _in_memory(_read(path), _read(Path(f"{path}.rejects.jsonl")), found.copy)


def _in_memory(
    records: list[dict[str, Any]],
    rejects: list[dict[str, Any]],
    find_entities: Callable[[], list[Entity]],
) -> Predictions:
    spans = sum(len(record["spans"]) for record in records)
    summary = [f"Found {spans:,} spans in {len(records):,} records"]
    if rejects:
        summary.append(f"Rejected {len(rejects):,} records: see the result's `rejects`")
    return Predictions(
        path=None,
        records=records,
        rejects=rejects,
        summary=summary,
        _find_entities=find_entities,
    )


def _read(path: Path) -> list[dict[str, Any]]:
    return list(map(json.loads, path.read_bytes().splitlines())) if path.exists() else []
