"""CoNLL-2012, the form of OntoNotes: words in column 4, names in 11, chains in the last."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from ...errors import InputError
from ..document import UNTYPED, UNTYPED_LABEL, Document, Mention, TokenText
from ..source import Source

_BEGIN = re.compile(
    r"#\s*begin document\s*\(?(?P<name>.*?)\)?(; *part +(?P<part>\d+))?", re.I
)
_ENTITIES = re.compile(r"(?P<opens>(\([^()*]+)*)\*?(?P<closes>\)*)")
_CHAIN = re.compile(r"(?P<opens>\()?(?P<chain>[^()|]+)(?P<closes>\))?")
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
        self._has_names = False  # whether their column is filled in
        self._open_links: dict[str, list[tuple[int, str]]] = defaultdict(list)  # by chain
        self._links: list[Mention] = []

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
        self._add_links(place, cells[-1])
        if cells[_ENTITY] in ("-", "_"):
            return
        self._has_names = True
        if not (brackets := _ENTITIES.fullmatch(cells[_ENTITY])):
            raise InputError(f"{place}: cannot read the entities {cells[_ENTITY]!r}.")
        for label in brackets["opens"].split("(")[1:]:
            self._open.append((len(text.tokens) - 1, label, place))
        for _ in brackets["closes"]:
            if not self._open:
                raise InputError(f"{place}: ) closes a mention that is not open.")
            start, label, opened = self._open.pop()
            text.mentions.append(text.mention(start, len(text.tokens), label, opened))

    def _add_links(self, place: str, cell: str) -> None:
        """Such as "(12|(3)", which opens a mention of chain 12, and is one of chain 3."""
        end = len(self._text.tokens)
        for bracket in _CHAIN.finditer("" if cell in ("-", "_") or "*" in cell else cell):
            stack = self._open_links[chain := bracket["chain"]]
            if bracket["opens"]:
                stack.append((end - 1, place))
            elif not (bracket["closes"] and stack):
                raise InputError(f"{place}: {bracket[0]} opens no mention and closes none.")
            if bracket["closes"]:
                start, opened = stack.pop()
                mention = self._text.mention(start, end, UNTYPED_LABEL, opened)
                self._links.append(mention._replace(chain=chain))

    def finish(self) -> Iterator[Document]:
        self.end_sentence()
        for chain, stack in self._open_links.items():
            if stack:
                raise InputError(f"{stack[0][1]}: the mention ({chain} never closes.")
        text, links = self._text, {link[:2]: link for link in self._links}
        if self._has_names:
            chains = {extent: link.chain for extent, link in links.items()}
            text.mentions = [m._replace(chain=chains.get(m[:2])) for m in text.mentions]
            for mention in text.mentions:
                links.pop(mention[:2], None)
        else:
            self._source.log.note(UNTYPED, count=len(links))
            text.mentions, links = list(links.values()), {}
        # The pivot texts, which are the New Testament, were not annotated for names.
        annotated = self._genre != "pt" or bool(text.mentions)
        if text.tokens:
            document = text.document(self._id, domain=self._genre, annotated=annotated)
            yield replace(document, unlabelled=list(links.values()))
