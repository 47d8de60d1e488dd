"""Universal NER's `.iob2`: an index, a word and a tag, under the comments of CoNLL-U."""

import re
from collections.abc import Iterator
from itertools import chain

from ...errors import InputError
from ..document import Document, TokenText
from ..source import Source
from .common.tagged import Tagged, TagReader, is_tag

# After the tag come the source corpus's own tag and who labelled the word, or nothing.
_ROW = re.compile(r"\d+\t(?P<word>[^\t]+)\t(?P<tag>[^\t]+)(\t[^\t]*){0,2}")
_COMMENT = re.compile(r"#\s*(?P<key>newdoc id|newdoc|sent_id|text)\s*(=\s*(?P<value>.*))?")
# While the corpus was being labelled, these marked words that are none of its entities.
_NO_ENTITY = {"B-OTH", "I-OTH", "B-O", "I-O"}


def recognise(source: Source) -> bool:
    head = source.head()[:200]
    rows = [_ROW.fullmatch(line.rstrip()) for line in head if line[0] != "#"]
    is_tagged = [row for row in rows if row and is_tag(row["tag"])]
    # A second column of tags makes it a file of layered columns.
    is_layered = all(is_tag(row[0].split("\t")[-1]) and row[3] for row in is_tagged)
    has_comments = any(_COMMENT.fullmatch(line.rstrip()) for line in head)
    return has_comments and 2 * len(is_tagged) > len(rows) and not is_layered


def read(source: Source) -> Iterator[Document]:
    tags, text = TagReader(source, ["B-PER"]), TokenText()
    document_id, stated = None, ""
    sentence: list[Tagged] = []
    for number, line in chain(source.lines(), [(0, "# newdoc")]):
        place = f"{source}, line {number}"
        if line.strip() and not line.startswith("#"):
            sentence.append(_tagged(source, line.rstrip(), place))
            continue
        if sentence:
            spaces = _spaces([row.word for row in sentence], stated)
            text.real_text = spaces is not None and (text.real_text or not text.tokens)
            tags.add_sentence(text, sentence, spaces)
            sentence, stated = [], ""
        comment = _COMMENT.fullmatch(line.rstrip())
        key, value = comment.group("key", "value") if comment else ("", "")
        if text.tokens and (key.startswith("newdoc") or text.is_full):
            yield text.document(document_id)
            text = TokenText()
        if key.startswith("newdoc"):
            document_id = value or None
        elif key == "text":
            stated = value or ""


def _tagged(source: Source, line: str, place: str) -> Tagged:
    if not (row := _ROW.fullmatch(line)):
        raise InputError(
            f"{place}: expected an index, a word and a tag between tabs, found {line[:80]!r}."
        )
    tag = row["tag"].strip()
    if tag in _NO_ENTITY:
        source.log.note("words tagged OTH or B-O, which are no entities, are read as O")
        tag = "O"
    return Tagged(row["word"], [tag], place)


def _spaces(words: list[str], stated: str) -> list[bool] | None:
    """Which words the sentence's `# text` has a space after. None if it is another text."""
    if "".join(stated.split()) != "".join("".join(words).split()):
        return None
    solid = [index for index, character in enumerate(stated) if not character.isspace()]
    spaces, count = [], 0
    for word in words:
        count += len("".join(word.split()))
        spaces.append(stated[solid[count - 1] + 1 :][:1].isspace())
    spaces[-1] = not stated.endswith(("。", "！", "？"))
    return spaces
