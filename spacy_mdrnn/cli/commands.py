"""The commands of `spacy-mdrnn`."""

import json
from pathlib import Path
from typing import Annotated

import spacy
from spacy.vocab import Vocab
from typer import Argument, Option

from ..batch import predict as batch
from ..corpus.convert import Conversion
from ..corpus.docbin import read_gold, write_docbin
from ..corpus.document import InputError
from ..corpus.files import written_whole
from ..corpus.ids import read_ids
from ..corpus.nest import Nester
from ..evaluation import report
from ..pipeline.tokenizer import blank
from .app import new_app
from .configs import shipped_configs
from .vectors import vectors

app = new_app("Convert corpora for, evaluate and run spacy-mdrnn pipelines.")

ModelName = Annotated[
    str, Argument(help="A pipeline's folder, or an installed one's name.")
]
Encoding = Annotated[str, Option(help="The encoding of the input, such as latin-1.")]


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


@app.command()
def convert(
    input: Annotated[Path, Argument(help="A file or a folder: columns, CoNLL-U or JSONL.")],
    output: Annotated[Path, Argument(help="The .spacy file to write.")],
    lang: Annotated[str, Option(help="The language whose tokenizer splits JSONL.")] = "en",
    encoding: Encoding = "utf-8",
    ids: Annotated[
        str | None,
        Option(
            metavar="FILE[#HEADING]",
            help="Keep only the documents listed here, by id or by file name.",
        ),
    ] = None,
    allow_empty: Annotated[
        bool, Option("--allow-empty", help="Accept an input that has no mention.")
    ] = False,
    heads: Annotated[
        bool, Option("--heads", help="Write each mention's head in place of its extent.")
    ] = False,
) -> None:
    """Convert annotations: all mentions to spans["mg"], the outermost to ents."""
    if output.suffix != ".spacy":
        raise InputError(f"{output}: the output's name must end in .spacy.")
    conversion = Conversion(
        input,
        blank(lang),
        encoding=encoding,
        ids=None if ids is None else read_ids(ids),
        allow_empty=allow_empty,
        heads=heads,
    )
    verb = "Replaced" if output.exists() else "Wrote"
    conversion.write(output)
    print(*conversion.summary(), f"{verb} {output}", sep="\n")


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
    vocab = Vocab()
    nester = Nester(read_gold(train, vocab))
    if not nester.lexicon:
        raise InputError(f"{train}: holds no mention to build a lexicon from.")
    write_docbin(output, map(nester, read_gold(input, vocab)))
    print(*nester.summary(), f"Wrote {output}", sep="\n")


@app.command()
def evaluate(
    model: ModelName,
    data: Annotated[
        Path, Argument(help="A .spacy file or a folder of them, or what convert reads.")
    ],
    raw: Annotated[
        bool,
        Option("--raw", help="Use the pipeline's tokens and sentences, not the corpus's."),
    ] = False,
    output: Annotated[Path | None, Option(help="Also write the scores as JSON.")] = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Score a pipeline: precision, recall and F1 for each label, by exact match."""
    nlp = spacy.load(model)
    if data.suffix == ".spacy" or any(data.rglob("*.spacy")):
        gold = list(read_gold(data, nlp.vocab))
    else:
        conversion = Conversion(data, nlp, encoding=encoding, allow_empty=True)
        gold = list(conversion.docs())
        print(*conversion.summary(), "", sep="\n")
    scores = report.evaluate(nlp, gold, raw=raw, source=str(data))
    print(report.render(scores))
    if output is not None:
        with written_whole(output) as partial:
            partial.write_text(json.dumps(scores, indent=2) + "\n", encoding="utf-8")
        print(f"\nWrote {output}")


@app.command()
def predict(
    model: ModelName,
    input: Annotated[
        Path,
        Argument(help="A file or a folder: .txt, .jsonl, .spacy, or what convert reads."),
    ],
    output: Annotated[Path, Argument(help="The JSONL file to write.")],
    encoding: Encoding = "utf-8",
) -> None:
    """Find mentions, and write each record with its fields and its spans."""
    records, spans = batch.predict(spacy.load(model), input, output, encoding=encoding)
    print(f"Wrote {records:,} records with {spans:,} spans to {output}")


app.command()(vectors)
