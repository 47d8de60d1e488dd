"""The Example reader. Unlike spaCy's own, it keeps `doc.spans` when it cuts a Doc."""

import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..annotations.gold import has_real_tokens
from ..annotations.tokens import bare_copy
from ..corpus.docbin import read_converted
from ..corpus.pieces import cut_gold
from ..errors import InputError
from .swapping import with_swapped_copies

Augmenter = Callable[[Language, Example], Iterator[Example]]


def build_corpus(
    path: Path | None,
    sentences: int = 0,
    raw: bool = True,
    limit: int = 0,
    shuffle: bool = False,
    augmenter: Augmenter | None = None,
    swapped_copies: int = 0,
    background: Path | None = None,
) -> Callable[[Language], Iterable[Example]]:
    if path is None:
        raise InputError("No corpus is named. Pass both --paths.train and --paths.dev.")
    return Corpus(
        Path(path),
        sentences,
        raw,
        limit,
        shuffle,
        augmenter,
        swapped_copies,
        background and Path(background),
    )


@dataclass(frozen=True)
class Corpus:
    path: Path
    sentences: int
    raw: bool
    limit: int
    shuffle: bool
    augmenter: Augmenter | None
    swapped_copies: int
    background: Path | None

    def __post_init__(self) -> None:
        for name in ("sentences", "swapped_copies"):
            if (value := getattr(self, name)) < 0:
                raise InputError(f"The reader's {name} must be 0 or more, not {value}.")

    def __call__(self, nlp: Language) -> Iterator[Example]:
        docs: Iterable[Doc] = read_converted(self.path, nlp.vocab)
        if self.shuffle:
            docs = list(docs)
            random.shuffle(docs)
        references: Iterable[Doc] = (cut for doc in docs for cut in self._cut(doc))
        if self.swapped_copies:
            references = with_swapped_copies(list(references), self.swapped_copies)
        if self.background:
            references = chain(references, read_converted(self.background, nlp.vocab))
        for count, reference in enumerate(references, 1):
            if self.raw or not has_real_tokens(reference):
                example = Example(nlp.make_doc(reference.text), reference)
            else:
                example = Example(bare_copy(reference, nlp.vocab), reference)
            yield from self.augmenter(nlp, example) if self.augmenter else [example]
            if count == self.limit:
                return

    def _cut(self, doc: Doc) -> list[Doc]:
        if self.sentences:
            return cut_gold(doc, self.sentences, raw=self.raw)
        return [doc] if len(doc) else []
