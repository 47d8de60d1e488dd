"""The component for nested mentions."""

import math
from typing import Any

from spacy.tokens import Doc, Span

from ..defaults import default_settings
from ..errors import InputError
from ..model.shim import get_shim
from ..spans.agreement import agree
from ..spans.gold import Annotation, has_bare_names
from ..spans.offsets import TokenMap
from ..spans.overlap import Overlap, select
from ..spans.records import PROPOSAL, Scored, Target, split_names
from ..text.segments import Segment
from ..text.targets import Lost, make_targets
from .annotations import write_group
from .base import MentionPipe
from .settings import Setting

_SECOND_LABEL = 0.5


class SpanProposer(MentionPipe):
    """Learns and writes `doc.spans[spans_key]`, and on request `doc.ents`.

    From a corpus that is marked as bare names, it learns those with a tagger of their own,
    and writes them to `doc.ents` and `doc.spans[names_key]`.
    """

    factory = "span_proposer"
    overlap = Setting[Overlap]()
    multi_label = Setting[bool]()
    set_ents = Setting[bool | list[str]]()
    ents_labels = Setting[list[str] | None]()
    proposals_key = Setting[str | None]()
    names_key = Setting[str | None]()

    @property
    def name_labels(self) -> tuple[str, ...]:
        """The labels of bare names. There are none unless it has learned such names."""
        return tuple(get_shim(self.model).spec.name_labels)

    @property
    def has_names_in_ents(self) -> bool:
        """Whether it writes `doc.ents`, and by kind or from bare names, not by extent alone."""
        if self.set_ents:
            return isinstance(self.set_ents, list)
        return bool(self.name_labels and self.names_key)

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

    def _write_names(self, doc: Doc, key: str, ranked: list[Scored]) -> list[Span]:
        # Only here, because a component without names may well call its mentions "names".
        for setting in ("spans_key", "proposals_key"):
            if key == self.cfg[setting]:
                raise InputError(
                    f"names_key and {setting} are both {key!r}. They must differ."
                )
        if self.agreement:
            ranked = agree(doc, ranked, self.agreement)
        return write_group(doc, key, select(ranked, "flat"), self.name_labels)

    def _least_score(self) -> float:
        # No threshold applies to bare names.
        return 0.0 if self.name_labels else super()._least_score()

    def _annotate(self, doc: Doc, ranked: list[Scored], threshold: float) -> None:
        names = None
        if self.name_labels:
            ranked, names = split_names(ranked)
        if self.proposals_key is not None:
            untyped = [Scored(*s[:2], 0, s.score) for s in ranked if s.label == PROPOSAL]
            write_group(doc, self.proposals_key, select(untyped, "any"), [""])
            ranked = [span for span in ranked if span.label != PROPOSAL]
        if self.agreement:
            ranked = _best_labels(agree(doc, ranked, self.agreement), _SECOND_LABEL)
        likely = [span for span in ranked if span.score >= threshold]
        if not self.multi_label:
            likely = _best_labels(likely)
        found, spans = self._write_spans(doc, select(likely, self.overlap))
        ents = [span for span in spans if span.label_ in (self.ents_labels or ())]
        if self.set_ents:
            kinds = self.set_ents
            ents += [
                s
                for s, one in zip(spans, found, strict=True)
                if kinds is True or one.kind in kinds
            ]
        ents.sort(key=len, reverse=True)
        has_names = names is not None and self.names_key
        if names is not None and self.names_key:
            written = self._write_names(doc, self.names_key, names)
            ents += [] if self.set_ents else written
        if self.set_ents or self.ents_labels or has_names:
            self._write_ents(doc, ents, is_flat=not (self.set_ents or self.ents_labels))


def _best_labels(ranked: list[Scored], or_over: float = math.inf) -> list[Scored]:
    """Each extent with its best label, and with any other whose score is over `or_over`."""
    best = {span[:2]: span for span in reversed(ranked)}
    return [span for span in ranked if best[span[:2]] is span or span.score > or_over]
