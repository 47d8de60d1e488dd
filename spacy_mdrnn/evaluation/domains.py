"""The cross-domain protocol: which documents each model trains on, and which it meets."""

from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import NamedTuple

from spacy.tokens import Doc

from ..annotations.gold import GOLD_KEY, gold_attrs
from ..corpus.splitting import Entry, deal_folds, group_of, hold_out, whole_documents
from ..errors import InputError

_DEV_SHARE = 0.1  # of a model's own documents, which pick its model-best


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
    """Gives each domain's Docs in a seeded order.

    A pool is NAME=PATTERN,PATTERN, and other domains keep their name.
    """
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
    for name, members in domains.items():
        documents = whole_documents(list(map(Entry.of, members)), seed)
        domains[name] = [members[index] for document in documents for index in document]
    return dict(sorted(domains.items()))


def cells(
    domains: dict[str, list[Doc]], sources: list[str], folds: int, seed: int
) -> Iterator[Cell]:
    for source in sources:
        if source not in domains:
            raise InputError(f"--source {source}: choose from {', '.join(domains)}.")
        docs = domains[source]
        documents = whole_documents(list(map(Entry.of, docs)), seed)
        if len(documents) < (needed := max(4, folds)):
            raise InputError(
                f"The domain {source} has {len(documents)} different documents, and needs "
                f"{needed}. Join it to another with --pool, or leave it out with --source."
            )
        # A document that has parts in two domains is not scored where it was trained on.
        seen = set(map(group_of, docs))
        others = {
            name: [doc for doc in members if group_of(doc) not in seen]
            for name, members in domains.items()
            if name != source
        }
        yield _cell(
            source, None, docs, {k: some for k, some in others.items() if some}, seed
        )
        for number, fold in enumerate(deal_folds(documents, folds)):
            tested = set(fold)
            rest = [doc for index, doc in enumerate(docs) if index not in tested]
            yield _cell(
                source, number, rest, {source: [docs[index] for index in fold]}, seed
            )


def _cell(
    source: str, fold: int | None, docs: list[Doc], tests: dict[str, list[Doc]], seed: int
) -> Cell:
    if not (held := hold_out(list(map(Entry.of, docs)), _DEV_SHARE, seed=seed)):
        raise InputError(f"The domain {source} has too few documents with a mention.")
    train = [doc for index, doc in enumerate(docs) if index not in held]
    return Cell(source, fold, train, [docs[index] for index in sorted(held)], tests)
