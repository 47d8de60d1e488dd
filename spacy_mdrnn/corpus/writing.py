"""Writing gold Docs: one file, a folder of shards, or train, dev and test."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import accumulate
from pathlib import Path
from unicodedata import normalize

from spacy.tokens import Doc, DocBin

from ..errors import InputError
from ..files.writing import folder_written_whole, written_whole

SPLITS = ("train", "dev", "test")
GROUP = "mdrnn_group"  # `Document.group`, in `doc.user_data`. It is not saved.
SHARD_WORDS = 250_000
_SHARD = r"shard-\d+\.spacy"


def text_hash(text: str) -> bytes:
    """The same for texts that differ only in letter case, spacing or Unicode form."""
    solid = "".join(normalize("NFKC", text).casefold().split())
    return hashlib.sha256(solid.encode()).digest()


def split_by_hash(shares: str) -> Callable[[Doc], str]:
    """From shares such as "80,10,10". A text's split depends on nothing else, but that the
    records of one document follow its first.

    Test takes the lowest hashes, so that it keeps its documents when dev's share changes.
    """
    try:
        train, dev, test = weights = [float(share) for share in re.split("[,/:]", shares)]
    except ValueError:
        weights = []
    if not weights or not all(0 <= w <= 100 for w in weights) or not sum(weights):
        raise InputError(
            f"--split {shares}: expected the shares of train, dev and test: 80,10,10."
        )
    to_test, to_dev = (edge / sum(weights) for edge in accumulate([test, dev]))

    by_group: dict[str, str] = {}

    def choose(doc: Doc) -> str:
        fraction = int.from_bytes(text_hash(doc.text)[:6], "big") / 2**48
        split = "test" if fraction < to_test else "dev" if fraction < to_dev else "train"
        group = doc.user_data.get(GROUP)
        return split if group is None else by_group.setdefault(group, split)

    return choose


def write_file(docs: Iterable[Doc], path: Path) -> None:
    with written_whole(path) as partial:
        partial.write_bytes(_docbin(docs).to_bytes())


def write_shards(docs: Iterable[Doc], folder: Path, words: int) -> None:
    _check_replaceable(folder, _SHARD)
    with folder_written_whole(folder) as partial:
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
    with folder_written_whole(folder) as partial:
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


def _docbin(docs: Iterable[Doc] = ()) -> DocBin:
    return DocBin(attrs=["ENT_IOB", "ENT_TYPE", "SENT_START"], docs=docs)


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
        self._docbin, self._held, self._written = _docbin(), 0, 0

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
        self._docbin, self._held = _docbin(), 0
