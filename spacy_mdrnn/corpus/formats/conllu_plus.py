"""CoNLL-U Plus, whose first line names its columns. It is read as the CoNLL-U that it maps to."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from ...errors import InputError
from ...spans.tags import split_tag
from ..document import Document
from ..source import Source
from . import conllu
from .common.tagged import NUMBERED_SPANS

_STANDARD = [
    "ID",
    "FORM",
    "LEMMA",
    "UPOS",
    "XPOS",
    "FEATS",
    "HEAD",
    "DEPREL",
    "DEPS",
    "MISC",
]
_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")
_ENTITIES = re.compile(r"(.*[:_-])?(NER?|ENTITY|ENTITIES)([:_-].*)?")


def recognise(source: Source) -> bool:
    return bool(_names(source))


def read(source: Source) -> Iterator[Document]:
    if "FORM" not in (names := _names(source)):
        raise InputError(f"{source}: expected # global.columns, with FORM among them.")
    return conllu.read_lines(source, _as_conllu(source, names, _tag_column(source, names)))


def _names(source: Source) -> list[str]:
    found = next(filter(None, map(_COLUMNS.fullmatch, source.head()[:20])), None)
    return found[1].upper().split() if found else []


def _tag_column(source: Source, names: list[str]) -> str | None:
    """Gives the column of the mentions, or None if they stand in MISC."""
    chosen = (source.options.spans_key or "").upper()
    if chosen:
        return chosen if chosen in names else None
    rows = [line.split("\t") for line in source.head() if line[0] != "#"]
    others = [name for name in names if name not in _STANDARD]
    columns = dict(zip(names, zip_longest(*rows, fillvalue=""), strict=False))
    with_spans = [name for name in others if any(map(_opens_a_span, columns.get(name, ())))]
    likely = list(filter(_ENTITIES.fullmatch, others)) or with_spans
    if len(likely) > 1:
        raise InputError(
            f"{source}: name the column of the tags with --spans-key, one of: {', '.join(likely)}."
        )
    source.log.read_as(f"the tags under {likely[0] if likely else 'MISC'}")
    return likely[0] if likely else None


def _opens_a_span(cell: str) -> bool:
    return bool(split_tag(cell)[0] or (":" in cell and NUMBERED_SPANS.fullmatch(cell)))


def _as_conllu(
    source: Source, names: list[str], tags: str | None
) -> Iterator[tuple[int, str]]:
    index, key = 0, source.options.spans_key or "NE"
    for number, line in source.lines():
        cells = line.rstrip().split("\t")
        if not line.strip() or (line[0] == "#" and len(cells) < max(2, len(names))):
            index *= bool(line.strip())
            yield number, line
            continue
        if len(cells) != len(names):
            raise InputError(
                f"{source}, line {number}: expected {len(names)} columns, found {len(cells)}: "
                f"{line[:80]!r}."
            )
        index += 1
        row = {"ID": str(index), "MISC": "_"} | dict(zip(names, cells, strict=True))
        if tags and row[tags] != "*":
            row["MISC"] += f"|{key}={row[tags]}"
        yield number, "\t".join(row.get(name, "_") for name in _STANDARD)
