"""Each predicted link beside the gold: which are wrong, and what their scores are worth."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .chain_scores import Chains
from .pairs import Item, Pair
from .thresholds import THRESHOLDS, calibration_of

LINK_ERRORS = ("merged entities", "split entity", "wrong pronoun")


class Linked(NamedTuple):
    """A document whose gold has chains."""

    pair: Pair
    gold: Chains


class Link(NamedTuple):
    """A mention, and the mention that names its chain."""

    mention: Item
    named: Item
    is_right: bool


class LinkError(NamedTuple):
    name: str  # one of LINK_ERRORS
    mention: Item
    # What the mention is linked to, or in a split entity, what it should have been linked to.
    other: Item


def links_of(linked: Linked) -> Iterator[Link]:
    """Gives the link of each mention but the one that its chain is named after.

    A mention that the gold lacks cannot be judged, and is left out.
    """
    entity_of = _entities(linked)
    for members in _chains(linked.pair):
        if (named := _named(members)) in entity_of:
            for item in members:
                if item is not named and item in entity_of:
                    yield Link(item, named, entity_of[item] == entity_of[named])


def link_errors(linked: Linked) -> list[LinkError]:
    """Gives each wrong pronoun, and each merge and each split once, in reading order."""
    entity_of, errors, merges = _entities(linked), [], set()
    for mention, named, is_right in links_of(linked):
        if not is_right and mention.kind == "pronoun":
            errors.append(LinkError("wrong pronoun", mention, named))
        elif not is_right and (merge := (named, entity_of[mention])) not in merges:
            merges.add(merge)
            errors.append(LinkError("merged entities", mention, named))
    first_names: dict[int, Item] = {}
    for members in _chains(linked.pair):
        if (named := _named(members)) in entity_of:
            first = first_names.setdefault(entity_of[named], named)
            if first is not named:
                errors.append(LinkError("split entity", named, first))
    return sorted(errors, key=lambda error: error.mention.start)


def link_scores(documents: list[Linked]) -> dict[str, Any] | None:
    """Gives the calibration of the links' scores, and their precision against their coverage.

    Coverage is the share of the gold's links that are made and right. The gold has one link for
    each mention but the first of its entity.
    """
    links = [link for each in documents for link in links_of(each)]
    if not links or any(link.mention.link is None for link in links):
        return None
    scores = np.array([link.mention.link for link in links])
    hits = np.array([link.is_right for link in links])
    wanted = sum(len(chain) - 1 for each in documents for chain in each.gold)
    curve = [
        {
            "threshold": threshold,
            "p": hits[kept].mean(),
            "coverage": hits[kept].sum() / max(wanted, 1),
            "predicted": int(kept.sum()),
        }
        for threshold in THRESHOLDS
        if (kept := scores >= threshold).any()
    ]
    return {"curve": curve, "calibration": calibration_of(scores, hits)}


def _chains(pair: Pair) -> list[list[Item]]:
    chains = defaultdict(list)
    for item in sorted(pair.predicted, key=lambda item: (item.start, -item.end)):
        if item.chain is not None:
            chains[item.chain].append(item)
    return list(chains.values())


def _named(members: list[Item]) -> Item:
    """The mention that a chain is named after has the link score 1."""
    return min(members, key=lambda m: (m.link != 1, m.kind != "name", m.kind == "pronoun"))


def _entities(linked: Linked) -> dict[Item, int]:
    """Gives the gold chain of each predicted mention, also if one of its edges is wrong."""
    numbers = {
        extent: number for number, chain in enumerate(linked.gold) for extent in chain
    }
    missed = sorted(numbers.keys() - {item[:2] for item in linked.pair.predicted})
    by_start, by_end = ({e[side]: numbers[e] for e in missed} for side in (0, 1))
    found = {
        item: numbers.get(item[:2], by_end.get(item.end, by_start.get(item.start)))
        if item.kind != "pronoun"
        else numbers.get(item[:2])
        for item in linked.pair.predicted
    }
    return {item: number for item, number in found.items() if number is not None}
