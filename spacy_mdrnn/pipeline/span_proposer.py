"""The component for nested mentions."""

import math
from collections.abc import Callable
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model

from ..errors import InputError
from ..models.request import Backend
from ..models.shim import get_shim
from ..spans.agreement import agree
from ..spans.gold import Annotation, has_bare_names
from ..spans.offsets import TokenMap
from ..spans.overlap import Overlap, select
from ..spans.records import PROPOSAL, Scored, Target, split_names
from ..spans.segments import Segment
from ..spans.targets import Lost, make_targets
from .annotations import write_group
from .base import MentionPipe
from .defaults import SPAN_PROPOSER
from .extensions import EXTENSIONS
from .host import prepare_host
from .settings import Setting

_SECOND_LABEL = 0.5
_AGREEMENT = 0.6


class SpanProposer(MentionPipe):
    """Learns and writes `doc.spans[spans_key]`, and on request `doc.ents`.

    From a corpus that is marked as bare names, it learns those with a head of their own,
    and writes them to `doc.ents` and `doc.spans[names_key]`.
    """

    overlap = Setting[Overlap]()
    multi_label = Setting[bool]()
    set_ents = Setting[bool | list[str]]()
    proposals_key = Setting[str | None]()
    names_key = Setting[str | None]()

    @property
    def name_labels(self) -> tuple[str, ...]:
        """The labels of bare names. There are none unless it has learned such names."""
        return tuple(get_shim(self.model).spec.name_labels)

    @property
    def max_span_length(self) -> int | None:
        """The most words that a candidate can have, if the proposer sets a limit."""
        shim = get_shim(self.model)
        if shim.architecture.has_default_stages:
            return None
        head: Any = shim.network.head
        return head.proposer.max_length

    @property
    def _gold_key(self) -> str:
        return self.spans_key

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

    def _write_names(self, doc: Doc, key: str, ranked: list[Scored]) -> None:
        # Only here, because a component without names may well call its mentions "names".
        for setting in ("spans_key", "proposals_key"):
            if key == self.cfg[setting]:
                raise InputError(
                    f"names_key and {setting} are both {key!r}. They must differ."
                )
        if self.agreement:
            ranked = agree(doc, ranked, self.agreement)
        spans = write_group(doc, key, select(ranked, "flat"), self.name_labels)
        if not self.set_ents:
            self._write_ents(doc, spans, is_flat=True)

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
        if isinstance(kinds := self.set_ents, list):
            spans = [
                s for s, scored in zip(spans, found, strict=True) if scored.kind in kinds
            ]
        if self.set_ents:
            spans.sort(key=len, reverse=True)
            self._write_ents(doc, spans, is_flat=False)
        if names is not None and (key := self.cfg.get("names_key")):
            self._write_names(doc, key, names)


def _best_labels(ranked: list[Scored], or_over: float = math.inf) -> list[Scored]:
    """Each extent with its best label, and with any other whose score is over `or_over`."""
    best = {span[:2]: span for span in reversed(ranked)}
    return [span for span in ranked if best[span[:2]] is span or span.score > or_over]


@Language.factory(
    "span_proposer",
    # spaCy takes one list for a factory, so it has what `set_ents` adds too.
    assigns=["doc.spans", "doc.ents", "token.ent_iob", "token.ent_type", *EXTENSIONS],
    default_config=SPAN_PROPOSER,
    default_score_weights={"spans_mg_f": 1.0, "spans_mg_p": 0.0, "spans_mg_r": 0.0},
)
def make_span_proposer(
    nlp: Language,
    name: str,
    model: Model,
    segmenter: Any,  # a Segmenter. Older spaCy refuses a subclass of a dataclass.
    scorer: Callable[..., dict[str, Any]] | None,
    spans_key: str,
    threshold: float,
    label_thresholds: dict[str, float] | None,
    overlap: Overlap,
    multi_label: bool,
    set_ents: bool | list[str],
    proposals_key: str | None,
    overwrite: bool | list[str],
    batch_tokens: int,
    max_text_length: int | None,
    agreement: float | None,
    set_sents: bool,
    backend: Backend,
    training_threads: int | None,
    names_key: str | None,
) -> SpanProposer:
    prepare_host(nlp, max_text_length)
    if agreement is None:
        # The pipelines that were saved before there was this setting are all `.v1`.
        agreement = _AGREEMENT if get_shim(model).architecture.reads_layout else 0.0
    return SpanProposer(
        nlp.vocab,
        model,
        name,
        segmenter=segmenter,
        scorer=scorer,
        spans_key=spans_key,
        threshold=threshold,
        label_thresholds=label_thresholds,
        overlap=overlap,
        multi_label=multi_label,
        set_ents=set_ents,
        proposals_key=proposals_key,
        names_key=names_key,
        agreement=agreement,
        overwrite=overwrite,
        set_sents=set_sents,
        batch_tokens=batch_tokens,
        backend=backend,
        training_threads=training_threads,
    )
