"""The tokens of Docs, without the cost of a Token for each: as strings, or as bare Docs."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import numpy as np
from spacy.attrs import ORTH, SENT_START, SPACY
from spacy.strings import StringStore
from spacy.tokens import Doc
from spacy.vocab import Vocab


def bare_copy(doc: Doc, vocab: Vocab) -> Doc:
    """The tokens and sentence boundaries of `doc`, and nothing else."""
    return next(bare_pieces(doc, vocab, [0, len(doc)]))


def bare_pieces(doc: Doc, vocab: Vocab, bounds: Iterable[int]) -> Iterator[Doc]:
    """The same, for the stretch between each two bounds."""
    words = token_texts([doc])
    spaces, starts = doc.to_array([SPACY, SENT_START]).view(np.int64).T.tolist()
    for start, end in pairwise(bounds):
        piece = slice(start, end)
        yield Doc(vocab, words[piece], spaces[piece], sent_starts=starts[piece])


class _Strings(dict[int, str]):
    store: StringStore
    clean: Callable[[str], str]

    def __missing__(self, key: int) -> str:
        self[key] = text = self.clean(self.store[key])
        return text


def token_texts(docs: Iterable[Doc], clean: Callable[[str], str] = str) -> list[str]:
    """Those of all the Docs, end to end, each as `clean` leaves it."""
    strings, texts = _Strings(), []
    strings.clean = clean
    for doc in docs:
        strings.store = doc.vocab.strings
        texts += list(map(strings.__getitem__, doc.to_array(ORTH).tolist()))
    return texts
