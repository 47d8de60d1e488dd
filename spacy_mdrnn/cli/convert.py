"""The command `convert`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .. import api
from ..corpus import writing
from ..corpus.formats import OWN_FORMATS
from ..corpus.options import Ends, Misaligned, Unit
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
    print(api.convert(**locals()), file=report_stream(output))
