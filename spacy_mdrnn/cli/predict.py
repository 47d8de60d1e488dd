"""The command `predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..batch.model import Model
from ..batch.outputs import Output, format_of
from ..batch.predict import Job
from ..batch.shards import SHARD_CHARACTERS
from .app import Encoding, ModelName, TextKey, flag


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
) -> None:
    """Find mentions, and write each record with its fields and its spans. It resumes."""
    job = Job(
        model=Model.open(model),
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
