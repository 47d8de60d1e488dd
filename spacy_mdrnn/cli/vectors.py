"""The command `spacy-mdrnn vectors`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import api
from ..vectors.load import Format
from ..vectors.train import Method


def vectors(
    input: Annotated[
        Path,
        Argument(
            help="Text to train on: a file or a folder, plain, .gz or zip. Or a word2vec, GloVe, "
            "fastText or floret file to load."
        ),
    ],
    output: Annotated[Path, Argument(help="The folder to write, for --paths.vectors.")],
    method: Annotated[Method, Option(help="How to train.")] = Method.SKIP_GRAM,
    lang: Annotated[str, Option(help="The language whose tokenizer is used.")] = "en",
    config: Annotated[
        Path | None, Option(help="Take the language and the tokenizer from this config.")
    ] = None,
    width: Annotated[int, Option(min=1, help="Dimensions of a vector.")] = 300,
    window: Annotated[int, Option(min=1, help="Words of context on each side.")] = 5,
    epochs: Annotated[int, Option(min=1, help="Passes over the text.")] = 5,
    min_count: Annotated[int, Option(min=1, help="Rarer words get no vector.")] = 5,
    subsample: Annotated[
        float, Option(min=0, help="Words more frequent than this are partly skipped.")
    ] = 1e-4,
    negatives: Annotated[int, Option(min=1, help="Negative samples for each word.")] = 10,
    workers: Annotated[
        int, Option(min=1, help="Threads. Only one gives the same vectors each time.")
    ] = 1,
    seed: Annotated[int, Option(min=0, help="Of the random numbers.")] = 0,
    format: Annotated[
        Format | None, Option(help="The input's format, if not the one recognised.")
    ] = None,
    encoding: Annotated[str, Option(help="The encoding of the input.")] = "utf-8",
) -> None:
    """Train word vectors on plain text, or load them from another tool's file."""
    print(api.vectors(**locals()))
