"""How the encoder's states get from a span_proposer to the mention_linker after it."""

from collections.abc import Sequence
from typing import TypeVar
from weakref import WeakKeyDictionary

from spacy.tokens import Doc

from ..model.request import Encoded

ValueT = TypeVar("ValueT")


class ByDoc(WeakKeyDictionary[Doc, ValueT]):
    """Values that last as long as their Docs, and that a pickled component leaves behind."""

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()


class PendingStates(ByDoc[Encoded]):
    """The states that a proposer has computed, and that its linker has yet to take.

    In `doc.user_data` or `doc.tensor`, they would be saved with a Doc that no linker has read.
    """

    def leave(self, docs: Sequence[Doc], encoded: Encoded) -> None:
        """Keep the states of these Docs, which are given end to end."""
        start = 0
        for doc in docs:
            part = slice(start, start := start + len(doc))
            self[doc] = Encoded(encoded.states[part], encoded.opens_sentence[part])

    def take(self, doc: Doc) -> Encoded | None:
        """Gives None if no states were left, or if the Doc's tokens have changed since."""
        encoded = self.pop(doc, None)
        return encoded if encoded and len(encoded.states) == len(doc) else None
