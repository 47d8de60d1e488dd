"""The HIPE corpora of historical newspapers: a token a line, under named columns of tags."""

import re
from collections.abc import Iterator
from itertools import chain

from ...errors import InputError
from ..document import Document, TokenText
from ..source import Source
from .common.tagged import Tagged, TagReader

# The other columns label the same words again: by their metonymic sense, or more finely.
_USUAL_COLUMNS = ("NE-COARSE-LIT", "NE-NESTED")
_DOCUMENT = re.compile(r"#\s*(\w+:)?document_id\s*=\s*(?P<id>.*?)\s*")
_SENTENCE_ENDS = {"EndOfSentence", "PySBDSegment"}
_NOT_ANNOTATED = "_"


def recognise(source: Source) -> bool:
    header = _header(source)
    return header[:1] == ["TOKEN"] and any(name.startswith("NE-") for name in header)


def read(source: Source) -> Iterator[Document]:
    header, chosen = _header(source), source.options.spans_key
    names = (
        chosen.upper().split(",") if chosen else [n for n in _USUAL_COLUMNS if n in header]
    )
    if not names or not set(names) <= set(header):
        found = ", ".join(name for name in header if name.startswith("NE-"))
        raise InputError(
            f"{source}: name the columns of tags with --spans-key, from: {found}."
        )
    source.log.read_as(f"the tags under {' and '.join(names)}; --spans-key names others")
    id: str | None = None
    rows: list[tuple[str, dict[str, str]]] = []  # a blank line has no cells
    for number, line in chain(source.lines(), [(0, "# document_id =")]):
        cells = [cell.strip() for cell in line.rstrip().split("\t")]
        if header[-1] == "MISC" and len(cells) == len(header) - 1 and "\t" in line:
            cells.append("")
        if opening := _DOCUMENT.fullmatch(line):
            yield from _documents(source, id, rows, names)
            id, rows = opening["id"] or None, []
        elif [cell.upper() for cell in cells] == header:
            continue
        elif len(cells) == len(header):
            rows.append((f"{source}, line {number}", dict(zip(header, cells, strict=True))))
        elif not line.strip():
            rows.append(("", {}))
        elif not line.startswith("#"):
            raise InputError(
                f"{source}, line {number}: expected {len(header)} columns, found "
                f"{len(cells)}: {line[:80]!r}."
            )


def _header(source: Source) -> list[str]:
    line = next((line for line in source.head() if line[0] != "#"), "")
    return [cell.strip() for cell in line.rstrip().upper().split("\t")]


def _documents(
    source: Source, id: str | None, rows: list[tuple[str, dict[str, str]]], names: list[str]
) -> Iterator[Document]:
    reader, text = TagReader(source), TokenText()
    text.real_text = True
    # A mention may run over what the corpus's own splitter took for a sentence's end.
    words: list[Tagged] = []
    spaces: list[bool] = []
    is_annotated = has_ended = False
    for place, row in rows:
        if not row:
            has_ended = True
            continue
        tags = ["O" if row[name] == _NOT_ANNOTATED else row[name] for name in names]
        if "NE-COARSE-LIT" in names and "NE-FINE-LIT" not in names:
            # NE-NESTED has the fine labels, such as loc.adm.town for loc.
            tags = [tag.partition(".")[0] for tag in tags]
        is_annotated |= any(row[name] != _NOT_ANNOTATED for name in names)
        if has_ended and not any(tag.startswith("I-") for tag in tags):
            reader.add_sentence(text, words, spaces)
            words, spaces = [], []
        flags = set(row.get("MISC", "").split("|"))
        words.append(Tagged(row["TOKEN"] or " ", tags, place))
        spaces.append("NoSpaceAfter" not in flags)
        has_ended = not flags.isdisjoint(_SENTENCE_ENDS)
    reader.add_sentence(text, words, spaces)
    if text.tokens:
        yield text.document(id, annotated=is_annotated)
