"""The one policy by which a span_proposer fills `doc.ents`.

There are two sources of spans, in this order of rank: the mentions that the user has asked
for, and the names. A span that overlaps one of a higher rank stays out.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spacy.tokens import Span

from ..errors import InputError
from ..spans.records import KINDS

_ANY_KIND = frozenset([*KINDS, None])
_LEAST_THRESHOLD = 1e-4  # A search for less likely names would find every word.


@dataclass(frozen=True, kw_only=True)
class Names:
    """Where a component's names come from, and which mentions they belong to."""

    key: str  # of their span group
    labels: tuple[str, ...]
    # For each of those labels, that of the name's mention, if the settings give one.
    mention_labels: tuple[str | None, ...]
    # A tagger of their own finds them, or else they are the outermost such mentions.
    are_tagged: bool
    threshold: float | None  # the least probability of a name that is kept

    @property
    def search_floor(self) -> float | None:
        """The probability down to which the network must look for names."""
        return None if self.threshold is None else max(self.threshold, _LEAST_THRESHOLD)

    @property
    def tagger_bonus(self) -> float:
        """The log odds that let the tagger find a name whose probability is just the floor."""
        floor = min(self.search_floor or 0.5, 0.5)
        return math.log((1 - floor) / floor)

    def label_for(self, mention_label: str) -> str | None:
        """Gives the label of a name whose mention has this one, unless several could be."""
        pairs = zip(self.labels, self.mention_labels, strict=True)
        fitting = [own for own, mention in pairs if (mention or own) == mention_label]
        return fitting[0] if len(fitting) == 1 else None


@dataclass(frozen=True, kw_only=True)
class EntsPolicy:
    # A mention is asked for if it has one of these labels, or one of these kinds.
    labels: frozenset[str]
    kinds: frozenset[str | None]
    names: Names | None

    @classmethod
    def read(
        cls, settings: Mapping[str, Any], labels: Sequence[str], name_labels: Sequence[str]
    ) -> "EntsPolicy":
        """Gives the policy that a component's settings describe. No other code reads those.

        labels, name_labels: The network has learned these for mentions, and for bare names.
        """
        kinds, rename = settings["set_ents"], settings["rename"]
        return cls(
            labels=frozenset(rename.get(old, old) for old in settings["ents_labels"] or ()),
            kinds=_ANY_KIND if kinds is True else frozenset(kinds or ()),
            names=_read_names(settings, labels, name_labels),
        )

    @property
    def takes_mentions(self) -> bool:
        return bool(self.labels or self.kinds)

    @property
    def takes_names(self) -> bool:
        """Whether the names go to `doc.ents`. Mentions that are chosen by kind replace them."""
        return self.names is not None and not self.kinds

    @property
    def writes_ents(self) -> bool:
        return self.takes_mentions or self.takes_names

    @property
    def only_kinds(self) -> list[str] | None:
        """The kinds that `doc.ents` is limited to, beside any labels. None stands for all."""
        if self.kinds == _ANY_KIND:
            return None
        return ["name"] if self.takes_names else sorted(filter(None, self.kinds))

    def rank(
        self, mentions: list[Span], kinds: Sequence[str | None] | None, names: list[Span]
    ) -> list[Span]:
        """Gives one Doc's spans for `doc.ents`, in their rank. They may still overlap."""
        ranked = []
        if self.takes_mentions:
            ranked = [span for span in mentions if span.label_ in self.labels]
            with_kinds = zip(mentions, kinds or [None] * len(mentions), strict=True)
            ranked += [span for span, kind in with_kinds if kind in self.kinds]
            ranked.sort(key=len, reverse=True)
        return ranked + names if self.takes_names else ranked


def _read_names(
    settings: Mapping[str, Any], labels: Sequence[str], name_labels: Sequence[str]
) -> Names | None:
    key, types, sources = (settings[n] for n in ("names_key", "name_types", "names_from"))
    if not key or not labels or not (name_labels or sources):
        return None
    for other in ("spans_key", "proposals_key"):
        if key == settings[other]:
            raise InputError(f"names_key and {other} are both {key!r}. They must differ.")
    if name_labels and (
        wrong := {*types} - {*name_labels} or {*types.values()} - {*labels}
    ):
        raise InputError(
            f"name_types has the label {min(wrong)!r}. It maps those of bare names "
            f"({', '.join(name_labels)}) to those of mentions ({', '.join(labels)})."
        )
    if not name_labels and (wrong := {*sources} - {*labels}):
        raise InputError(
            f"names_from has the label {min(wrong)!r}. It maps those of mentions "
            f"({', '.join(labels)}) to those of names."
        )
    return Names(
        key=key,
        labels=tuple(name_labels or sources.values()),
        mention_labels=tuple(map(types.get, name_labels) if name_labels else sources),
        are_tagged=bool(name_labels),
        threshold=settings["names_threshold"],
    )
