"""One input file: on disk, gzipped, in a zip or in memory. None is unpacked to disk."""

import codecs
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import KW_ONLY, dataclass, replace
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeVar

from ..errors import InputError
from . import limits

GZIP = b"\x1f\x8b"
BOM = "\ufeff"
_HEAD_CHARACTERS, _BLOCK_CHARACTERS = 200_000, 100_000
_NUL_SHARE = 0.02  # In UTF-16, each space has a NUL byte, whatever the script.
_UNDECODED = re.compile("[\udc80-\udcff]")
# RuntimeError is zipfile's for a password, or for a compression that it lacks.
DAMAGED = (gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)

FileT = TypeVar("FileT", bound="InputFile")


@dataclass(frozen=True, eq=False)
class InputFile:
    """A file to read. As a string it is the file's name in messages.

    Where a method is `lenient`, bytes that do not decode are no error. They stay in the
    text, for `decoding_fault` to find.
    """

    path: Path | zipfile.Path
    _: KW_ONLY
    encoding: str = "utf-8"
    content: bytes | None = None  # of a file that is only in memory
    shown: str | None = None  # in messages, if not the path
    relative: PurePosixPath = PurePosixPath()  # within the input
    # The suffixes in its folder, if that folder is being read.
    beside: frozenset[str] = frozenset()
    fault: str | None = None  # the message of the error, if it cannot be opened

    def __str__(self) -> str:
        return self.shown or str(self.path)

    @property
    def name(self) -> str:
        """The file's name, without .gz."""
        name = self.path.name
        return name[:-3] if name.lower().endswith(".gz") else name

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def sibling(self: FileT, stem: str, suffix: str) -> FileT | None:
        folder: Any = self.path.parent
        for ending in (suffix, suffix.upper(), f"{suffix}.gz"):
            path = folder / (stem + ending)
            if self.content is None and path.exists():
                return replace(self, path=path)
        return None

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with ExitStack() as stack:
                stream: Any = (
                    stack.enter_context(self.path.open("rb"))
                    if self.content is None
                    else io.BufferedReader(io.BytesIO(self.content))
                )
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
        self, newline: str | None = None, *, lenient: bool = False
    ) -> Iterator[IO[str]]:
        encoding, errors = self.encoding, "surrogateescape" if lenient else "strict"
        with self.open() as stream:
            try:
                text = io.TextIOWrapper(stream, encoding, errors, newline)
            except LookupError:
                raise InputError(f"--encoding {encoding}: no such encoding.") from None
            if fault := _misread(self):
                raise InputError(f"{self}: {fault}")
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
        """Gives the whole text, with its line ends and any byte order mark as they are."""
        with self.open_text(newline="") as stream:
            text = stream.read(limits.RECORD_CHARACTERS + 1)
        if len(text) > limits.RECORD_CHARACTERS:
            raise InputError(f"{self}: {limits.TOO_LONG}")
        return text

    def lines(
        self, *, lenient: bool = False, keep_ends: bool = False
    ) -> Iterator[tuple[int, str]]:
        """Gives each line's number and text, without a byte order mark."""
        with self.open_text("" if keep_ends else None, lenient=lenient) as stream:
            lines = iter(lambda: stream.readline(limits.RECORD_CHARACTERS + 1), "")
            for number, line in enumerate(lines, 1):
                if len(line) > limits.RECORD_CHARACTERS:
                    raise InputError(f"{self}, line {number}: {limits.TOO_LONG}")
                yield (
                    number,
                    (line if keep_ends else line.removesuffix("\n")).removeprefix(BOM),
                )

    def blocks(self) -> Iterator[str]:
        """Gives the text in pieces of bounded size, however long its lines are. No word is cut."""
        with self.open_text() as stream:
            rest = stream.read(1).removeprefix(BOM)
            while block := stream.read(_BLOCK_CHARACTERS):
                block = rest + block
                # Text without spaces, such as Chinese, is cut wherever the block ends.
                cut = max(block.rfind(" "), block.rfind("\n")) + 1 or len(block)
                yield block[:cut]
                rest = block[cut:]
            yield rest

    def head(self, *, lenient: bool = False) -> list[str]:
        """Gives the first lines that are not blank, to recognise a format by."""
        return _head(self, lenient)

    def decoding_fault(self, content: str) -> str | None:
        if content.isascii() or not _UNDECODED.search(content):
            return None
        return f"not valid {self.encoding}. Name the encoding with --encoding."


@lru_cache(maxsize=2)
def _misread(file: InputFile) -> str | None:
    """Why the file's encoding would give garbled text without an error, if it would."""
    start, encoding = file.first_bytes(), codecs.lookup(file.encoding).name
    is_wide = encoding.startswith(("utf-16", "utf-32"))
    if not is_wide and start.count(0) > max(1, _NUL_SHARE * len(start)):
        return (
            f"is full of NUL bytes, so it is not {file.encoding} text. If it is UTF-16, pass "
            "--encoding utf-16-le or utf-16-be, or utf-16 if it has a byte order mark."
        )
    if not encoding.startswith("utf-8") and 0 not in start and _is_utf_8(file, is_wide):
        return (
            f"is UTF-8, which --encoding {file.encoding} would garble. Give the files of "
            "each encoding a run of their own."
        )
    return None


def _is_utf_8(file: InputFile, counts_ascii: bool) -> bool:
    is_so = False
    with file.open() as stream:
        try:
            for block in codecs.iterdecode(iter(partial(stream.read, 2**16), b""), "utf-8"):
                is_so |= counts_ascii or not block.isascii()
        except UnicodeDecodeError:
            return False
    return is_so


@lru_cache(maxsize=2)
def _head(file: InputFile, lenient: bool) -> list[str]:
    text = ""
    with file.open_text(lenient=lenient) as stream:
        while len(text) < _HEAD_CHARACTERS and (more := stream.read(_HEAD_CHARACTERS)):
            text += more if more.strip(f"{BOM} \t\n") else ""
    return [line for line in text.removeprefix(BOM).split("\n") if line.strip()]
