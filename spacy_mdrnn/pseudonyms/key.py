"""The key, which says what each placeholder stands for, and its file."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from ..errors import InputError
from ..files.writing import json_line, private_write
from .placeholders import PERSON, VERBATIM, Placeholder

FORMAT_VERSION = 1
_LOCK_SECONDS = 2  # for the workers of a killed run to notice


@dataclass
class Entry:
    """One person or thing."""

    # Those of its fullest name, in lower case and without accents.
    words: list[str]
    # Each way in which the texts have written it. A form's index is in its placeholder.
    forms: list[str] = field(default_factory=list)
    title: str = ""  # such as "mrs", if a text has given one that tells people apart
    is_apart: bool = False  # It has a short name that may be any of several people.
    is_unsure: bool = False  # The pipeline has never been sure that it is a person.
    # The forms that were numbers in JSON, and whose placeholders stand in quotation marks.
    unquoted: list[int] = field(default_factory=list)


@dataclass
class Key:
    format_version: int = FORMAT_VERSION
    labels: list[str] = field(default_factory=lambda: [PERSON, VERBATIM])
    entries: dict[str, Entry] = field(default_factory=dict)  # by a name such as PERSON_1
    # The texts themselves hold these, so they are never given out.
    reserved: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.changes = 0
        self.used_labels = {name.rpartition("_")[0] for name in self.entries}
        self.has_unquoted = any(entry.unquoted for entry in self.entries.values())
        self._numbers = Counter[str]()
        self._forms: dict[str, dict[tuple[str, bool], int]] = {}

    def add_labels(self, labels: set[str]) -> None:
        self.changes += not labels.issubset(self.labels)
        self.labels = sorted(labels.union(self.labels))

    def reserve(self, entry: str) -> None:
        if entry not in self.entries and entry not in self.reserved:
            self.reserved.add(entry)
            self.changes += 1

    def new_entry(self, label: str, words: list[str]) -> str:
        """Gives the name of a new entry, with the lowest number that is free."""
        while True:
            self._numbers[label] += 1
            name = f"{label}_{self._numbers[label]}"
            if name not in self.entries and name not in self.reserved:
                self.entries[name] = Entry(words)
                self.used_labels.add(label)
                self.changes += 1
                return name

    def placeholder(self, name: str, form: str, *, is_unquoted: bool = False) -> str:
        """Gives the placeholder of one form of an entry, which is added if it is new."""
        entry = self.entries[name]
        if name not in self._forms:
            self._forms[name] = {
                (f, n in entry.unquoted): n for n, f in enumerate(entry.forms)
            }
        index = self._forms[name].setdefault((form, is_unquoted), len(entry.forms))
        if index == len(entry.forms):
            entry.forms.append(form)
            entry.unquoted += [index] * is_unquoted
            self.has_unquoted |= is_unquoted
            self.changes += 1
        label, _, number = name.rpartition("_")
        return str(Placeholder(label, number, index))

    def form_of(self, placeholder: Placeholder) -> str | None:
        entry = self.entries.get(placeholder.entry)
        return (
            entry.forms[placeholder.form]
            if entry and 0 <= placeholder.form < len(entry.forms)
            else None
        )

    def is_unquoted(self, placeholder: Placeholder) -> bool:
        return placeholder.form in self.entries[placeholder.entry].unquoted

    @classmethod
    def read(cls, path: Path) -> "Key":
        try:
            content = json.loads(path.read_bytes())
            version = content["format_version"]
            if isinstance(version, int) and version > FORMAT_VERSION:
                raise InputError(
                    f"{path}: has format version {version}, and this spacy-mdrnn reads up to "
                    f"{FORMAT_VERSION}. Upgrade spacy-mdrnn."
                )
            _ = content["entries"]
            return TypeAdapter(cls).validate_python(content)
        except InputError:
            raise
        except (ValueError, KeyError, TypeError):
            # The error's own message would quote the names.
            raise InputError(
                f"{path}: is no key of `pseudonymize`, or is damaged."
            ) from None

    def write(self, path: Path) -> None:
        entries = {
            name: {
                field: value
                for field, value in vars(entry).items()
                if value or field == "words"
            }
            for name, entry in self.entries.items()
        }
        content = {"format_version": FORMAT_VERSION, "labels": self.labels}
        with private_write(path) as file:
            file.write_bytes(
                json_line(content | {"reserved": sorted(self.reserved), "entries": entries})
            )


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep all other runs from the key, for as long as the block lasts."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(path.with_name(f".{path.name}.lock")).acquire(timeout=_LOCK_SECONDS)
    except Timeout:
        raise InputError(
            f"{path}: another run is using this key. Wait until it has ended."
        ) from None
    with lock:
        yield
