"""Writing gold Docs: a folder of shards, or train, dev and test."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from spacy.tokens import Doc, DocBin

from ..errors import InputError
from ..files.guard import guarded
from ..files.paths import path_of
from ..files.writing import atomic_folder
from .docbin import write_docbin
from .loader import GoldLoader
from .splitting import SPLITS, split_by_shares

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


def write_corpus(
    loader: GoldLoader, output: Path, split: str | None = None, words: int | None = None
) -> list[str]:
    """Write the loader's Docs as a file, as shards or as splits. Gives lines that say so."""
    _check_output(given := path_of(loader.data), output, bool(split or words))
    is_file, loader.outputs = output.suffix == ".spacy", [output]
    verb = "Replaced" if output.is_file() or any(output.glob("*")) else "Wrote"
    sizes = []
    with guarded(
        inputs=[given],
        files=[output if is_file else None],
        folders=[None if is_file else output],
    ):
        if split:
            choose = split_by_shares(split)
            counts = write_splits(loader.docs(), output, choose, words or 0)
            sizes = [
                "Documents: " + ", ".join(f"{name} {n:,}" for name, n in counts.items())
            ]
            sizes += [f"  Warning: {name} is empty" for name, n in counts.items() if not n]
        elif is_file:
            write_docbin(output, loader.docs())
        else:
            write_shards(loader.docs(), output, words or SHARD_WORDS)
    return [*sizes, f"{verb} {output}"]


def _check_output(input: Path | None, output: Path, has_parts: bool) -> None:
    if output.suffix == ".spacy" and has_parts:
        raise InputError(f"{output}: --split and --shard-words write a folder. Name one.")
    if output.suffix[1:].isalpha() and output.suffix != ".spacy" and not output.is_dir():
        raise InputError(
            f"{output}: the output's name must end in .spacy, or be a folder's."
        )
    if input and input.resolve().is_relative_to(output.resolve()):
        raise InputError(f"{output}: is the input, or holds it. Name another output.")
