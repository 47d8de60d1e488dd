"""The component for nested mentions."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab
from thinc.api import Model

from ..annotations.gold import Annotation, has_bare_names
from ..annotations.offsets import TokenMap
from ..annotations.tokens import TokenTable
from ..annotations.writing import write_groups
from ..defaults import default_settings
from ..model.request import Encoded, Request
from ..model.shim import get_shim
from ..spans.agreement import agree
from ..spans.coordinations import with_coordinations
from ..spans.names import keep_people, outermost_names, with_mentions_of
from ..spans.overlap import Overlap
from ..spans.records import KINDS, PERSON_LABELS, Findings, Target
from ..spans.table import NONE, SpanTable, in_order, is_best, without_conflicts
from ..text.segmenter.segments import Segment
from ..text.segmenter.targets import Lost, make_targets
from .ents_policy import EntsPolicy, Names
from .settings import ProposerSettings, Setting
from .states import PendingStates
from .trainable import TrainableMentionPipe

_SECOND_LABEL = 0.5


class SpanProposer(TrainableMentionPipe):
    """Learns and writes `doc.spans[spans_key]`, and on request `doc.ents`.

    From a corpus that is marked as bare names, it learns those with a tagger of their own,
    and writes them to `doc.ents` and `doc.spans[names_key]`. Where the mentions are names
    already, `names_from` takes the outermost for those.
    """

    factory = "span_proposer"
    schema = ProposerSettings
    overlap = Setting[Overlap]()
    multi_label = Setting[bool]()
    coordinations = Setting[bool]()
    set_ents = Setting[bool | list[str]]()
    ents_labels = Setting[list[str] | None]()
    proposals_key = Setting[str | None]()
    names_key = Setting[str | None]()
    names_threshold = Setting[float | None]()
    name_types = Setting[dict[str, str]]()
    names_from = Setting[dict[str, str]]()

    def __init__(self, vocab: Vocab, model: Model, name: str, **arguments: Any) -> None:
        super().__init__(vocab, model, name, **arguments)
        self._pending = PendingStates()

    def find_listeners(self, component: Any) -> None:
        if hasattr(component, "listen_to"):
            component.listen_to(self)

    @property
    def name_labels(self) -> tuple[str, ...]:
        """The labels of bare names. There are none unless it has learned such names."""
        return tuple(get_shim(self.model).spec.name_labels)

    @property
    def ents_policy(self) -> EntsPolicy:
        return EntsPolicy.read(self.cfg, self.labels, self.name_labels)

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

    def predict(self, docs: Iterable[Doc]) -> Findings[SpanTable]:
        request = self._request(docs := list(docs))
        if not self.listener_map:
            return self.model.predict(request)
        found, states = self._predict_with_states(request)
        self._pending.leave(docs, states)
        return found

    def states_of(self, doc: Doc) -> Encoded:
        """Gives a linker the Doc's states. The encoder runs unless it has just read the Doc."""
        if (states := self._pending.take(doc)) is None:
            states = self._predict_with_states(self._request([doc]))[1]
        return states

    def _predict_with_states(self, request: Request) -> tuple[Findings[SpanTable], Encoded]:
        shape = sum(map(len, request.docs)), get_shim(self.model).state_width
        request.encoded = Encoded(np.zeros(shape, np.int8), np.zeros(shape[0], bool))
        return self.model.predict(request), request.encoded

    def _request(self, docs: list[Doc]) -> Request:
        request, names = super()._request(docs), self.ents_policy.names
        request.with_proposals = self.proposals_key is not None
        if names and names.are_tagged:
            request.names_bonus = names.tagger_bonus
        elif names and names.search_floor:
            request.least_score = min(request.least_score, names.search_floor)
        return request

    def _annotate(
        self, tokens: TokenTable, found: Findings[SpanTable], threshold: float
    ) -> None:
        if self.proposals_key is not None:
            write_groups(tokens, self.proposals_key, found.proposals, [""])
        possible, policy = found.mentions, self.ents_policy
        if self.agreement:
            possible = agree(tokens, possible, self.agreement)
        mentions = self._choose_mentions(possible, threshold)
        if (source := policy.names) is not None:
            if source.are_tagged:
                names = self._tagged_names(source, tokens, found.names)
                mentions = self._with_mentions_of(source, names, mentions)
            else:
                names = self._outermost_as_names(source, possible, mentions)
        if self.coordinations and self.overlap != "flat":
            mentions = with_coordinations(tokens, mentions, self.labels, threshold)
        written = self._write_mentions(tokens, mentions)
        written_names: list[list[Span]] = [[] for _ in written]
        if source is not None:
            written_names = self._write_groups(tokens, source.key, names, source.labels)
        if policy.writes_ents:
            for doc, spans, bare in zip(tokens.docs, written, written_names, strict=True):
                ranked = policy.rank(
                    spans, doc.spans[self.spans_key].attrs.get("kinds"), bare
                )
                self._write_ents(doc, ranked, is_flat=not policy.takes_mentions)

    def _choose_mentions(self, mentions: SpanTable, threshold: float) -> SpanTable:
        is_kept = is_best(mentions)
        if self.multi_label:
            # Without agreement, the network has given only the labels that are likely.
            is_kept |= mentions["score"] > (_SECOND_LABEL if self.agreement else 0)
        likely = mentions.compress(is_kept & (mentions["score"] >= threshold))
        return without_conflicts(likely, self.overlap)

    def _outermost_as_names(
        self, source: Names, possible: SpanTable, mentions: SpanTable
    ) -> SpanTable:
        """Gives the outermost mentions that the policy maps to names, with its labels."""
        if source.search_floor:
            names = self._choose_mentions(possible, source.search_floor)
        else:
            names = self._over_label_thresholds(mentions).copy()
        names["label"] = _indices(self.labels, source.mention_labels)[names["label"]]
        names["kind"] = KINDS.index("name")
        return outermost_names(names.compress(names["label"] != NONE))

    def _tagged_names(
        self, source: Names, tokens: TokenTable, names: SpanTable
    ) -> SpanTable:
        """Gives a flat choice among the tagger's names, once they agree across each Doc."""
        if not len(names):
            return names
        names["kind"] = KINDS.index("name")
        if self.agreement:
            apart = []
            for label, text in enumerate(source.labels):
                if text in PERSON_LABELS and source.mention_labels[label]:
                    names, has_two_senses = keep_people(tokens, names, label)
                    if has_two_senses.any():
                        apart.append(names[has_two_senses])
                        names = names[~has_two_senses]
            names = agree(tokens, names, self.agreement)
            if apart:
                names = in_order(np.concatenate([names, *apart]))
        if source.threshold:
            # What counts is that there is a name, whatever its label.
            extents = is_best(names).cumsum()
            totals = np.bincount(extents, names["score"])
            names = names.compress(totals[extents] >= source.threshold)
        return without_conflicts(names, "flat")

    def _with_mentions_of(
        self, source: Names, names: SpanTable, mentions: SpanTable
    ) -> SpanTable:
        """Gives the mentions, with one for each name whose label the policy maps."""
        if not len(names) or not any(source.mention_labels):
            return mentions
        typed = names.copy()
        typed["label"] = _indices(source.mention_labels, self.labels)[names["label"]]
        mentions = with_mentions_of(typed.compress(typed["label"] != NONE), mentions)
        return without_conflicts(mentions, "flat") if self.overlap == "flat" else mentions


@lru_cache(maxsize=2**4)
def _indices(
    labels: tuple[str | None, ...], among: tuple[str | None, ...]
) -> NDArray[np.int64]:
    """Gives the index of each label among the others, or NONE."""
    return np.array([among.index(label) if label in among else NONE for label in labels])
