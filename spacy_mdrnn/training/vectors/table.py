"""Word vectors as gensim gives them, and as spaCy stores them."""

from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.language import Language
from spacy.vectors import Vectors


class WordVectors(NamedTuple):
    words: list[str]
    rows: NDArray[np.float32]  # (words, width)
    floret: dict[str, Any] | None = None  # its settings. The rows are then those of hashes.

    def put_into(self, nlp: Language, name: str) -> None:
        if self.floret:
            nlp.vocab.vectors = Vectors(
                strings=nlp.vocab.strings, data=self.rows, name=name, **self.floret
            )
            return
        keys = [nlp.vocab.strings.add(word) for word in self.words]
        nlp.vocab.vectors = Vectors(
            strings=nlp.vocab.strings, data=self.rows, keys=keys, name=name
        )


def require_gensim() -> None:
    if find_spec("gensim") is None:
        raise ImportError(
            'Word vectors need gensim. Install the extra "vectors" of spacy-mdrnn, or: '
            "pip install gensim"
        )
