"""The words of Docs as strings, without the cost of a Token for each."""

from collections.abc import Callable, Iterable

from spacy.attrs import ORTH
from spacy.strings import StringStore
from spacy.tokens import Doc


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
