"""The component for nested mentions."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model

from ..models.bridge import get_shim
from ..spans.overlap import Overlap, select
from ..spans.records import PROPOSAL, Scored
from ..spans.segments import Segmenter
from .annotations import write_ents, write_group
from .base import MentionPipe
from .defaults import SPAN_PROPOSER, lift_max_length
from .settings import Setting


class SpanProposer(MentionPipe):
    """Learns and writes `doc.spans[spans_key]`, and on request `doc.ents`."""

    overlap = Setting[Overlap]()
    multi_label = Setting[bool]()
    set_ents = Setting[bool | list[str]]()
    proposals_key = Setting[str | None]()

    @property
    def max_span_length(self) -> int | None:
        """The most words that a candidate can have, if the proposer sets a limit."""
        return get_shim(self.model).network.head.proposer.max_length

    @property
    def _gold_key(self) -> str:
        return self.spans_key

    def set_annotations(self, docs: Iterable[Doc], scores: list[list[Scored]]) -> None:
        labels, threshold = self.labels, self._least_threshold()
        for doc, ranked in zip(docs, scores, strict=True):
            if self.proposals_key is not None:
                untyped = [
                    Scored(*s[:2], 0, s.score) for s in ranked if s.label == PROPOSAL
                ]
                write_group(doc, self.proposals_key, select(untyped, "any"), [""])
                ranked = [span for span in ranked if span.label != PROPOSAL]
            likely = [span for span in ranked if span.score >= threshold]
            if not self.multi_label:
                best = {span[:2]: span for span in reversed(likely)}
                likely = [span for span in likely if best[span[:2]] is span]
            found = self._above_thresholds(select(likely, self.overlap))
            spans = write_group(doc, self.spans_key, found, labels)
            if isinstance(kinds := self.set_ents, list):
                spans = [
                    s for s, own in zip(spans, found, strict=True) if own.kind in kinds
                ]
            if self.set_ents:
                spans.sort(key=len, reverse=True)
                write_ents(doc, spans, self.overwrite, is_flat=False)


@Language.factory(
    "span_proposer",
    assigns=["doc.spans"],
    default_config=SPAN_PROPOSER,
    default_score_weights={"spans_mg_f": 1.0, "spans_mg_p": 0.0, "spans_mg_r": 0.0},
)
def make_span_proposer(
    nlp: Language,
    name: str,
    model: Model,
    segmenter: Segmenter,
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
) -> SpanProposer:
    lift_max_length(nlp, max_text_length)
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
        overwrite=overwrite,
        batch_tokens=batch_tokens,
    )
