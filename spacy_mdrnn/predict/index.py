"""The index of entities across documents: who and what appears, and how often.

It is made from the records that `predict` writes, in two passes over them, so that its memory
grows with its entries alone.
"""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from ..files.tables import as_text
from ..files.writing import atomic_write
from ..lang import en
from ..lang.characters import folded
from ..markup import without_markup
from ..spans.records import PERSON_LABELS, PLACE_LABELS
from .shards import CHAINS_KEY

Span = dict[str, Any]
_Key = tuple[str, str]  # a name as it is compared, and the family of its label
_PERSON, _PLACE = "person", "place"
_COUNTRIES = {name: row[0] for row in en.COUNTRY_NAMES for name in row}


class Entity(NamedTuple):
    """One entry of the index."""

    name: str
    label: str
    aliases: list[str]
    documents: int
    mentions: int  # with the descriptions and pronouns of its chains


class Appearance(NamedTuple):
    """One entity in one document."""

    name: str
    label: str
    aliases: list[str]
    names: list[Span]  # among the record's entities, or its spans if it has no others
    mentions: list[Span]  # of its chain, or else the same

    @property
    def key(self) -> _Key:
        return _key(self.name, self.label)


def _key(name: str, label: str) -> _Key:
    family = (
        _PERSON if label in PERSON_LABELS else _PLACE if label in PLACE_LABELS else label
    )
    words = folded(name).replace(".", "").replace(",", " ").split()
    while family != _PERSON and len(words) > 1 and words[-1] in en.LEGAL_FORMS:
        words.pop()
    bare = " ".join(words[1:] if words[:1] == ["the"] and words[1:] else words)
    return _COUNTRIES.get(bare, bare) if family == _PLACE else bare, family


def _appearances(record: dict[str, Any], has_ents: bool) -> list[Appearance]:
    """Gives the named things of a record, each with its chain if it has one."""
    chains = {chain["chain"]: chain for chain in record.get(CHAINS_KEY, ())}
    members, named = defaultdict(list), defaultdict(list)
    for span in record["spans"]:
        members[span.get("chain")].append(span)
    for span in record["ents" if has_ents else "spans"]:
        if span.get("kind") in (None, "name") and span["label"] not in en.AMOUNT_LABELS:
            chain = chains.get(span.get("chain"))
            text = en.without_clitic(without_markup(span["text"]))
            # A name inside a longer one, as Leeds is in "the Leeds office", stands for itself.
            is_own = (
                chain
                and folded(text).split()[-1:]
                and any(
                    folded(text).split()[-1] in folded(name)
                    for name in (chain["name"], *chain["aliases"])
                )
            )
            named[span["chain"] if is_own else (text, span["label"])].append(span)
    found = []
    for key, spans in named.items():
        label = Counter(span["label"] for span in spans).most_common(1)[0][0]
        if key in chains:
            name, aliases = chains[key]["name"], chains[key]["aliases"]
            found.append(Appearance(name, label, aliases, spans, members[key]))
        elif key[0]:
            alone = [
                s.get("chain") for s in spans if "chain" in s and s["chain"] not in chains
            ]
            mentions = [
                members[number][0] for number in dict.fromkeys(alone) if members[number]
            ]
            found.append(
                Appearance(
                    key[0],
                    label,
                    [],
                    spans,
                    mentions if len(mentions) == len(spans) else spans,
                )
            )
    return found


@dataclass
class _Tally:
    names: Counter[str] = field(default_factory=Counter)
    labels: Counter[str] = field(default_factory=Counter)
    aliases: dict[str, None] = field(default_factory=dict)
    documents: int = 0
    mentions: int = 0


