"""CSV or TSV with a header: a row for each word, with its tag and its sentence's id."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..document import Document, InputError, TokenText
from ..source import Source
from ..tagged import Tagged, TagReader, split_cells

_SEPARATORS = ",;\t| "
_TITLE_LINES = 20
# The names of columns, in lower case and with letters only.
_WORD = re.compile("(word|token|form|text)s?")
_TAG = re.compile("(outer|inner|nested)?((ner?|bio|iob|entity)(tag|label)?|tag|label)s?")
_SENTENCE = re.compile("sent(ence)?(id|idx|index|no|nr|num|number)?")
_DOCUMENT = re.compile("(doc(ument)?|article|file)(id|idx|index|no|nr|num|number|name)?")


class _Header(NamedTuple):
    separator: str
    cells: list[str]
    word: int
    tags: list[int]
    sentence: int | None
    document: int | None


def recognise(source: Source) -> bool:
    return _find_header(source) is not None


def read(source: Source) -> Iterator[Document]:
    if (header := _find_header(source)) is None:
        raise InputError(
            f"{source}: no header with columns such as Word and Tag in its first "
            f"{_TITLE_LINES} lines. --text-key and --spans-key name others."
        )
    tags, text = TagReader(source), TokenText()
    current = ""
    for document, sentence in _sentences(source, header):
        if text.tokens and (document != current or text.is_full):
            yield text.document(current or None)
            text = TokenText()
        current = document
        tags.add_sentence(text, sentence)
    if text.tokens:
        yield text.document(current or None)


def _sentences(source: Source, header: _Header) -> Iterator[tuple[str, list[Tagged]]]:
    """With their document's id. An id holds until the next; without ids, blank rows part."""
    ids = "", ""
    sentence: list[Tagged] = []
    for place, cells in _rows(source, header):
        if not any(cells) and header.sentence is not None:
            continue
        document, number = (
            (cells[column] if column is not None else "") or earlier
            for column, earlier in zip((header.document, header.sentence), ids, strict=True)
        )
        if sentence and ((document, number) != ids or not any(cells)):
            yield ids[0], sentence
            sentence = []
        ids = document, number
        if any(cells):
            if not cells[header.word]:
                raise InputError(f"{place}: the word is empty.")
            sentence.append(
                Tagged(cells[header.word], [cells[n] for n in header.tags], place)
            )
    if sentence:
        yield ids[0], sentence


def _rows(source: Source, header: _Header) -> Iterator[tuple[str, list[str]]]:
    started, width = False, len(header.cells)
    for number, line in source.lines():
        place, cells = f"{source}, line {number}", _cells(line, header.separator)
        if cells == header.cells:
            started = True
        elif not started:
            source.tally.note("lines above a header", place, count=int(any(cells)))
        elif not any(cells):
            yield place, [""] * width
        elif any(cells[width:]) or any(header.cells[len(cells) :]):
            raise InputError(
                f"{place}: expected {width} columns, found {len(cells)}: {line[:80]!r}."
            )
        else:
            yield place, cells


def _cells(line: str, separator: str) -> list[str]:
    return line.split() if separator == " " else split_cells(line, separator)


def _find_header(source: Source) -> _Header | None:
    options = source.options
    for line in source.head()[:_TITLE_LINES]:
        # A header may be a comment of a column file, which has comments of its own rules.
        for separator in _SEPARATORS if not line.startswith("# ") else "":
            cells = _cells(line, separator)
            words = _columns(cells, _WORD, options.text_key)
            tags = [n for n in _columns(cells, _TAG, options.spans_key) if n not in words]
            if words and tags and (separator != " " or len(cells) <= 6):
                sentence, document = (
                    next(iter(_columns(cells, name)), None)
                    for name in (_SENTENCE, _DOCUMENT)
                )
                # Beside "NER", a plain "Tag" is a part of speech.
                tags = [n for n in tags if cells[n].lower() not in ("tag", "tags")] or tags
                return _Header(separator, cells, words[-1], tags, sentence, document)
    return None


def _columns(
    cells: list[str], usual: re.Pattern[str], chosen: str | None = None
) -> list[int]:
    if chosen:
        return [n for n, cell in enumerate(cells) if cell.lower() == chosen.lower()]
    names = (re.sub(r"[\W\d_]", "", cell.lower()) for cell in cells)
    return [n for n, name in enumerate(names) if usual.fullmatch(name)]
