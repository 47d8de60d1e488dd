"""What a component knows of the pipeline that it was made for, and what it changes there."""

import re
import weakref
from collections.abc import Sequence
from copy import deepcopy
from typing import Any

from spacy.language import Language
from thinc.api import Model

# A config writes a dict as a section, whose keys cannot hold every character.
_CONFIG_KEY = re.compile(r"\w+([ -]\w+)*")


class Host:
    """A weak link from a component to its pipeline. A pickled component has lost it."""

    def __init__(self, nlp: Language | None = None) -> None:
        self._nlp = None if nlp is None else weakref.ref(nlp)
        self._lifted: tuple[int, int] | None = None  # spaCy's limit, and ours in its place

    def __reduce__(self) -> tuple[type["Host"], tuple[()]]:
        return Host, ()

    @property
    def nlp(self) -> Language | None:
        return None if self._nlp is None else self._nlp()

    def update_config(self, pipe: object, changes: dict[str, Any]) -> None:
        """Write a component's changes into `nlp.config`, which is what spaCy saves.

        changes: Settings by name, and under "model" the changed keys of each stage.
        """
        if (nlp := self.nlp) is None:
            return
        for section in (nlp.get_pipe_config(n) for n, p in nlp.components if p is pipe):
            for name, value in deepcopy(changes).items():
                if name == "model":
                    for stage, block in value.items():
                        section[name][stage].update(block)
                elif not isinstance(value, dict) or all(map(_CONFIG_KEY.fullmatch, value)):
                    section[name] = value

    def lift_length_limit(self, limit: int | None) -> None:
        """Raise `nlp.max_length`, by which spaCy refuses a text before any component runs.

        That limit keeps a parser from running out of memory, so it stays beside any
        statistical component but ours.
        """
        nlp = self.nlp
        if nlp and limit and limit > nlp.max_length and not _needs_limit(nlp):
            self._lifted, nlp.max_length = (nlp.max_length, limit), limit

    def review_length_limit(self) -> None:
        """Put spaCy's limit back if the pipeline has gained a component that needs it."""
        nlp = self.nlp
        if nlp and self._lifted and nlp.max_length == self._lifted[1] and _needs_limit(nlp):
            nlp.max_length, self._lifted = self._lifted[0], None


def _needs_limit(nlp: Language) -> bool:
    others = (pipe for _, pipe in nlp.components if not hasattr(pipe, "host"))
    return any(isinstance(getattr(pipe, "model", None), Model) for pipe in others)


class ListenedTo:
    """spaCy's protocol for a component that others listen to, as they do to a `tok2vec`.

    It is the one hook by which a component learns of its neighbours. Whenever the pipeline
    changes, spaCy empties `listener_map`, and then calls `find_listeners` for each later
    component. It asks for all of these members.
    """

    host: Host
    listeners: Sequence[Model] = ()
    listening_components: Sequence[str] = ()  # any would need it in annotating_components
    _listener_map: dict[str, Sequence[Model]] = {}

    @property
    def listener_map(self) -> dict[str, Sequence[Model]]:
        return self._listener_map

    @listener_map.setter
    def listener_map(self, listeners: dict[str, Sequence[Model]]) -> None:
        self._listener_map = listeners
        self.host.review_length_limit()

    def find_listeners(self, component: Any) -> None:
        """Let a later component listen, if it can make use of this one."""

    def add_listener(self, listener: Model, component_name: str) -> None:
        self._listener_map = {**self._listener_map, component_name: [listener]}

    def remove_listener(self, listener: Model, component_name: str) -> bool:
        return self._listener_map.pop(component_name, None) is not None
