"""The interface that all teachers have."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from ..text.segmenter.breaks import Joins
from ..text.tokenizer import LearnedRules
from .readings import Reading


class Teacher(ABC):
    """A model that finds spans in plain text, gives the state of each word, or does both."""

    title: str
    licence: str  # as the teacher states it, or empty
    checksum: str  # of all that decides its answers
    # A student reads text as its teacher has learned to.
    tokenizer_rules = LearnedRules()
    joins: Joins = frozenset()
    is_flat = True  # whether no two of its mentions overlap

    @abstractmethod
    def read(self, texts: list[str]) -> Iterator[Reading]:
        """Gives a reading of each text, in their order."""
