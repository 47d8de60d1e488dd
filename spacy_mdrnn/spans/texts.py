"""The words of Docs as strings, without the cost of a Token for each."""

from collections.abc import Iterable

from spacy.attrs import ORTH
from spacy.strings import StringStore
from spacy.tokens import Doc


class _Strings(dict[int, str]):
    store: StringStore

    def __missing__(self, key: int) -> str:
        self[key] = text = self.store[key]
        return text


def token_texts(docs: Iterable[Doc]) -> list[str]:
    """Those of all the Docs, end to end."""
    strings, texts = _Strings(), []
    for doc in docs:
        strings.store = doc.vocab.strings
        texts += list(map(strings.__getitem__, doc.to_array(ORTH).tolist()))
    return texts
