"""CSV or TSV with a header: a row for each word, with its tag and its sentence's id."""

from collections.abc import Iterator
from itertools import islice

from ...errors import InputError
from ...files.tables import SEPARATORS, TITLE_LINES, DelimitedFile
from ..document import Document, TokenText
from ..source import Source
from .common.headers import DOCUMENT_ID, SENTENCE_ID, WORD, body, find_columns, tagged_table
from .common.tagged import Tagged, TagReader, is_tag

_ROWS_TO_JUDGE = 1000


def recognise(source: Source) -> bool:
    """Texts with a class, and a list of names, have such a header too."""
    if (found := tagged_table(source, WORD, SEPARATORS + " ")) is None:
        return False
    table, word, tags = found
    first = islice(table.word_rows(), _ROWS_TO_JUDGE)
    rows = [row.value for row in first if not row.fault and any(row.value)]
    are_words = 2 * sum(" " in cells[word] for cells in rows) <= len(rows)
    are_tags = source.options.label_names or any(is_tag(r[n]) for r in rows for n in tags)
    return are_words and bool(are_tags)


def read(source: Source) -> Iterator[Document]:
    if (found := tagged_table(source, WORD, SEPARATORS + " ")) is None:
        raise InputError(
            f"{source}: no header with columns such as Word and Tag in its first "
            f"{TITLE_LINES} lines. --text-key and --spans-key name others."
        )
    table, word, layers = found
    names = ", ".join(repr(table.header[column]) for column in layers)
    source.log.read_as(
        f"a word a row, under {table.header[word]!r}, with tags under {names}"
    )
    tags, text = TagReader(source), TokenText()
    current = ""
    for document, sentence in _sentences(source, table, word, layers):
        if text.tokens and (document != current or text.is_full):
            yield text.document(current or None, group=current or None)
            text = TokenText()
        current = document
        tags.add_sentence(text, sentence)
    if text.tokens:
        yield text.document(current or None, group=current or None)


def _sentences(
    source: Source, table: DelimitedFile, word: int, layers: list[int]
) -> Iterator[tuple[str, list[Tagged]]]:
    """Gives the sentences with their document's id.

    An id holds until the next; without ids, blank rows part.
    """
    id_columns = [find_columns(table.header, name) for name in (DOCUMENT_ID, SENTENCE_ID)]
    ids = "", ""
    sentence: list[Tagged] = []
    for cells, place, *_ in body(source, table.word_rows()):
        if not any(cells) and id_columns[1]:
            continue
        document, number = (
            (cells[columns[0]] if columns else "") or earlier
            for columns, earlier in zip(id_columns, ids, strict=True)
        )
        if sentence and ((document, number) != ids or not any(cells)):
            yield ids[0], sentence
            sentence = []
        ids = document, number
        if any(cells):
            if not cells[word]:
                raise InputError(f"{place}: the word is empty.")
            sentence.append(Tagged(cells[word], [cells[n] for n in layers], place))
    if sentence:
        yield ids[0], sentence
