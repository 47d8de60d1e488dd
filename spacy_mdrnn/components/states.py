"""How the encoder's states get from a span_proposer to the mention_linker after it."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc
from thinc.api import Model

States = NDArray[np.int8]  # (tokens, width), as `Request.states` has them

# Not in `doc.user_data`, where they would be saved with a Doc that no linker has read.
_waiting: WeakKeyDictionary[Doc, tuple[int, States]] = WeakKeyDictionary()


def leave_states(model: Model, docs: Sequence[Doc], states: States) -> None:
    """`states` are those of all the Docs, end to end."""
    start = 0
    for doc in docs:
        _waiting[doc] = model.id, states[start : (start := start + len(doc))]


def take_states(model: Model, doc: Doc) -> States | None:
    """None if that model has left none, or if the Doc's tokens have changed since."""
    owner, states = _waiting.pop(doc, (None, None))
    return (
        states
        if states is not None and (owner, len(states)) == (model.id, len(doc))
        else None
    )


class ListenedTo:
    """spaCy calls `find_listeners` of such a component for each one that comes after it.

    It has no other way for a component to learn of its neighbours, and asks for all of
    these members. It empties `listener_map` first.
    """

    listeners: Sequence[Model] = ()
    listening_components: Sequence[str] = ()  # any would need it in annotating_components
    listener_map: dict[str, Sequence[Model]] = {}

    def find_listeners(self, component: Any) -> None:
        if hasattr(component, "listen_to"):
            component.listen_to(self)

    def add_listener(self, listener: Model, component_name: str) -> None:
        self.listener_map = {**self.listener_map, component_name: [listener]}

    def remove_listener(self, listener: Model, component_name: str) -> bool:
        return self.listener_map.pop(component_name, None) is not None
