"""A sentence a line, with each word joined to its tag: `Ghent|NNP|I-LOC`, `Ghent/B-LOC`."""

from collections.abc import Iterator

from ...errors import InputError
from ..document import Document, TokenText
from ..source import Source
from .common.tagged import Tagged, TagReader, is_tag

_MARKS = "|/"


def recognise(source: Source) -> bool:
    lines = [line.split() for line in source.head()[:100]]
    items = [item for line in lines for item in line]
    tagged = max(
        sum(mark in item and is_tag(item.rpartition(mark)[2]) for item in items)
        for mark in _MARKS
    )
    return len(items) > len(lines) and tagged > 0.6 * len(items)


def read(source: Source) -> Iterator[Document]:
    """A blank line ends a document, as between the articles of WikiNER."""
    items = [item for line in source.head()[:-1] or source.head() for item in line.split()]
    mark = max(_MARKS, key=lambda mark: sum(mark in item for item in items))
    # A word may hold the mark too, so the fewest in any item are those that part its fields.
    marks = max(1, min((item.count(mark) for item in items), default=1))
    source.log.read_as(
        f"a sentence a line, as {mark.join(['word', *['…'] * (marks - 1), 'tag'])}"
    )
    tags, text = TagReader(source), TokenText()
    for number, line in source.lines():
        place, rows = f"{source}, line {number}", []
        for item in line.split():
            word, *fields = item.rsplit(mark, marks)
            if not word or len(fields) < marks:
                raise InputError(
                    f"{place}: {item[:80]!r} is no word with {mark} and a tag."
                )
            rows.append(Tagged(word, fields[-1:], place))
        tags.add_sentence(text, rows)
        if text.tokens and (not rows or text.is_full):
            yield text.document()
            text = TokenText()
    if text.tokens:
        yield text.document()
