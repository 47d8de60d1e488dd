"""Fetching the open corpora, each pinned by commit and verified by checksum."""

import hashlib
import shutil
import tempfile
import zipfile
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.request import urlopen

from tqdm import tqdm

from scripts.corpora import CORPORA
from spacy_mdrnn.errors import InputError

GITHUB = "https://github.com"


class _Archive(NamedTuple):
    repository: str
    commit: str
    # Patterns for paths in the repository, each with the folder that its files go to.
    wanted: dict[str, str]


class _Download(NamedTuple):
    archives: list[_Archive]
    sha256: str  # as `folder_checksum` computes it


DOWNLOADS = {
    "litbank": _Download(
        [
            _Archive(
                "dbamman/litbank",
                "3e50db0f",
                {
                    "entities/tsv/*.tsv": "entities/tsv",
                    "coref/brat/*_brat.ann": "coref/brat",
                    "coref/brat/*_brat.txt": "coref/brat",
                },
            ),
            _Archive(
                "dbamman/NAACL2019-literary-entities",
                "403ddf6",
                {"*train.ids": "", "*dev.ids": "", "*test.ids": ""},
            ),
        ],
        "b08be1f3c531cd650baad35b18d98278caa2b293aa1bd0ff3ec3c1daa21d2327",
    ),
    "gum": _Download(
        [
            _Archive(
                "amir-zeldes/gum",
                "72ce5ac1",
                # Every genre but Reddit, whose texts the repository leaves out.
                {"dep/GUM_[!r]*.conllu": "dep", "splits.md": "", "LICENSE.txt": ""},
            )
        ],
        "a1cf1b6939cea414ebff4ce221a62f94f35250979902bd9e1e15bee846ba72cf",
    ),
    "dutch": _Download(
        [_Archive("YaxinCui/conll", "0e6f9035", {"*ned.train": "", "*ned.test[ab]": ""})],
        "c042cadb4f76b058a913fed2c3101c1e2c1d291768157e2acf9623b2f569a52e",
    ),
}


def download(corpus: str, data: Path, host: str = GITHUB) -> None:
    """Put a corpus where `find_splits` looks for it: whole and verified, or not at all."""
    archives, expected = DOWNLOADS[corpus]
    with tempfile.TemporaryDirectory(dir=data, prefix=".download-") as scratch:
        folder = Path(scratch, "corpus")
        for archive in archives:
            url = f"{host}/{archive.repository}/archive/{archive.commit}.zip"
            try:
                _fetch(url, Path(scratch, "archive.zip"))
                _extract(Path(scratch, "archive.zip"), archive.wanted, folder)
            except (OSError, zipfile.BadZipFile) as error:
                raise InputError(f"{url}: the download failed ({error}).") from None
        if (found := folder_checksum(folder)) != expected:
            raise InputError(
                f"The {corpus} files from {host} are not the pinned ones: their checksum "
                f"is {found}, not {expected}. Nothing was kept."
            )
        folder.rename(data / CORPORA[corpus].folder)


def _fetch(url: str, path: Path) -> None:
    with (
        urlopen(url, timeout=60) as response,
        tqdm.wrapattr(response, "read", desc=url, disable=None, leave=False) as stream,
        path.open("wb") as file,
    ):
        shutil.copyfileobj(stream, file)


def _extract(path: Path, wanted: dict[str, str], folder: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            name = member.partition("/")[2]  # without the archive's top folder
            for pattern, subfolder in wanted.items():
                if fnmatchcase(name, pattern):
                    target = folder / subfolder / PurePosixPath(name).name
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(archive.read(member))


def folder_checksum(folder: Path) -> str:
    """Gives a checksum of the files' names and contents. A host may pack them in any way."""
    lines = sorted(
        f"{file.relative_to(folder).as_posix()} {hashlib.sha256(file.read_bytes()).hexdigest()}"
        for file in folder.rglob("*")
        if file.is_file()
    )
    return hashlib.sha256("\n".join(lines).encode()).hexdigest()
