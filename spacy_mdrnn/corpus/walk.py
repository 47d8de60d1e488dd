"""Finding the files of an input: a file, a folder or a zip."""

import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from . import limits
from .document import InputError
from .files import is_hidden, list_files
from .options import ReadOptions
from .source import DAMAGED, GZIP, Source
from .tally import Tally

PASSED_OVER = "files passed over: hidden, empty, excluded, or no annotations"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")


def find_sources(
    path: Path, options: ReadOptions, tally: Tally, exclude: Iterable[Path] = ()
) -> list[Source]:
    files, hidden = list_files(path, exclude=exclude)
    tally.note(PASSED_OVER, count=hidden)
    root = path if path.is_dir() else path.parent
    found = [
        Source(file, options, tally, PurePosixPath(file.relative_to(root).as_posix()))
        for file in files
    ]
    if path.is_dir():
        found = _chosen(found)
    return [source for file in found for source in _unpacked(file)]


def _chosen(sources: list[Source]) -> list[Source]:
    """The files of a folder or a zip, but for the excluded and the hidden."""
    kept = []
    suffixes = defaultdict(set)
    for source in sources:
        names = (str(source.relative), *source.relative.parts)
        excluded = any(fnmatchcase(n, p) for p in source.options.exclude for n in names)
        if excluded or is_hidden(source.relative):
            source.tally.note(PASSED_OVER, str(source))
        else:
            kept.append(source)
            suffixes[source.relative.parent].add(source.suffix)
    return [replace(s, beside=frozenset(suffixes[s.relative.parent])) for s in kept]


def _unpacked(source: Source) -> Iterator[Source]:
    assert isinstance(source.path, Path)
    if not source.path.is_file():
        raise InputError(f"{source}: is no regular file. Save its content as one first.")
    start = _packed_start(source)
    if start.startswith(_ZIP):
        yield from _members(source, source.path)
        return
    if start.startswith(GZIP):
        _check_expansion(source, limits.expansion_limit(source.path.stat().st_size))
    content = source.first_bytes()
    if content[257:262] == b"ustar" or content.startswith((GZIP, *_ZIP)):
        raise InputError(f"{source}: is an archive of a kind that is not read. Unpack it.")
    yield source


def _packed_start(source: Source) -> bytes:
    try:
        with source.path.open("rb") as stream:
            return stream.read(4)
    except DAMAGED as error:
        raise InputError(f"{source}: cannot be unpacked ({error}).") from None


def _check_expansion(source: Source, limit: int) -> None:
    with source.open() as stream:
        stream.seek(limit)
        if stream.read(1):
            raise InputError(f"{source}: {limits.TOO_EXPANDED}")


def _members(source: Source, path: Path) -> Iterator[Source]:
    try:
        archive = zipfile.ZipFile(path)
    except DAMAGED as error:
        raise InputError(f"{source}: cannot be unpacked ({error}).") from None
    infos = [info for info in archive.infolist() if not info.is_dir()]
    # zipfile gives no more of a member than its stated size.
    if sum(info.file_size for info in infos) > limits.expansion_limit(path.stat().st_size):
        raise InputError(f"{source}: {limits.TOO_EXPANDED}")
    names = Counter(info.filename for info in infos)
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise InputError(f"{source}: is an office document. Save it as CSV or plain text.")
    for name, count in names.items():
        if count > 1:
            raise InputError(f"{source}: holds {count} files named {name!r}.")
        if name.startswith("/") or ".." in name.replace("\\", "/").split("/"):
            raise InputError(f"{source}: the name {name!r} points outside the archive.")
    members = [
        replace(source, path=zipfile.Path(archive, name), relative=source.relative / name)
        for name in sorted(names)
    ]
    for member in _chosen(members):
        if _packed_start(member).startswith((GZIP, *_ZIP)):
            raise InputError(
                f"{member}: is an archive in an archive. Unpack the outer one."
            )
        yield member
