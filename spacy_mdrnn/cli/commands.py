"""The commands of `spacy-mdrnn`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from spacy.tokens import Doc
from spacy.vocab import Vocab
from typer import Argument, Option

from ..corpus.docbin import read_gold, write_docbin
from ..corpus.nest import Nester
from ..corpus.profile import Profile
from ..corpus.profile_report import describe
from ..corpus.reach import Reach
from ..corpus.splits import splits_among
from ..errors import InputError
from ..files.guard import guarded
from ..files.writing import written_whole
from ..models.builders import build_segmenter_v2
from ..pipeline.tokenizer import blank
from .app import Encoding, new_app
from .configs import shipped_configs
from .convert import convert
from .cross_domain import cross_domain
from .distill import distill
from .evaluate import compare, evaluate
from .extend import extend
from .gold import read_any_gold
from .predict import predict
from .pretrain import pretrain
from .vectors import vectors

app = new_app("Convert corpora for, evaluate and run spacy-mdrnn pipelines.")


@app.command()
def init(
    name: Annotated[str, Argument(help=f"One of: {', '.join(shipped_configs())}.")],
    force: Annotated[bool, Option("--force", help="Replace an existing file.")] = False,
) -> None:
    """Write the shipped config NAME.cfg into the current folder."""
    configs, name = shipped_configs(), name.removesuffix(".cfg")
    if name not in configs:
        raise InputError(f"No config is named {name!r}. Choose from: {', '.join(configs)}.")
    path = Path(f"{name}.cfg")
    if path.exists() and not force:
        raise InputError(f"{path}: exists already. Pass --force to replace it.")
    with written_whole(path) as partial:
        partial.write_bytes(configs[name].read_bytes())
    print(f"Wrote {path}")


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
    nlp = blank(lang)
    paths = splits_among(data)
    distinct = len({path.name for path in paths}) == len(paths)
    names = {path.name if distinct else str(path): path for path in paths}
    training = next((name for name in names if "train" in names[name].name), [*names][0])
    docs: dict[str, Iterable[Doc]] = {
        name: read_any_gold(path, nlp, encoding) for name, path in names.items()
    }
    docs[training] = training_docs = list(docs[training])
    reach = Reach(nlp, build_segmenter_v2(), training_docs)
    print(describe({name: Profile(split, reach) for name, split in docs.items()}))


@app.command()
def nest(
    input: Annotated[Path, Argument(help="A .spacy file, or a folder of them.")],
    output: Annotated[Path, Argument(help="The .spacy file to write.")],
    train: Annotated[
        Path, Option(help="The training split, which alone gives the lexicon.")
    ],
) -> None:
    """Add inner mentions: the parts of mentions that are mentions in the training set."""
    if output.suffix != ".spacy":
        raise InputError(f"{output}: the output's name must end in .spacy.")
    with guarded(inputs=[input, train], files=[output]):
        vocab = Vocab()
        nester = Nester(read_gold(train, vocab))
        if not nester.lexicon:
            raise InputError(f"{train}: holds no mention to build a lexicon from.")
        write_docbin(output, map(nester, read_gold(input, vocab)))
    print(*nester.summary(), f"Wrote {output}", sep="\n")


app.command()(evaluate)
app.command()(compare)
app.command()(cross_domain)


app.command()(predict)
app.command()(extend)
app.command()(distill)
app.command()(pretrain)
app.command()(vectors)
