"""The command `predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..batch.model import Model
from ..batch.outputs import Output, format_of
from ..batch.predict import Job
from ..batch.shards import SHARD_CHARACTERS
from ..corpus.document import InputError
from .app import Encoding, GpuId, ModelName, TextKey, flag


def predict(
    model: ModelName,
    input: Annotated[
        Path,
        Argument(
            help="A file or a folder: text, JSONL, CSV, Parquet, or what convert reads."
        ),
    ],
    output: Annotated[Path, Argument(help="The file to write, or brat's folder.")],
    encoding: Encoding = "utf-8",
    format: Annotated[
        Output | None,
        Option(help="By default csv, html or spacy for such a name, else jsonl."),
    ] = None,
    text_key: TextKey = "text",
    n_process: Annotated[
        int | None,
        Option(min=1, help="Worker processes. [default: 1, or a local Ray's cores]"),
    ] = None,
    ray: Annotated[
        str | None,
        Option(metavar="ADDRESS", help='Run on this Ray cluster, or start a "local" one.'),
    ] = None,
    shard_characters: Annotated[
        int, Option(min=1, help="The work that is finished and saved at a time.")
    ] = SHARD_CHARACTERS,
    restart: Annotated[
        bool, flag("--restart", "Discard the shards of an unfinished run.")
    ] = False,
    gpu_id: GpuId = -1,
) -> None:
    """Find mentions, and write each record with its fields and its spans. It resumes."""
    if ray and gpu_id >= 0:
        raise InputError(
            "--gpu-id names a GPU of this machine, so it cannot go with --ray."
        )
    job = Job(
        model=Model.open(model, gpu_id=gpu_id),
        input=input,
        output=output.resolve() if output.name in ("", "..") else output,
        format=format or format_of(output),
        encoding=encoding,
        text_key=text_key,
        processes=n_process,
        ray=ray,
        shard_characters=shard_characters,
        restart=restart,
    )
    print(*job.run(), sep="\n")
