"""brat's standoff: x.txt, with its mentions on the T lines of x.ann."""

import re
from collections.abc import Iterator

from ...errors import InputError
from ...files.input_file import BOM
from ..document import Document, Mention
from ..offsets import Offsets
from ..source import Source

_MENTION = re.compile(
    r"T\S*\t(?P<label>[^\t]+?) (?P<start>\d{1,12}) (?P<gaps>(\d+; ?\d+ )*)(?P<end>\d{1,12}) *"
    r"(\t(?P<text>.*))?",
    re.DOTALL,
)
_OTHER = re.compile(r"([REAMN#]\d\S*|\*)\s")


def recognise(source: Source) -> bool:
    return source.suffix == ".ann" or (
        source.suffix == ".txt"
        and (".ann" in source.beside or source.sibling(source.stem, ".ann") is not None)
    )


def read(source: Source) -> Iterator[Document]:
    annotations = source if source.suffix == ".ann" else source.sibling(source.stem, ".ann")
    if (words := source.sibling(source.stem, ".txt")) is None:
        raise InputError(f"{source}: its text, {source.stem}.txt, is not beside it.")
    if source is annotations and source.beside:
        return  # a folder's pairs are read from their .txt
    text = words.text()
    document = Document(text=text.removeprefix(BOM))
    if annotations is not None:
        document.mentions = []
        claims = list(_claims(annotations))
        bom = text.startswith(BOM)
        offsets = Offsets(source, document, [claim for claim, _ in claims], has_bom=bom)
        for claim, has_fragments in claims:
            # Fragments that only whitespace parts have the stated text as one stretch.
            mention = offsets.locate(claim)
            if mention and has_fragments and not (claim.text and offsets.agrees(claim)):
                document.skipped.append((mention, "discontinuous"))
            else:
                offsets.add(claim)
    yield document


def _claims(source: Source) -> Iterator[tuple[Mention, bool]]:
    for number, line in source.lines():
        place = f"{source}, line {number}"
        if match := _MENTION.fullmatch(line):
            edges = [int(match["start"]), int(match["end"])]
            if match["gaps"]:  # fragments come in any order
                edges = sorted(
                    edges + [int(n) for n in re.findall(r"\d{1,12}", match["gaps"])]
                )
            claim = Mention(
                edges[0], edges[-1], match["label"], place=place, text=match["text"]
            )
            yield claim, bool(match["gaps"])
        elif _OTHER.match(line):
            source.log.note("relations, events, attributes and notes are not read")
        elif line.strip():
            raise InputError(
                f"{place}: expected T1, a tab, a label with its start and end, a tab and "
                f"the text, found {line[:80]!r}."
            )
