"""CoNLL-2012, the form of OntoNotes: the word in column 4 and named entities in 11."""

import re
from collections.abc import Iterator

from ...errors import InputError
from ..document import Document, TokenText
from ..source import Source

_BEGIN = re.compile(
    r"#\s*begin document\s*\(?(?P<name>.*?)\)?(; *part +(?P<part>\d+))?", re.I
)
_ENTITIES = re.compile(r"(?P<opens>(\([^()*]+)*)\*?(?P<closes>\)*)")
_WORD, _ENTITY = 3, 10
_ESCAPES = {
    **{"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"},
    **{"/.": ".", "/?": "?", "/-": "-"},
}


def narrow(sources: list[Source]) -> list[Source]:
    """A release has each text as gold, automatic and skeleton files, in three languages."""
    gold = [source for source in sources if source.suffix.endswith("gold_conll")]
    if english := [source for source in gold if "english" in source.relative.parts]:
        return english
    return [s for s in sources if not (gold and s.suffix.endswith(("auto_conll", "_skel")))]


def recognise(source: Source) -> bool:
    return any(_BEGIN.fullmatch(line.strip()) for line in source.head()[:5])


def read(source: Source) -> Iterator[Document]:
    part = _Part(source, None)
    for number, line in source.lines():
        if begin := _BEGIN.fullmatch(line.strip()):
            yield from part.finish()
            part = _Part(source, begin["name"], begin["part"])
        elif not line.strip():
            part.end_sentence()
        elif not line.startswith("#"):
            part.add_row(f"{source}, line {number}", line.split())
    yield from part.finish()


class _Part:
    def __init__(self, source: Source, name: str | None, part: str | None = None) -> None:
        self._source = source
        self._id = f"{name}:{part}" if part else name
        self._genre = name.partition("/")[0] if name and "/" in name else None
        self._text = TokenText()
        self._open: list[tuple[int, str, str]] = []  # token, label, place

    def end_sentence(self) -> None:
        for _, label, place in self._open:
            raise InputError(
                f"{place}: the mention ({label} does not close in its sentence."
            )
        self._text.start_sentence()

    def add_row(self, place: str, cells: list[str]) -> None:
        if len(cells) <= _ENTITY + 1:
            raise InputError(f"{place}: expected 12 columns or more, found {len(cells)}.")
        if cells[_WORD] == "[WORD]":
            raise InputError(
                f"{place}: this is a skeleton (_skel) file, which has no words. The release's "
                "skeleton2conll.sh fills them in from OntoNotes, and writes _conll files."
            )
        text = self._text
        text.add_token(_ESCAPES.get(cells[_WORD], cells[_WORD]))
        if cells[_ENTITY] in ("-", "_"):
            return
        if not (brackets := _ENTITIES.fullmatch(cells[_ENTITY])):
            raise InputError(f"{place}: cannot read the entities {cells[_ENTITY]!r}.")
        for label in brackets["opens"].split("(")[1:]:
            self._open.append((len(text.tokens) - 1, label, place))
        for _ in brackets["closes"]:
            if not self._open:
                raise InputError(f"{place}: ) closes a mention that is not open.")
            start, label, opened = self._open.pop()
            text.mentions.append(text.mention(start, len(text.tokens), label, opened))

    def finish(self) -> Iterator[Document]:
        self.end_sentence()
        # The pivot texts, which are the New Testament, were not annotated for names.
        annotated = self._genre != "pt" or bool(self._text.mentions)
        if self._text.tokens:
            yield self._text.document(self._id, domain=self._genre, annotated=annotated)
