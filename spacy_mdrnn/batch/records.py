"""What a job works on. All of it is plain data, which travels to other processes."""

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
