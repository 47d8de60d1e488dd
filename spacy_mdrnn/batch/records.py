"""What a job works on. All of it is plain data, which travels to other processes."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ..corpus.document import Document


class Record(NamedTuple):
    place: str
    document: Document  # with no annotation
    fields: dict[str, Any]  # go to the output
    size: int  # in characters, with the fields


class Reject(NamedTuple):
    place: str
    reason: str
    content: str = ""  # the record as the input had it

    @property
    def size(self) -> int:
        return len(self.content)


def find_key(keys: Iterable[str], wanted: str) -> str | None:
    """The key as it is written, or else in another letter case."""
    alike = [key for key in keys if key.strip().lower() == wanted.lower()]
    return wanted if wanted in alike else next(iter(alike), None)
