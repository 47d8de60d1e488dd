"""The one splitter: for train, dev and test, for a held-out part, and for folds.

The Docs of one document share a `group` in their gold, and stay on one side. A Doc that is a
document of its own has its text's hash there, so duplicates stay together too. Hashes also
decide the order, so that a grown corpus keeps most of its dev and test sets.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from spacy.tokens import Doc

from ..annotations.gold import GOLD_KEY, gold_attrs
from ..errors import InputError
from .pieces import cut_gold

SPLITS = ("train", "dev", "test")
# With fewer documents, a share of them is too coarse, so they are cut into passages first.
_ENOUGH_DOCUMENTS, _PASSAGES = 20, 200
_MOST_DEV_WORDS = 20_000  # More would only slow the run.


def text_hash(text: str) -> bytes:
    """Gives a hash that is the same for texts that differ only in letter case, spacing or
    Unicode form.
    """
    solid = "".join(normalize("NFKC", text).casefold().split())
    return hashlib.sha256(solid.encode(errors="replace")).digest()


def own_group(text: str) -> str:
    """Gives the group of a text that is a whole document."""
    return text_hash(text).hex()[:16]


def group_of(doc: Doc) -> str:
    return gold_attrs(doc).get("group") or own_group(doc.text)


class GroupsById:
    """Gives the records of one file their groups. Many exports count from 0 in each file."""

    def __init__(self) -> None:
        self._groups: dict[str, str] = {}

    def __call__(self, id: str | None, text: str) -> str:
        group = own_group(text)
        return group if id is None else self._groups.setdefault(id, group)


class Entry(NamedTuple):
    """All that the splitter needs to know of a Doc or a record."""

    text_hash: bytes
    group: str
    words: int
    has_mentions: bool

    @classmethod
    def of(cls, doc: Doc) -> "Entry":
        has_mentions = bool(doc.spans.get(GOLD_KEY))
        return cls(text_hash(doc.text), group_of(doc), len(doc), has_mentions)


def whole_documents(entries: Sequence[Entry], seed: int | None = None) -> list[list[int]]:
    """Gives the indices of the entries that stay together, in the order of their lowest hashes."""
    texts: dict[str, set[bytes]] = defaultdict(set)
    for entry in entries:
        texts[entry.group].add(entry.text_hash)
    # A document is known by its texts, whatever its name.
    contents = {group: frozenset(hashes) for group, hashes in texts.items()}
    longest = {
        text: content for content in sorted(contents.values(), key=len) for text in content
    }
    members: dict[frozenset[bytes], list[int]] = defaultdict(list)
    for index, entry in enumerate(entries):
        content = contents[entry.group]
        members[content if len(content) > 1 else longest[entry.text_hash]].append(index)

    def rank(content: frozenset[bytes]) -> bytes:
        lowest = min(content)
        return lowest if seed is None else hashlib.sha256(b"%d" % seed + lowest).digest()

    return [members[content] for content in sorted(members, key=rank)]


def hold_out(
    entries: Sequence[Entry], share: float, *, seed: int | None = None
) -> set[int]:
    """The indices of a dev set. It is empty unless both sides can have a mention."""
    documents = whole_documents(entries, seed)
    labelled = [d for d in documents if any(entries[index].has_mentions for index in d)]
    if len(labelled) < 2:
        return set()
    wanted = min(share * sum(entry.words for entry in entries), _MOST_DEV_WORDS)
    held: set[int] = set()
    for document in [labelled[0], *documents]:
        if wanted > 0 and document is not labelled[-1] and document[0] not in held:
            held.update(document)
            wanted -= sum(entries[index].words for index in document)
    return held


def deal_folds(documents: list[list[int]], count: int) -> list[list[int]]:
    """Gives the indices in each fold, from `whole_documents`."""
    return [[i for document in documents[k::count] for i in document] for k in range(count)]


def into_passages(docs: list[Doc]) -> list[list[Doc]]:
    """Gives each Doc's parts that may go to different splits. Mostly that is the Doc.

    A corpus of a few long texts is cut, and so is one that is a single document.
    """
    sizes = Counter(map(group_of, docs))
    if len(docs) >= _ENOUGH_DOCUMENTS and len(sizes) > 1:
        return [[doc] for doc in docs]
    sentences = 1 + sum(len(cut_gold(doc, 1)) for doc in docs) // _PASSAGES

    def parts(doc: Doc) -> list[Doc]:
        group = group_of(doc)
        if len(sizes) > 1 and (sizes[group] > 1 or group != own_group(doc.text)):
            return [doc]
        passages = cut_gold(doc, sentences)
        for passage in passages:
            gold_attrs(passage)["group"] = own_group(passage.text)
        return passages

    return list(map(parts, docs))


def split_by_shares(shares: str) -> Callable[[Doc], str]:
    """Gives a splitter of a stream by shares such as "80,10,10".

    A document follows its first Doc's hash.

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
        return by_group.setdefault(group_of(doc), split)

    return choose


def splits_among(paths: list[Path]) -> list[Path]:
    """A folder that holds train and dev or test, by those names, stands for them."""
    found = []
    for path in paths:
        inside = sorted(path.glob("[!.]*"))
        parts = [p for split in SPLITS for p in inside if p.name.partition(".")[0] == split]
        found += parts if len(parts) > 1 else [path]
    return found
