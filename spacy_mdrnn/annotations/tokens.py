"""The tokens of Docs, without the cost of a Token for each: as strings, arrays or bare Docs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import ORTH, SENT_START, SPACY
from spacy.strings import StringStore
from spacy.tokens import Doc
from spacy.vocab import Vocab


def bare_copy(doc: Doc, vocab: Vocab) -> Doc:
    """Gives the tokens and sentence boundaries of `doc`, and nothing else."""
    return next(bare_pieces(doc, vocab, [0, len(doc)]))


def bare_pieces(doc: Doc, vocab: Vocab, bounds: Iterable[int]) -> Iterator[Doc]:
    """Gives a bare copy of the stretch between each two bounds."""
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
    """Gives the tokens' texts of all the Docs, end to end, each as `clean` leaves it."""
    strings, texts = _Strings(), []
    strings.clean = clean
    for doc in docs:
        strings.store = doc.vocab.strings
        texts += list(map(strings.__getitem__, doc.to_array(ORTH).tolist()))
    return texts


def doc_text(doc: Doc) -> str:
    """Gives the same as `doc.text`, several times faster."""
    tokens = zip(token_texts([doc]), doc.to_array(SPACY).tolist(), strict=True)
    return "".join([word + " " if space else word for word, space in tokens])


class TokenTable:
    """Attributes of the tokens of a batch of Docs, end to end. There is at least one Doc.

    A token's position counts through the whole batch.
    """

    def __init__(self, docs: Sequence[Doc], *attributes: list[Any]) -> None:
        """The attributes of each list are read together, when the first is needed."""
        self.docs = docs
        # The position of each Doc's first token, and then the number of tokens.
        self.firsts = np.fromiter(accumulate(map(len, docs), initial=0), np.int64)
        self._attributes = attributes
        self._columns: dict[int, NDArray[np.int64]] = {}

    def __len__(self) -> int:
        return self.firsts.item(-1)

    def __getitem__(self, attribute: int) -> NDArray[np.int64]:
        if attribute not in self._columns:
            [together] = (some for some in self._attributes if attribute in some)
            tables = [doc.to_array(together) for doc in self.docs]
            table = tables[0] if len(tables) == 1 else np.concatenate(tables)
            self._columns.update(zip(together, table.view(np.int64).T, strict=True))
        return self._columns[attribute]

    def doc_numbers(self, positions: NDArray[Any]) -> NDArray[np.int64]:
        return self.firsts.searchsorted(positions, "right") - 1
