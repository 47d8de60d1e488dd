"""One file of the input: on disk, gzipped, or in a zip. Nothing is ever unpacked to disk."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO, Any

from . import limits
from .document import InputError
from .options import ReadOptions
from .tally import Tally

GZIP = b"\x1f\x8b"
BOM = "\ufeff"
_HEAD_CHARACTERS = 200_000
# RuntimeError is zipfile's for a password, or for a compression that it lacks.
DAMAGED = (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


@dataclass(frozen=True, eq=False)
class Source:
    """A file for a format to read. As a string it is the file's name in messages."""

    path: Path | zipfile.Path
    options: ReadOptions = ReadOptions()
    tally: Tally = field(default_factory=Tally)
    relative: PurePosixPath = PurePosixPath()  # within the input
    # The suffixes in its folder, if that folder is being read.
    beside: frozenset[str] = frozenset()

    def __str__(self) -> str:
        return str(self.path)

    @property
    def name(self) -> str:
        """Without .gz."""
        name = self.path.name
        return name[:-3] if name.lower().endswith(".gz") else name

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def sibling(self, stem: str, suffix: str) -> "Source | None":
        folder: Any = self.path.parent
        for ending in (suffix, suffix.upper(), f"{suffix}.gz"):
            path = folder / (stem + ending)
            if path.exists():
                return replace(self, path=path)
        return None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with ExitStack() as stack:
                stream: Any = stack.enter_context(self.path.open("rb"))
                if stream.peek(2).startswith(GZIP):
                    stream = stack.enter_context(gzip.open(stream))
                yield stream
        except DAMAGED as error:
            raise InputError(f"{self}: cannot be unpacked ({error}).") from None

    def first_bytes(self) -> bytes:
        with self.open() as stream:
            return stream.read(2048)

    @contextmanager
    def open_text(
        self, newline: str | None = None, errors: str = "strict"
    ) -> Iterator[IO[str]]:
        encoding = self.options.encoding
        with self.open() as stream:
            try:
                text = io.TextIOWrapper(stream, encoding, errors, newline)
            except LookupError:
                raise InputError(f"--encoding {encoding}: no such encoding.") from None
            try:
                yield text
            except UnicodeError as error:
                place = str(self)
                if isinstance(error, UnicodeDecodeError):
                    place += f", byte {stream.tell() - len(error.object) + error.start}"
                raise InputError(
                    f"{place}: not valid {encoding}. Name the file's encoding with "
                    "--encoding, such as latin-1, cp1252 or utf-16."
                ) from None

    def text(self) -> str:
        """All of it, with its line ends and any byte order mark as they are."""
        with self.open_text(newline="") as stream:
            text = stream.read(limits.RECORD_CHARACTERS + 1)
        if len(text) > limits.RECORD_CHARACTERS:
            raise InputError(f"{self}: {limits.TOO_LONG}")
        return text

    def lines(self, errors: str = "strict") -> Iterator[tuple[int, str]]:
        """Each line's number and text, without its end or a byte order mark."""
        with self.open_text(errors=errors) as stream:
            lines = iter(lambda: stream.readline(limits.RECORD_CHARACTERS + 1), "")
            for number, line in enumerate(lines, 1):
                if len(line) > limits.RECORD_CHARACTERS:
                    raise InputError(f"{self}, line {number}: {limits.TOO_LONG}")
                yield number, line.removesuffix("\n").removeprefix(BOM)

    def head(self) -> list[str]:
        """The first lines that are not blank, to recognise a format by."""
        return _head(self)


@lru_cache(maxsize=1)
def _head(source: Source) -> list[str]:
    text = ""
    with source.open_text() as stream:
        while len(text) < _HEAD_CHARACTERS and (more := stream.read(_HEAD_CHARACTERS)):
            text += more if more.strip(f"{BOM} \t\n") else ""
    return [line for line in text.removeprefix(BOM).split("\n") if line.strip()]
