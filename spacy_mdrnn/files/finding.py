"""Finding the files of an input: a file, a folder or a zip."""

import shutil
import sys
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path, PurePosixPath

from ..errors import InputError
from . import limits
from .guard import is_our_output
from .input_file import DAMAGED, GZIP, InputFile
from .office import CONVERTERS
from .writing import STANDARD_STREAM

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")

_Choose = Callable[[list[InputFile]], list[InputFile]]


def list_files(path: Path) -> list[Path]:
    """Gives the file itself, or the files below a folder that are not hidden."""
    files = [file for file in _below(path) if not _is_hidden(_relative(file, path))]
    return _unless_empty(path, files) if path.is_dir() else [path]


def find_files(
    path: Path,
    encoding: str = "utf-8",
    *,
    patterns: Sequence[str] = (),
    outputs: Iterable[Path] = (),
    pass_over: Callable[[str], None] = lambda name: None,
    as_documents: bool = False,
) -> list[InputFile]:
    """Gives the input's files, with the members of each zip in its place.

    patterns, outputs: The files to pass over in a folder, beside the hidden ones and
        what our commands have written there.
    pass_over: Is told the name of each.
    as_documents: Office documents stay whole, and in a folder, a file that cannot be opened is
        no error: it comes with its `fault`.
    """
    choose = partial(_chosen, patterns=patterns, pass_over=pass_over)
    files, found = _below(path), []
    written = (
        [out.resolve() for out in (*outputs, *_earlier_outputs(files))]
        if path.is_dir()
        else []
    )
    for file in files:
        if any(file.resolve().is_relative_to(output) for output in written):
            pass_over(str(file))
        else:
            found.append(InputFile(file, encoding=encoding, relative=_relative(file, path)))
    if path.is_dir():
        _unless_empty(path, [file for file in found if not _is_hidden(file.relative)])
        found = choose(found)
    whole = CONVERTERS.keys() if as_documents else ()
    members: list[InputFile] = []
    for each in found:
        try:
            members += list(_unpacked(each, choose, whole))
        except (InputError, OSError) as error:
            if not (as_documents and path.is_dir()):
                raise
            reason = f"{each}: {error.strerror}." if isinstance(error, OSError) else error
            members.append(replace(each, fault=str(reason)))
    return members


@contextmanager
def rereadable(path: Path) -> Iterator[Path]:
    """Gives the path itself, or a temporary copy of standard input or of another pipe."""
    if path != STANDARD_STREAM and (path.is_file() or path.is_dir() or not path.exists()):
        yield path
        return
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, path.name)
        opened = (
            nullcontext(sys.stdin.buffer) if path == STANDARD_STREAM else path.open("rb")
        )
        with opened as stream, copy.open("wb") as target:
            shutil.copyfileobj(stream, target)
        yield copy


def _earlier_outputs(files: list[Path]) -> list[Path]:
    """There are none if the folder holds nothing else by now."""
    stamps = (file for file in files if file.suffix == ".written")
    ours = list(
        filter(is_our_output, (stamp.with_name(stamp.stem[1:]) for stamp in stamps))
    )
    visible = (file for file in files if not file.name.startswith("."))
    return ours if any(not any(map(file.is_relative_to, ours)) for file in visible) else []


def _below(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    return sorted(_walk(path, frozenset())) if path.is_dir() else [path]


def _walk(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    """A linked folder is read too, unless it leads back to one of those `above`."""
    above |= {folder.resolve()}
    for path in folder.iterdir():
        if path.is_dir():
            if not any(known.is_relative_to(path.resolve()) for known in above):
                yield from _walk(path, above)
        elif path.is_file() or (path.is_symlink() and not path.exists()):
            yield path


def _relative(file: Path, input: Path) -> PurePosixPath:
    return PurePosixPath(file.name if file == input else file.relative_to(input).as_posix())


def _is_hidden(path: PurePosixPath) -> bool:
    return any(part.startswith((".", "__MACOSX")) for part in path.parts)


def _unless_empty(folder: Path, files: list) -> list:
    if not files:
        raise InputError(f"{folder}: the folder holds no file to read.")
    return files


def _chosen(
    files: list[InputFile], patterns: Sequence[str], pass_over: Callable[[str], None]
) -> list[InputFile]:
    """Gives the files of a folder or a zip, but for the excluded and the hidden."""
    kept = []
    suffixes = defaultdict(set)
    for file in files:
        names = (str(file.relative), *file.relative.parts)
        if any(fnmatchcase(n, p) for p in patterns for n in names) or _is_hidden(
            file.relative
        ):
            pass_over(str(file))
        else:
            kept.append(file)
            suffixes[file.relative.parent].add(file.suffix)
    return [
        replace(file, beside=frozenset(suffixes[file.relative.parent])) for file in kept
    ]


def _unpacked(
    file: InputFile, choose: _Choose, whole: Collection[str]
) -> Iterator[InputFile]:
    """Gives the file, or its members if it is a zip. Files with a suffix in `whole` are none."""
    assert isinstance(file.path, Path)
    if file.path.is_symlink() and not file.path.exists():
        raise InputError(
            f"{file}: is a link to {file.path.readlink()}, which does not exist."
        )
    if not file.path.is_file():
        raise InputError(f"{file}: is no regular file. Save its content as one first.")
    start = _packed_start(file)
    if start.startswith(_ZIP) and file.suffix not in whole:
        yield from _members(file, file.path, choose, whole)
        return
    if start.startswith(GZIP):
        _check_expansion(file, limits.expansion_limit(file.path.stat().st_size))
    content = file.first_bytes()
    is_archive = content[257:262] == b"ustar" or content.startswith((GZIP, *_ZIP))
    if is_archive and file.suffix not in whole:
        raise InputError(f"{file}: is an archive of a kind that is not read. Unpack it.")
    yield file


def _packed_start(file: InputFile) -> bytes:
    try:
        with file.path.open("rb") as stream:
            return stream.read(4)
    except DAMAGED as error:
        raise InputError(f"{file}: cannot be unpacked ({error}).") from None


def _check_expansion(file: InputFile, limit: int) -> None:
    with file.open() as stream:
        stream.seek(limit)
        if stream.read(1):
            raise InputError(f"{file}: {limits.TOO_EXPANDED}")


def _members(
    file: InputFile, path: Path, choose: _Choose, whole: Collection[str]
) -> Iterator[InputFile]:
    try:
        archive = zipfile.ZipFile(path)
    except DAMAGED as error:
        raise InputError(f"{file}: cannot be unpacked ({error}).") from None
    infos = [info for info in archive.infolist() if not info.is_dir()]
    # zipfile gives no more of a member than its stated size.
    if sum(info.file_size for info in infos) > limits.expansion_limit(path.stat().st_size):
        raise InputError(f"{file}: {limits.TOO_EXPANDED}")
    names = Counter(info.filename for info in infos)
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise InputError(f"{file}: is an office document. Save it as CSV or plain text.")
    for name, count in names.items():
        if count > 1:
            raise InputError(f"{file}: holds {count} files named {name!r}.")
        if name.startswith("/") or ".." in name.replace("\\", "/").split("/"):
            raise InputError(f"{file}: the name {name!r} points outside the archive.")
    members = [
        replace(file, path=zipfile.Path(archive, name), relative=file.relative / name)
        for name in sorted(names)
    ]
    for member in choose(members):
        fault = f"{member}: is an archive in an archive. Unpack the outer one."
        if member.suffix in whole or not _packed_start(member).startswith((GZIP, *_ZIP)):
            yield member
        elif whole:
            yield replace(member, fault=fault)
        else:
            raise InputError(fault)
