"""The fields of a JSON object, with errors that name the record."""

import re
import reprlib
from collections.abc import Iterator
from typing import Any, TypeVar

from ....annotations.gold import RANDOM_ATTR
from ....errors import InputError
from ....files.records import records, sample
from ...source import Source

T = TypeVar("T")
_TYPES = {str: "a string", int: "a whole number", list: "a list", dict: "an object"}


class Fields:
    """Each method takes a field's possible names, best first, in any letter case."""

    def __init__(self, value: Any, place: str) -> None:
        self.place = place
        if not isinstance(value, dict):
            raise self.error(f"expected an object, found {reprlib.repr(value)}")
        self.value: dict[str, Any] = value
        self._values = {key.strip().lower(): item for key, item in value.items()} | value

    def error(self, cause: str) -> InputError:
        return InputError(f"{self.place}: {cause}.")

    def get(self, *names: str) -> Any:
        """A null is as good as absent."""
        return next((v for n in names if (v := self._values.get(n)) is not None), None)

    def first(self, *names: str) -> Any:
        """Gives the first item of a list, or None."""
        value = self.get(*names)
        return value[0] if isinstance(value, list) and value else None

    def maybe(self, kind: type[T], *names: str) -> T | None:
        return None if self.get(*names) is None else self.need(kind, *names)

    def need(self, kind: type[T], *names: str) -> T:
        value = self.get(*names)
        # A table that has gaps is exported with 5.0 for 5.
        if kind is int and isinstance(value, float) and value.is_integer():
            value = int(value)
        if (
            kind is int
            and isinstance(value, str)
            and re.fullmatch(r"\d{1,12}(\.0)?", value)
        ):
            value = int(float(value))
        if type(value) is kind:
            return value
        name = next((name for name in names if self.get(name) is not None), names[0])
        keys = ", ".join(list(self.value)[:12]) or "none"
        found = f"only the keys: {keys}" if value is None else reprlib.repr(value)
        raise self.error(f'expected {_TYPES[kind]} under "{name}", found {found}')

    def name(self, *names: str) -> str | None:
        """Gives an id, which may be a number."""
        return None if (value := self.get(*names)) is None else str(value)

    @property
    def group(self) -> str | None:
        """The id of the document that the record is a part of, if it names one."""
        return self.name(
            "doc_id", "document_id", "docid", "doc_key", "org_id", "article_id"
        )

    @property
    def is_random(self) -> bool:
        """`select`'s mark. Prodigy keeps it under "meta", and a table as text."""
        meta = self.get("meta")
        fields = meta if isinstance(meta, dict) and RANDOM_ATTR in meta else self.value
        return str(fields.get(RANDOM_ATTR)).lower() == "true"

    def strings(self, *names: str) -> list[str]:
        return as_strings(self.need(list, *names), self.place)

    def objects(self, what: str, *names: str) -> list["Fields"]:
        items = self.maybe(list, *names) or []
        return [
            Fields(item, f"{self.place}, {what} {n}") for n, item in enumerate(items, 1)
        ]

    def spans(self, *names: str) -> list["Fields"]:
        return as_spans(self.maybe(list, *names) or [], self.place)

    def label(self, source: Source, *names: str) -> str:
        return label_name(self.get(*names), source, self.place)


def objects(source: Source) -> Iterator[Fields]:
    return (Fields(record.value, record.place) for record in records(source))


def sampled(source: Source) -> Iterator[Fields]:
    return (Fields(v, str(source)) for v in sample(source) if isinstance(v, dict))


def as_strings(items: Any, place: str) -> list[str]:
    for item in items if isinstance(items, list) else [None]:
        if not isinstance(item, str):
            raise InputError(
                f"{place}: expected a list of strings, found {reprlib.repr(items)}."
            )
    return items


def as_spans(items: Any, place: str) -> list[Fields]:
    """Each span is an object, or a list of its start, its end and its label."""
    if not isinstance(items, list):
        raise InputError(f"{place}: expected a list of spans, found {reprlib.repr(items)}.")
    keys = ("start", "end", "label")
    return [
        Fields(
            dict(zip(keys, item, strict=False)) if isinstance(item, list) else item,
            f"{place}, span {number}",
        )
        for number, item in enumerate(items, 1)
    ]


def label_name(label: Any, source: Source, place: str) -> str:
    """Gives a label or a tag. The name of a numbered one is asked for, and never guessed."""
    names = source.options.label_names
    if names and isinstance(label, str) and label.isdecimal():
        label = int(label)
    if type(label) is int:
        if names and label in names:
            return names[label]
        raise InputError(
            f"{place}: the label {label} is a number. Give its name with --label-names, "
            "such as O,B-PER,I-PER or 1=PER,2=LOC."
        )
    if not isinstance(label, str) or not label.strip():
        raise InputError(f"{place}: the label must be a name, not {reprlib.repr(label)}.")
    return label.strip()
