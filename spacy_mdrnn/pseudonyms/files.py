"""The files of `pseudonymize` and `restore`: each one's text, and its place in the output."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ..errors import InputError
from ..files.documents import (
    check_may_be_text,
    decoded_texts,
    document_bytes,
    is_mail,
    needs_decoding,
    reason_of,
)
from ..files.finding import find_files
from ..files.input_file import InputFile
from ..files.mail import has_encoded_parts

_MOST_REMEMBERED = (
    200_000_000  # characters of decoded documents, which are slow to decode again
)


class FileText(NamedTuple):
    name: str  # its path inside the output, before the names in it are hidden
    text: str
    encoding: str
    fault: str | None = None  # why it cannot be read


class Files:
    """The files of an input, which are read again whenever they are needed."""

    def __init__(
        self, path: Path, encoding: str, exclude: list[str], outputs: Iterable[Path]
    ) -> None:
        passed_over: list[str] = []
        self.found = find_files(
            path,
            encoding,
            patterns=exclude,
            outputs=outputs,
            pass_over=passed_over.append,
            as_documents=True,
        )
        self.passed_over = len(passed_over)
        self._decoded: dict[int, FileText] = {}
        self._room = _MOST_REMEMBERED

    def __len__(self) -> int:
        return len(self.found)

    def read(self, number: int) -> FileText:
        if number in self._decoded:
            return self._decoded[number]
        file = self.found[number]
        name = str(PurePosixPath(file.relative).with_name(file.name))
        try:
            check_may_be_text(file)
            if not needs_decoding(file) or _is_plain_mail(file):
                if "\0" in (text := file.text()):
                    raise InputError(f"{file}: has NUL bytes, so it is no text.")
                return FileText(name, text, file.encoding)
            texts = list(decoded_texts(file))
            for fault in (text for text in texts if isinstance(text, InputError)):
                raise fault
        except InputError as error:
            return FileText(name, "", file.encoding, reason_of(error, file))
        decoded = FileText(f"{name}.txt", "\n\n".join(map(str, texts)) + "\n", "utf-8")
        if (room := self._room - len(decoded.text)) > 0:
            self._decoded[number], self._room = decoded, room
        return decoded


def _is_plain_mail(file: InputFile) -> bool:
    """Whether all of a mail can be read in its file, so that it can stay a mail."""
    if not is_mail(file) or has_encoded_parts(content := document_bytes(file)):
        return False
    try:
        content.decode(file.encoding)
    except UnicodeError:
        return False
    return True


def unused_name(name: str, taken: set[str]) -> str:
    """Gives a name that no other file of the output has, also on a disk that ignores case."""
    path, number = PurePosixPath(name), 1
    while name.casefold() in taken:
        name = str(path.with_stem(f"{path.stem} ({(number := number + 1)})"))
    taken.add(name.casefold())
    return name


def not_copied(faults: list[tuple[str, str]]) -> list[str]:
    """Gives the lines of a summary, for the name of each file that was not read and the reason."""
    if not faults:
        return []
    heading = f"Left out {len(faults):,} files that could not be read as text:"
    return [heading, *(f"  {name}: {reason}" for name, reason in faults)]
