"""The cross-domain protocol: which documents each model trains on, and which it meets."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from spacy.tokens import Doc

from ..corpus.writing import text_hash
from ..errors import InputError
from ..spans.gold import GOLD_KEY, gold_attrs

_DEV_SHARE = 10  # one in so many of a model's own documents picks its model-best


class Cell(NamedTuple):
    """One training run."""

    source: str
    fold: int | None  # None trains on the whole source, and meets the other domains
    train: list[Doc]
    dev: list[Doc]
    tests: dict[str, list[Doc]]  # by domain


def by_domain(
    docs: list[Doc], pools: list[str], seed: int, source: str
) -> dict[str, list[Doc]]:
    """In a seeded order. A pool is NAME=PATTERN,PATTERN, and other domains keep their name."""
    rules = [pool.partition("=") for pool in pools]
    if not all(name and patterns for name, _, patterns in rules):
        raise InputError("--pool takes NAME=DOMAIN,DOMAIN, such as spoken=vlog,podcast.")
    domains = defaultdict(list)
    for number, doc in enumerate(docs, 1):
        if GOLD_KEY not in doc.spans:
            continue
        if not (domain := gold_attrs(doc).get("domain")):
            raise InputError(f'{source}: document {number} has no "domain".')
        names = (
            n for n, _, ps in rules if any(fnmatchcase(domain, p) for p in ps.split(","))
        )
        domains[next(names, domain)].append(doc)
    if len(domains) < 2:
        raise InputError(
            f"{source}: needs two domains, and has: {', '.join(domains) or 'none'}."
        )
    for members in domains.values():
        members.sort(
            key=lambda doc: hashlib.sha256(b"%d" % seed + text_hash(doc.text)).digest()
        )
    return dict(sorted(domains.items()))


def cells(domains: dict[str, list[Doc]], sources: list[str], folds: int) -> Iterator[Cell]:
    for source in sources:
        if source not in domains:
            raise InputError(f"--source {source}: choose from {', '.join(domains)}.")
        groups = _with_duplicates(domains[source])
        if len(groups) < (needed := max(4, folds)):
            raise InputError(
                f"The domain {source} has {len(groups)} different documents, and needs "
                f"{needed}. Join it to another with --pool, or leave it out with --source."
            )
        others = {name: docs for name, docs in domains.items() if name != source}
        yield _cell(source, None, groups, others)
        for fold in range(folds):
            rest = [group for index, group in enumerate(groups) if index % folds != fold]
            yield _cell(source, fold, rest, {source: _flat(groups[fold::folds])})


def _with_duplicates(docs: list[Doc]) -> list[list[Doc]]:
    groups = defaultdict(list)
    for doc in docs:
        groups[text_hash(doc.text)].append(doc)
    return list(groups.values())


def _cell(
    source: str, fold: int | None, groups: list[list[Doc]], tests: dict[str, list[Doc]]
) -> Cell:
    held = len(groups) // _DEV_SHARE or 1
    return Cell(source, fold, _flat(groups[held:]), _flat(groups[:held]), tests)


def _flat(groups: list[list[Doc]]) -> list[Doc]:
    return [doc for group in groups for doc in group]