class EntityIndex:
    """Chains with the same bare name are one entry, and so is an alias that fits only one."""

    def __init__(self, records: Iterable[dict[str, Any]], has_ents: bool) -> None:
        """`records` is read twice. Without `has_ents`, the names are among the spans."""
        self._has_ents = has_ents
        self._homes = _homes_of_aliases(_appearances(r, has_ents) for r in records)
        tallies: dict[_Key, _Tally] = defaultdict(_Tally)
        for record in records:
            seen = set()
            for each in _appearances(record, has_ents):
                seen.add(home := self._homes.get(each.key, each.key))
                tally = tallies[home]
                tally.names[each.name] += home == each.key
                tally.labels[each.label] += len(each.names)
                tally.aliases |= dict.fromkeys([each.name, *each.aliases])
                tally.mentions += len(each.mentions)
            for home in seen:
                tallies[home].documents += 1
        order = sorted(
            tallies, key=lambda k: (-tallies[k].documents, -tallies[k].mentions, k)
        )
        self._numbers = {key: number for number, key in enumerate(order)}
        self.entities = [_entity(tallies[key]) for key in order]

    def located(self, record: dict[str, Any]) -> Iterator[tuple[int, Appearance]]:
        """Gives each of a record's appearances, with the number of its entry."""
        for each in _appearances(record, self._has_ents):
            yield self._numbers[self._homes.get(each.key, each.key)], each

    def write(self, path: Path) -> None:
        is_tsv = path.suffix.lower() == ".tsv"
        # Without the byte order mark, Excel takes the file for one of a legacy encoding.
        encoding = "utf-8" if is_tsv else "utf-8-sig"
        with (
            atomic_write(path) as partial,
            partial.open(
                "w", encoding=encoding, errors="backslashreplace", newline=""
            ) as file,
        ):
            writer = csv.writer(file, delimiter="\t" if is_tsv else ",")
            writer.writerow(Entity._fields)
            for entity in self.entities:
                writer.writerow(
                    map(as_text, [*entity[:2], "; ".join(entity.aliases), *entity[3:]])
                )


def _entity(tally: _Tally) -> Entity:
    name = max(tally.names, key=lambda name: (tally.names[name], name.istitle()))
    others = {folded(alias): alias for alias in reversed(tally.aliases)}
    del others[folded(name)]
    label = tally.labels.most_common(1)[0][0]
    return Entity(name, label, sorted(others.values()), tally.documents, tally.mentions)


def _homes_of_aliases(documents: Iterable[list[Appearance]]) -> dict[_Key, _Key]:
    """Gives the full name of each name that the chains of only one entry have as an alias."""
    claims: dict[_Key, set[_Key]] = defaultdict(set)
    keys: set[_Key] = set()
    for found in documents:
        keys.update(each.key for each in found)
        here = {each.key for each in found}
        for each in found:
            for name in each.aliases:
                claims[_key(name, each.label)].add(each.key)
            # Beside "Imran Rahman", a "Rahman" in a chain of its own is somebody else.
            if (surname := _surname(each.key)) != each.key and surname in here:
                claims[surname].add(surname)
    fuller = {
        alias
        for alias, owners in claims.items()
        if _surname(alias) != alias and len(owners) == 1
    }
    for key in keys - fuller:
        if (surname := _surname(key)) != key and surname in claims:
            claims[surname].add(key)  # It would fit this person too.
    homes = {}
    for alias, owners in claims.items():
        if (
            len(owners) == 1
            and alias in keys
            and _may_stand_for(alias, owner := min(owners))
        ):
            homes[alias] = owner
    return {alias: homes.get(owner, owner) for alias, owner in homes.items()}


def _surname(key: _Key) -> _Key:
    return (key[0].rpartition(" ")[2], _PERSON) if key[1] == _PERSON else key


def _may_stand_for(alias: _Key, owner: _Key) -> bool:
    """In another document, "John" is not John Smith, and "the Bank" is not the Bank of Japan."""
    if len(alias[0]) >= len(owner[0]):
        return False
    if alias[1] == _PERSON:
        return _surname(alias) == _surname(owner)
    return alias[0] not in en.GENERIC_NAMES
