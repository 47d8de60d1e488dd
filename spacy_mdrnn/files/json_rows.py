"""The records of a JSON file, one at a time: JSON Lines, or the items of an array."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from ..errors import InputError
from . import limits
from .input_file import BOM, InputFile
from .rows import Row

_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{"\]])')
_SPACE = re.compile(rf"[\s{BOM}]*")
_CHUNK = 1 << 16
_TOO_DEEP = f"the JSON nests deeper than the limit of {limits.JSON_DEPTH} levels."


def is_json(file: InputFile) -> bool:
    return bool(_START.match("".join(file.head(lenient=True)[:3])))


def json_rows(file: InputFile, *, lenient: bool = False) -> Iterator[Row]:
    """A broken line is a fault, and a broken array an error, as nothing in it can be trusted.

    lenient: Bytes that do not decode are a fault of their record, and not of the file.
    """
    with file.open_text(lenient=lenient) as stream:
        scanner = _Scanner(file, stream)
        has_arrays = scanner.peek() == "["
        while scanner.peek():
            # An array that starts with a string is one record: [text, annotations].
            if has_arrays and scanner.peek() == "[" and not scanner.opens_pair():
                yield from scanner.items()
            else:
                yield scanner.record()


class _Scanner:
    def __init__(self, file: InputFile, stream: IO[str]) -> None:
        self._file, self._stream = file, stream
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

    def items(self) -> Iterator[Row]:
        self._move(self._at + 1)
        number = 0
        while (following := self.peek()) != "]":
            if number and following == ",":
                self._move(self._at + 1)
                self.peek()
            elif number:
                raise InputError(
                    f"{self._file}, line {self._line}: not valid JSON: expected , or ] "
                    f"after record {number}, found {following or 'the end of the file'}."
                )
            number += 1
            yield self.record(f", record {number}")
        self._move(self._at + 1)

    def record(self, number: str = "") -> Row:
        """`number` is that of an array's item, as the place names it."""
        place = f"{self._file}, line {self._line}{number}"
        value, end, fault = self._parse(place)
        if fault and number:
            raise InputError(f"{place}: {fault}")
        if fault:
            end = self._end_of_line(place)
        elif end - self._at > 2 * limits.JSON_DEPTH and _is_too_deep(value):
            fault = _TOO_DEEP
        content = self._buffer[self._at : end]
        self._move(end)
        return Row(value, place, content, self._file.decoding_fault(content) or fault)

    def _parse(self, place: str) -> tuple[Any, int, str | None]:
        """The next value and its end, or why there is none."""
        while True:
            try:
                return *self._decode(self._buffer, self._at), None
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterm") or error.pos > len(self._buffer) - 16
                if not (cut and self._fill_record(place)):
                    return None, 0, self._explain(error)
            except RecursionError:
                return None, 0, _TOO_DEEP
            except ValueError:
                return None, 0, "holds a number too long to read."

    def _end_of_line(self, place: str) -> int:
        while (end := self._buffer.find("\n", self._at)) < 0:
            if not self._fill_record(place):
                return len(self._buffer)
        return end

    def _fill_record(self, place: str) -> bool:
        if len(self._buffer) - self._at > limits.RECORD_CHARACTERS:
            raise InputError(f"{place}: {limits.TOO_LONG}")
        return self._fill()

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


def _is_too_deep(value: Any) -> bool:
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
