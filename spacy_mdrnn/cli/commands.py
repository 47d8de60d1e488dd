"""The commands of `spacy-mdrnn`. Each hands its arguments to its namesake in `api`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import api
from ..training.configs import shipped_configs
from .app import Encoding, new_app
from .convert import convert
from .cross_domain import cross_domain
from .distill import distill
from .evaluate import compare, evaluate
from .extend import extend
from .labelling import audit, bootstrap, select
from .predict import predict
from .pretrain import pretrain
from .train import train
from .vectors import vectors

app = new_app("Train, evaluate and run spacy-mdrnn pipelines.")


@app.command()
def init(
    name: Annotated[str, Argument(help=f"One of: {', '.join(shipped_configs())}.")],
    force: Annotated[bool, Option("--force", help="Replace an existing file.")] = False,
) -> None:
    """Write the shipped config NAME.cfg into the current folder."""
    print(api.init(name, force=force))


app.command()(train)
app.command()(convert)


@app.command()
def inspect(
    data: Annotated[
        list[Path],
        Argument(help="Files or folders: .spacy, or what convert reads. Each is a split."),
    ],
    lang: Annotated[str, Option(help="The language whose tokenizer will be used.")] = "en",
    encoding: Encoding = "utf-8",
) -> None:
    """Say what a corpus holds, what is wrong with it, and which component fits."""
    print(api.inspect(data, lang=lang, encoding=encoding))


@app.command()
def nest(
    input: Annotated[Path, Argument(help="A .spacy file, or a folder of them.")],
    output: Annotated[Path, Argument(help="The .spacy file to write.")],
    train: Annotated[
        Path, Option(help="The training split, which alone gives the lexicon.")
    ],
    other_labels: Annotated[
        bool,
        Option("--other-labels", help="Add only labels that differ from the outer one."),
    ] = False,
) -> None:
    """Add inner mentions: the parts of mentions that are mentions in the training set."""
    print(api.nest(input, output, train=train, other_labels=other_labels))


app.command()(evaluate)
app.command()(compare)
app.command()(cross_domain)


app.command()(predict)
app.command()(extend)
app.command()(distill)
app.command()(bootstrap)
app.command()(select)
app.command()(audit)
app.command()(pretrain)
app.command()(vectors)
