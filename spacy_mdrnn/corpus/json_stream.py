"""The records of a JSON file, one at a time: JSON Lines, or the items of an array."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, Any, NamedTuple

from . import limits
from .document import InputError
from .source import BOM, Source

_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{"\]])')
_SPACE = re.compile(rf"[\s{BOM}]*")
_CHUNK = 1 << 16
_SAMPLE_RECORDS, _SAMPLE_CHARACTERS = 1000, 5_000_000
TOO_DEEP = f"the JSON nests deeper than the limit of {limits.JSON_DEPTH} levels."


class Record(NamedTuple):
    value: Any
    place: str
    characters: int


def is_json(source: Source) -> bool:
    return bool(_START.match("".join(source.head()[:3])))


@lru_cache(maxsize=1)
def sample(source: Source) -> list[Any]:
    """The first records, to recognise a format by. None for a file that is no JSON."""
    values: list[Any] = []
    characters = 0
    for record in records(source) if is_json(source) else ():
        values.append(record.value)
        characters += record.characters
        if len(values) == _SAMPLE_RECORDS or characters > _SAMPLE_CHARACTERS:
            break
    return values


def records(source: Source) -> Iterator[Record]:
    with source.open_text() as stream:
        scanner = _Scanner(source, stream)
        while scanner.peek():
            # An array that starts with a string is one record: [text, annotations].
            if scanner.peek() == "[" and not scanner.opens_pair():
                yield from scanner.items()
            else:
                yield scanner.record()


class _Scanner:
    def __init__(self, source: Source, stream: IO[str]) -> None:
        self._source, self._stream = source, stream
        self._decode = json.JSONDecoder().raw_decode
        self._buffer, self._at, self._line = "", 0, 1

    def peek(self) -> str:
        """Pass over whitespace, and give the next character, if any."""
        while True:
            self._move(self._after_space(self._at))
            if self._at < len(self._buffer) or not self._fill():
                return self._buffer[self._at : self._at + 1]

    def opens_pair(self) -> bool:
        if len(self._buffer) - self._at < _CHUNK // 2:
            self._fill()
        return self._buffer.startswith('"', self._after_space(self._at + 1))

    def items(self) -> Iterator[Record]:
        self._move(self._at + 1)
        number = 0
        while (following := self.peek()) != "]":
            if number and following == ",":
                self._move(self._at + 1)
                self.peek()
            elif number:
                raise InputError(
                    f"{self._source}, line {self._line}: not valid JSON: expected , or ] "
                    f"after record {number}, found {following or 'the end of the file'}."
                )
            number += 1
            yield self.record(f", record {number}")
        self._move(self._at + 1)

    def record(self, number: str = "") -> Record:
        place = f"{self._source}, line {self._line}{number}"
        while True:
            try:
                value, end = self._decode(self._buffer, self._at)
                break
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterm") or error.pos > len(self._buffer) - 16
                if cut and len(self._buffer) - self._at > limits.RECORD_CHARACTERS:
                    raise InputError(f"{place}: {limits.TOO_LONG}") from None
                if not (cut and self._fill()):
                    raise InputError(f"{place}: {self._explain(error)}") from None
            except RecursionError:
                raise InputError(f"{place}: {TOO_DEEP}") from None
            except ValueError:
                raise InputError(f"{place}: holds a number too long to read.") from None
        if is_too_deep(value):
            raise InputError(f"{place}: {TOO_DEEP}")
        characters = end - self._at
        self._move(end)
        return Record(value, place, characters)

    def _explain(self, error: json.JSONDecodeError) -> str:
        before = self._buffer[self._at : error.pos]
        line = self._line + before.count("\n")
        where = f", on line {line}" if line > self._line else ""
        return f"not valid JSON after {before[-40:]!r}{where}: {error.msg.removesuffix(' at')}."

    def _after_space(self, index: int) -> int:
        match = _SPACE.match(self._buffer, index)
        assert match
        return match.end()

    def _move(self, index: int) -> None:
        self._line += self._buffer.count("\n", self._at, index)
        self._at = index

    def _fill(self) -> bool:
        """Read on. The buffer doubles, so that a long record takes linear time."""
        held = len(self._buffer) - self._at
        room = max(1, limits.RECORD_CHARACTERS + 1 - held)
        if more := self._stream.read(min(max(_CHUNK, held), room)):
            self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)


def is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(limits.JSON_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return False
    return True
