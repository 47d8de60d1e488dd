"""The command `predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import api
from ..batch.outputs import Output
from ..batch.shards import SHARD_CHARACTERS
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
    print(api.predict(**locals()), file=report_stream(output))
