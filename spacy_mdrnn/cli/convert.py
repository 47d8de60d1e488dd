"""The command `convert`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..corpus import writing
from ..corpus.convert import Conversion
from ..corpus.formats import OWN_FORMATS
from ..corpus.ids import read_ids
from ..corpus.labels import LabelRules, read_label_names
from ..corpus.options import Ends, Misaligned, ReadOptions, Unit
from ..corpus.reading import annotation_files
from ..corpus.tally import Tally
from ..errors import InputError
from ..files.guard import guarded
from ..pipeline.tokenizer import blank
from .app import Encoding, flag, report_stream


def convert(
    input: Annotated[Path, Argument(help="A file, a folder, a .gz or a zip.")],
    output: Annotated[
        Path, Argument(help="A .spacy file, or a folder for shards or for --split.")
    ],
    lang: Annotated[str, Option(help="The language whose tokenizer splits text.")] = "en",
    encoding: Encoding = "utf-8",
    format: Annotated[
        str | None, Option(help=f"Force one of: {', '.join(OWN_FORMATS)}.")
    ] = None,
    exclude: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Pass over these files.")
    ] = None,
    text_key: Annotated[
        str | None, Option(help="The key or column of the text or the tokens.")
    ] = None,
    spans_key: Annotated[
        str | None, Option(help="The key, column or span group of the annotations.")
    ] = None,
    label_names: Annotated[
        str | None,
        Option(help="For numbered labels: O,B-PER,I-PER, or 1=PER,2=LOC, or a file."),
    ] = None,
    offsets: Annotated[Unit | None, Option(help="What character offsets count.")] = None,
    ends: Annotated[Ends | None, Option(help="Overrule the format's kind of end.")] = None,
    pretokenized: Annotated[
        bool, flag("--pretokenized", "Spaces part the tokens, and lines the sentences.")
    ] = False,
    misaligned: Annotated[
        Misaligned | None, Option(help="For an edge inside a token. [default: split]")
    ] = None,
    skip_invalid: Annotated[
        bool, flag("--skip-invalid", "Count a span with wrong offsets, and go on.")
    ] = False,
    allow_empty: Annotated[
        bool, flag("--allow-empty", "Accept an input that has no mention.")
    ] = False,
    report: Annotated[bool, flag("--report", "List each repair and each loss.")] = False,
    strict: Annotated[bool, flag("--strict", "Fail if any mention is lost.")] = False,
    rename: Annotated[
        list[str] | None, Option(metavar="PATTERN=NAME", help="Rename or merge labels.")
    ] = None,
    keep: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Keep only these labels.")
    ] = None,
    drop: Annotated[
        list[str] | None, Option(metavar="PATTERN", help="Leave out these labels.")
    ] = None,
    kind: Annotated[
        list[str] | None,
        Option(metavar="PATTERN=KIND", help="Labels that imply name, nominal or pronoun."),
    ] = None,
    covers: Annotated[
        list[str] | None,
        Option(metavar="LABELS", help="Only these were annotated: others are unknown."),
    ] = None,
    heads: Annotated[
        bool, flag("--heads", "Write each mention's head in place of its extent.")
    ] = False,
    ids: Annotated[
        str | None,
        Option(
            metavar="FILE[#HEADING]",
            help="Keep only the documents listed here, by id or by file name.",
        ),
    ] = None,
    sentences: Annotated[
        int, Option(min=0, help="Cut into documents of this many sentences.")
    ] = 0,
    split: Annotated[
        str | None,
        Option(metavar="TRAIN,DEV,TEST", help="Split by these shares, such as 80,10,10."),
    ] = None,
    shard_words: Annotated[
        int | None,
        Option(min=1, help=f"Words in a shard. [default: {writing.SHARD_WORDS}]"),
    ] = None,
    fully_labelled: Annotated[
        bool,
        flag("--fully-labelled", "Beside an accepted suggestion, nothing is a mention."),
    ] = False,
    bare_names: Annotated[
        bool,
        flag("--bare-names", "The gold is names alone: other mentions are unknown."),
    ] = False,
) -> None:
    """Convert annotations: all mentions to spans["mg"], the outermost to ents."""
    options = ReadOptions(
        format=format,
        encoding=encoding,
        exclude=tuple(exclude or ()),
        offsets=offsets,
        ends=ends,
        label_names=read_label_names(label_names) if label_names else None,
        text_key=text_key,
        spans_key=spans_key,
        skip_invalid=skip_invalid,
        fully_labelled=fully_labelled,
    )
    conversion = Conversion(
        path=input,
        make_nlp=partial(blank, lang),
        options=options,
        labels=LabelRules(rename=rename, keep=keep, drop=drop, kind=kind, covers=covers),
        tally=Tally(print if report else None),
        ids=None if ids is None else read_ids(ids),
        allow_empty=allow_empty,
        heads=heads,
        bare_names=bare_names,
        pretokenized=pretokenized,
        sentences=sentences,
        misaligned=misaligned,
        strict=strict,
    )
    write(conversion, output, split, shard_words)


def write(
    conversion: Conversion, output: Path, split: str | None = None, words: int | None = None
) -> None:
    _check_output(conversion.path, output, bool(split or words))
    # A .spacy file among annotations of another format is never read, so it may be replaced.
    sources = annotation_files(conversion.path, conversion.options, Tally())
    reads_corpora = any(source.suffix == ".spacy" for source in sources)
    inputs = [conversion.path if reads_corpora or conversion.path.is_file() else None]
    is_file = output.suffix == ".spacy"
    conversion.output = output
    verb = "Replaced" if output.is_file() or any(output.glob("*")) else "Wrote"
    sizes = []
    with guarded(inputs=inputs, files=[output] * is_file, folders=[output] * (not is_file)):
        if split:
            choose = writing.split_by_hash(split)
            counts = writing.write_splits(conversion.docs(), output, choose, words or 0)
            sizes = [
                "Documents: " + ", ".join(f"{name} {n:,}" for name, n in counts.items())
            ]
            sizes += [f"  Warning: {name} is empty" for name, n in counts.items() if not n]
        elif is_file:
            writing.write_file(conversion.docs(), output)
        else:
            writing.write_shards(conversion.docs(), output, words or writing.SHARD_WORDS)
    print(
        *conversion.summary(),
        *sizes,
        f"{verb} {output}",
        sep="\n",
        file=report_stream(output),
    )


def _check_output(input: Path, output: Path, several: bool) -> None:
    if output.suffix == ".spacy" and several:
        raise InputError(f"{output}: --split and --shard-words write a folder. Name one.")
    if output.suffix[1:].isalpha() and output.suffix != ".spacy" and not output.is_dir():
        raise InputError(
            f"{output}: the output's name must end in .spacy, or be a folder's."
        )
    if input.resolve().is_relative_to(output.resolve()):
        raise InputError(f"{output}: is the input, or holds it. Name another output.")
