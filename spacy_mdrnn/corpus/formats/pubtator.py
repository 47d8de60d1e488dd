"""PubTator: `PMID|t|title` and `PMID|a|abstract`, then a line for each mention."""

import re
from collections.abc import Iterator
from itertools import groupby

from ...errors import InputError
from ..document import Document, Mention
from ..offsets import locate
from ..source import Source

_PASSAGE = re.compile(r"(?P<id>[^|\t]+)\|[ta]\|(?P<text>.*)", re.DOTALL)
_MENTION = re.compile(r"[^\t]+\t(\d{1,12})\t(\d{1,12})\t([^\t]*)\t([^\t]+)(\t.*)?")
_RELATION = re.compile(r"[^\t]+\t[^\t\d][^\t]*\t[^\t]+\t[^\t]+(\t.*)?")


def recognise(source: Source) -> bool:
    return bool(re.match(r"[\w.-]+\|t\|", "".join(source.head()[:1])))


def read(source: Source) -> Iterator[Document]:
    lines = ((number, line) for number, line in source.lines() if line.strip())
    for id, group in groupby(lines, lambda line: re.split(r"[|\t]", line[1])[0].strip()):
        passages, claims = [], []
        for number, line in group:
            place = f"{source}, line {number}"
            if passage := _PASSAGE.fullmatch(line):
                passages.append(passage["text"])
            elif (mention := _MENTION.fullmatch(line)) and passages:
                start, end, text, label, _ = mention.groups()
                claims.append(
                    Mention(int(start), int(end), label.strip(), place=place, text=text)
                )
            elif _RELATION.fullmatch(line) and passages:
                source.log.note("relations are not read")
            else:
                raise InputError(
                    f"{place}: expected {id[:20]}|t| and a title, or after it the id, a start, "
                    f"an end, a text and a label between tabs. Found {line[:80]!r}."
                )
        # The offsets count one character between the title and the abstract.
        yield locate(source, Document(id=id, group=id, text=" ".join(passages)), claims)
