"""The command `predict`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..batch.model import Model
from ..batch.outputs import Output, format_of
from ..batch.predict import Job
from ..batch.shards import SHARD_CHARACTERS
from ..errors import InputError
from .app import Encoding, GpuId, ModelName, TextKey, flag, report_stream


def predict(
    model: ModelName,
    input: Annotated[
        Path,
        Argument(
            help="A file or a folder: text, JSONL, CSV, Parquet, or what convert reads. - is "
            "standard input."
        ),
    ],
    output: Annotated[
        Path, Argument(help="The file to write, or brat's folder. - is standard output.")
    ],
    encoding: Encoding = "utf-8",
    format: Annotated[
        Output | None,
        Option(help="By default the one that the output's suffix names, else jsonl."),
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
    summary = job.run(partial(Model.open, model, gpu_id=gpu_id), other_inputs=[model])
    print(*summary, sep="\n", file=report_stream(output))
