"""Writing gold Docs: a folder of shards, or train, dev and test."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from spacy.tokens import Doc, DocBin

from ..errors import InputError
from ..files.writing import atomic_folder
from .splitting import SPLITS

SHARD_WORDS = 250_000
_SHARD = r"shard-\d+\.spacy"


def write_shards(docs: Iterable[Doc], folder: Path, words: int) -> None:
    _check_replaceable(folder, _SHARD)
    with atomic_folder(folder) as partial:
        shards = _Shards(partial, words)
        for doc in docs:
            shards.add(doc)
        shards.close()


def write_splits(
    docs: Iterable[Doc], folder: Path, choose: Callable[[Doc], str], words: int = 0
) -> Counter[str]:
    """Each split is a file, or with `words` a folder of shards. Counts the documents."""
    _check_replaceable(folder, rf"({'|'.join(SPLITS)})(\.spacy|/{_SHARD})")
    counts = Counter(dict.fromkeys(SPLITS, 0))
    with atomic_folder(folder) as partial:
        parts = {name: _Shards(partial / name, words) for name in SPLITS}
        for doc in docs:
            counts[name := choose(doc)] += 1
            parts[name].add(doc)
        if counts.total() == 1:
            raise InputError(
                "--split deals out whole documents, and the input is one. --sentences N cuts "
                "a file of sentences into documents."
            )
        for part in parts.values():
            part.close()
    return counts


def _check_replaceable(folder: Path, pattern: str) -> None:
    """A folder is replaced only if all that it holds is what this writer would write."""
    if folder.is_file():
        raise InputError(f"{folder}: is a file. A single file's name must end in .spacy.")
    for file in folder.rglob("*"):
        if not file.is_dir() and not re.fullmatch(
            pattern, file.relative_to(folder).as_posix()
        ):
            raise InputError(f"{folder}: holds {file.name}. Name a new or an empty folder.")


class _Shards:
    """Numbered files in the folder `path`, or with no `words` the one file `path.spacy`."""

    def __init__(self, path: Path, words: int) -> None:
        self._path, self._words = path, words
        self._docbin, self._held, self._written = DocBin(), 0, 0

    def add(self, doc: Doc) -> None:
        if 0 < self._words <= self._held:
            self.close()
        self._docbin.add(doc)
        self._held += len(doc) or 1

    def close(self) -> None:
        self._written += 1
        file = self._path.with_suffix(".spacy")
        if self._words:
            self._path.mkdir(exist_ok=True)
            file = self._path / f"shard-{self._written:06}.spacy"
        self._docbin.to_disk(file)
        self._docbin, self._held = DocBin(), 0
