"""Copies of Docs that carry no annotation."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np
from spacy.attrs import SENT_START, SPACY
from spacy.tokens import Doc
from spacy.vocab import Vocab

from .texts import token_texts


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
