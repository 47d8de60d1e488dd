"""Gold for the commands that take a corpus whether it is converted or not."""

from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.convert import Conversion
from ..corpus.docbin import read_gold
from ..corpus.options import ReadOptions


def read_any_gold(data: Path, nlp: Language, encoding: str) -> Iterator[Doc]:
    if data.suffix == ".spacy" or any(data.rglob("*.spacy")):
        yield from read_gold(data, nlp.vocab)
        return
    options = ReadOptions(encoding=encoding)
    conversion = Conversion(
        path=data, make_nlp=lambda: nlp, options=options, allow_empty=True
    )
    yield from conversion.docs()
    print(*conversion.summary(), "", sep="\n")
