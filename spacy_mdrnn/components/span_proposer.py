"""The component for nested mentions."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from ..annotations.gold import Annotation, has_bare_names
from ..annotations.offsets import TokenMap
from ..annotations.tokens import TokenTable
from ..annotations.writing import write_groups
from ..defaults import default_settings
from ..errors import InputError
from ..model.request import Request
from ..model.shim import get_shim
from ..spans.agreement import agree
from ..spans.names import keep_people, outermost_names, with_mentions_of
from ..spans.overlap import Overlap
from ..spans.records import FIRST_NAME, KINDS, PERSON_LABELS, PROPOSAL, Target, name_label
from ..spans.table import NONE, SpanTable, in_order, is_best, without_conflicts
from ..text.segmenter.segments import Segment
from ..text.segmenter.targets import Lost, make_targets
from .base import MentionPipe
from .settings import Setting
from .states import ListenedTo, States, leave_states, take_states

_SECOND_LABEL = 0.5
_LEAST_NAMES_THRESHOLD = 1e-4


class SpanProposer(ListenedTo, MentionPipe):
    """Learns and writes `doc.spans[spans_key]`, and on request `doc.ents`.

    From a corpus that is marked as bare names, it learns those with a tagger of their own,
    and writes them to `doc.ents` and `doc.spans[names_key]`. Where the mentions are names
    already, `names_from` takes the outermost for those.
    """

    factory = "span_proposer"
    overlap = Setting[Overlap]()
    multi_label = Setting[bool]()
    set_ents = Setting[bool | list[str]]()
    ents_labels = Setting[list[str] | None]()
    proposals_key = Setting[str | None]()
    names_key = Setting[str | None]()
    names_threshold = Setting[float | None]()
    name_types = Setting[dict[str, str]]()
    names_from = Setting[dict[str, str]]()

    @property
    def name_labels(self) -> tuple[str, ...]:
        """The labels of bare names. There are none unless it has learned such names."""
        return tuple(get_shim(self.model).spec.name_labels)

    @property
    def bare_names_key(self) -> str | None:
        """The group of its bare names, if it has any and writes them."""
        return self.names_key if self.name_labels or self.names_from else None

    def name_label_of(self, label: str) -> str | None:
        """That of a bare name whose mention has this label, unless there are several."""
        if not self.name_labels:
            return self.names_from.get(label)
        fitting = [
            name for name in self.name_labels if self.name_types.get(name, name) == label
        ]
        return fitting[0] if len(fitting) == 1 else None

    @property
    def has_names_in_ents(self) -> bool:
        """Whether it writes `doc.ents`, and by kind or from bare names, not by extent alone."""
        if self.set_ents:
            return isinstance(self.set_ents, list)
        return bool(self.bare_names_key)

    @property
    def max_span_length(self) -> int | None:
        """The most words that a candidate can have, if the proposer sets a limit."""
        shim = get_shim(self.model)
        if shim.architecture.has_default_stages:
            return None
        decoder: Any = shim.network.decoder
        return decoder.proposer.max_length

    @property
    def _gold_key(self) -> str:
        return self.spans_key

    def _settle(self) -> None:
        super()._settle()
        if self.cfg["agreement"] is None:  # as stored configs have it
            self.agreement = default_settings(self.factory)["agreement"]

    def _make_targets(
        self, reference: Doc, gold: Annotation, token_map: TokenMap, segments: list[Segment]
    ) -> tuple[list[Target], Lost]:
        if not has_bare_names(reference):
            return super()._make_targets(reference, gold, token_map, segments)
        if new := {span.label_ for span in gold.spans}.difference(self.name_labels):
            get_shim(self.model).add_labels((), sorted(new))
        labels = {label: index for index, label in enumerate(self.name_labels)}
        targets, lost = make_targets(gold, token_map, segments, labels)
        return [
            Target([], [(0, len(segment.tokens))], [], names=names)
            for segment, names in zip(segments, targets, strict=True)
        ], lost

    def predict(self, docs: Iterable[Doc]) -> SpanTable:
        request = self._request(docs := list(docs))
        if not self.listener_map:
            return self.model.predict(request)
        found, states = self._predict_with_states(request)
        leave_states(self.model, docs, states)
        return found

    def states_of(self, doc: Doc) -> States:
        """For a linker. The encoder runs only if it has not just read the Doc."""
        if (states := take_states(self.model, doc)) is None:
            states = self._predict_with_states(self._request([doc]))[1]
        return states

    def _predict_with_states(self, request: Request) -> tuple[SpanTable, States]:
        shape = sum(map(len, request.docs)), get_shim(self.model).state_width
        states = np.zeros(shape, np.int8)
        return self.model.predict(replace(request, states=states)), states

    def _request(self, docs: list[Doc]) -> Request:
        request = super()._request(docs)
        return replace(
            request,
            least_score=min(request.least_score, self._threshold_of_outermost() or 1.0),
            with_proposals=self.proposals_key is not None,
            names_bonus=self._names_bonus(),
        )

    def _threshold_of_outermost(self) -> float | None:
        """Of the mentions that become names, if they have one of their own."""
        if self.name_labels or not self.names_from or self.names_threshold is None:
            return None
        return max(self.names_threshold, _LEAST_NAMES_THRESHOLD)

    def _names_bonus(self) -> float:
        """The log odds against a name whose probability is just the threshold."""
        if self.names_threshold is None:
            return 0.0
        least = min(max(self.names_threshold, _LEAST_NAMES_THRESHOLD), 0.5)
        return math.log((1 - least) / least)

    def _annotate(self, tokens: TokenTable, found: SpanTable, threshold: float) -> None:
        labels = found["label"]
        if self.proposals_key is not None:
            untyped = found.compress(labels == PROPOSAL)
            untyped["label"], untyped["kind"], untyped["head"] = 0, NONE, NONE
            write_groups(tokens, self.proposals_key, untyped, [""])
        possible = found.compress(labels >= 0)
        if self.agreement:
            possible = agree(tokens, possible, self.agreement)
        mentions = self._choose_mentions(possible, threshold)
        if key := self.bare_names_key:
            self._check_names_key()
            if name_labels := self.name_labels:
                names = self._choose_names(tokens, found.compress(labels <= FIRST_NAME))
                mentions = self._with_mentions_of(names, mentions)
            else:
                name_labels = tuple(self.names_from.values())
                names = self._outermost_as_names(possible, mentions)
            self._write_spans(tokens, mentions)
            then = None if self.set_ents or self.ents_labels else self._write_ents
            self._write_groups(tokens, key, names, name_labels, then)
        else:
            self._write_spans(tokens, mentions)
        if self.set_ents or self.ents_labels:
            for doc in tokens.docs:
                self._write_ents(doc, self._ranked_for_ents(doc), is_flat=False)

    def _choose_mentions(self, mentions: SpanTable, threshold: float) -> SpanTable:
        is_kept = is_best(mentions)
        if self.multi_label:
            # Without agreement, the network has given only the labels that are likely.
            is_kept |= mentions["score"] > (_SECOND_LABEL if self.agreement else 0)
        likely = mentions.compress(is_kept & (mentions["score"] >= threshold))
        return without_conflicts(likely, self.overlap)

    def _check_names_key(self) -> None:
        """A component without names may well call its mentions "names"."""
        for setting in ("spans_key", "proposals_key"):
            if self.names_key == self.cfg[setting]:
                raise InputError(
                    f"names_key and {setting} are both {self.names_key!r}. They must differ."
                )

    def _outermost_as_names(self, possible: SpanTable, mentions: SpanTable) -> SpanTable:
        """Their labels are places in `names_from`."""
        order = list(self.names_from)
        if unknown := {*order} - {*self.labels}:
            raise InputError(
                f"names_from has the label {min(unknown)!r}. It maps those of mentions "
                f"({', '.join(self.labels)}) to those of names."
            )
        if least := self._threshold_of_outermost():
            names = self._choose_mentions(possible, least)
        else:
            names = self._over_label_thresholds(mentions).copy()
        places = [order.index(label) if label in order else NONE for label in self.labels]
        names["label"], names["kind"] = (
            np.array(places)[names["label"]],
            KINDS.index("name"),
        )
        return outermost_names(names.compress(names["label"] != NONE))

    def _choose_names(self, tokens: TokenTable, names: SpanTable) -> SpanTable:
        names["label"], names["kind"] = name_label(names["label"]), KINDS.index("name")
        if self.agreement:
            apart = names[:0]
            for label in self.name_types.keys() & self.name_labels & {*PERSON_LABELS}:
                names, has_two_senses = keep_people(
                    tokens, names, self.name_labels.index(label)
                )
                names, apart = (
                    names[~has_two_senses],
                    np.append(apart, names[has_two_senses]),
                )
            names = in_order(np.append(agree(tokens, names, self.agreement), apart))
        if self.names_threshold:
            # What counts is that there is a name, whatever its label.
            extents = is_best(names).cumsum()
            names = names.compress(
                np.bincount(extents, names["score"])[extents] >= self.names_threshold
            )
        return without_conflicts(names, "flat")

    def _with_mentions_of(self, names: SpanTable, mentions: SpanTable) -> SpanTable:
        if not (types := self.name_types):
            return mentions
        labels, name_labels = self.labels, self.name_labels
        if unknown := [*{*types} - {*name_labels}, *{*types.values()} - {*labels}]:
            raise InputError(
                f"name_types has the label {min(unknown)!r}. It maps those of bare names "
                f"({', '.join(name_labels)}) to those of mentions ({', '.join(labels)})."
            )
        codes = [labels.index(types[k]) if k in types else NONE for k in name_labels]
        typed = names.copy()
        typed["label"] = np.array(codes)[names["label"]]
        mentions = with_mentions_of(typed.compress(typed["label"] != NONE), mentions)
        return without_conflicts(mentions, "flat") if self.overlap == "flat" else mentions

    def _ranked_for_ents(self, doc: Doc) -> list[Span]:
        """The mentions that are asked for, the longest first, and then any bare names."""
        spans, wanted = list(group := doc.spans[self.spans_key]), self.set_ents
        labels = set(map(self.renamed, self.ents_labels or ()))
        ents = [span for span in spans if span.label_ in labels]
        if wanted:
            pairs = zip(spans, group.attrs.get("kinds", [None] * len(spans)), strict=True)
            ents += [span for span, kind in pairs if wanted is True or kind in wanted]
        key = None if wanted else self.bare_names_key
        return sorted(ents, key=len, reverse=True) + list(doc.spans[key] if key else ())
